// What the test programs share: assertions, and a server with a client and an endpoint.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <webhookscc.h>

#define CHECK(condition)                                              \
  do {                                                                \
    if (!(condition)) {                                               \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
      exit(1);                                                        \
    }                                                                 \
  } while (0)

#define FAILS(invocation, kind, part) expect(invocation, kind, part, __LINE__)
#define OK(invocation) FAILS(invocation, WHK_OK, "")

static inline void expect(whk_error *error, whk_kind kind, const char *part, int line) {
  if (whk_error_kind(error) != kind || !strstr(whk_error_message(error), part)) {
    fprintf(stderr, "line %d: kind %d, %s\n", line, whk_error_kind(error), whk_error_message(error));
    exit(1);
  }
  whk_error_free(error);
}

static inline bool same(const char *got, const char *want) { return got && strcmp(got, want) == 0; }

typedef struct {
  whk_local_server *server;
  whk_client *client;
  whk_endpoint *endpoint;
  const char *slug;
} world;

static inline void post(const world *w, const char *body) {
  whk_send_options options = {.body = whk_bytes_of(body)};
  OK(whk_client_endpoints_send(w->client, w->slug, &options, NULL, NULL));
}

static inline void in_new_world(void (*test)(const world *)) {
  world w;
  OK(whk_local_server_start(&(whk_local_server_options){.pow_difficulty = 8}, NULL, &w.server));
  OK(whk_local_server_client(w.server, NULL, &w.client));
  OK(whk_client_endpoints_create(w.client, NULL, NULL, &w.endpoint));
  w.slug = whk_endpoint_slug(w.endpoint);
  test(&w);
  whk_local_server_free(w.server);
  whk_client_free(w.client);
  whk_endpoint_free(w.endpoint);
}
