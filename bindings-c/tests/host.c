// The library behaves in a C process: bad arguments, panics, threads, signals and memory.

#include <pthread.h>
#include <signal.h>

#include "checks.h"

// Exported for these tests, and not in the header.
whk_error *whk_test_panic(bool is_on_another_thread);
size_t __sanitizer_get_current_allocated_bytes(void);

static void bad_arguments_are_errors(const world *w) {
  whk_endpoint *endpoint = w->endpoint;
  FAILS(whk_client_endpoints_get(NULL, "slug", NULL, &endpoint), WHK_INVALID_INPUT, "client: it is NULL");
  CHECK(endpoint == NULL);
  FAILS(whk_client_endpoints_get(w->client, NULL, NULL, NULL), WHK_INVALID_INPUT, "slug: it is NULL");
  FAILS(whk_client_endpoints_get(w->client, "caf\xe9", NULL, NULL), WHK_INVALID_INPUT, "slug: it is not UTF-8");

  struct {
    whk_send_options options;
    const char *cause;
  } cases[] = {
      {{.method = "\xff"}, "method: it is not UTF-8"},
      {{.headers = (const char *[]){"a", "\xff", NULL}}, "headers: it is not UTF-8"},
      {{.headers = (const char *[]){"a", NULL}}, "has no value"},
      {{.body = {NULL, 3}}, "body: it is NULL"},
      {{.more_json = "{"}, "not JSON"},
      {{.more_json = "[]"}, "not a JSON object"},
      {{.more_json = "{\"metod\": \"PUT\"}"}, "no option \"metod\""},
      {{.more_json = "{\"method\": 1}"}, "Invalid method"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    FAILS(whk_client_endpoints_send(w->client, w->slug, &cases[i].options, NULL, NULL), WHK_INVALID_INPUT,
          cases[i].cause);
  }

  whk_matcher *bad = whk_match_header(NULL, NULL);
  whk_matcher *all = whk_match_all((const whk_matcher *[]){bad}, 1);
  FAILS(whk_client_requests_wait_for(w->client, w->slug, &(whk_wait_options){.matcher = all}, NULL, NULL),
        WHK_INVALID_INPUT, "name: it is NULL");
  whk_matcher_free(bad);
  whk_matcher_free(all);
}

static void null_reads_as_nothing(void) {
  CHECK(!whk_request_id(NULL) && !whk_request_header(NULL, NULL) && !whk_request_body_bytes(NULL).data);
  CHECK(!whk_request_list_len(NULL) && !whk_request_list_at(NULL, 0) && !whk_response_body(NULL).len);
  CHECK(!whk_client_base_url(NULL) && !whk_sandbox_expires_at_ms(NULL) && !whk_error_code(NULL));
  whk_cancel_trigger(NULL);
  whk_string_free(NULL);
  whk_client_free(NULL);
  whk_request_free(NULL);
}

static bool interrupt(void *unused, const whk_request *request) {
  (void)unused, (void)request;
  raise(SIGINT);
  return false;
}

static whk_cancel *cancel;

static void on_interrupt(int number) {
  (void)number;
  whk_cancel_trigger(cancel);
}

static void a_signal_handler_cancels(const world *w) {
  cancel = whk_cancel_new();
  signal(SIGINT, on_interrupt);
  post(w, "unwanted");
  whk_wait_options wait = {.timeout_ms = 3600000, .predicate = {interrupt, NULL}};
  FAILS(whk_client_requests_wait_for(w->client, w->slug, &wait, cancel, NULL), WHK_CANCELLED, "cancelled");
  FAILS(whk_client_usage(w->client, cancel, NULL), WHK_CANCELLED, "cancelled");
  OK(whk_client_usage(w->client, NULL, NULL));
  whk_cancel_free(cancel);
}

static void *wait_for_one(void *w_) {
  const world *w = w_;
  return whk_client_requests_wait_for(w->client, w->slug, NULL, NULL, NULL);
}

static void threads_share_a_client(const world *w) {
  pthread_t threads[8];
  for (int i = 0; i < 8; i++) CHECK(pthread_create(&threads[i], NULL, wait_for_one, (void *)w) == 0);
  post(w, "for all");
  for (int i = 0; i < 8; i++) {
    void *error;
    CHECK(pthread_join(threads[i], &error) == 0);
    OK(error);
  }
}

static void no_signal_is_taken_over(void) {
  struct sigaction action;
  CHECK(sigaction(SIGPIPE, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
}

static void memory_stays_flat(const world *w) {
  const char *missing = "../refused-before-it-is-sent";
  size_t before = 0;
  for (int i = -1000; i < 100000; i += 4) {
    if (i == 0) before = __sanitizer_get_current_allocated_bytes();
    char *issuer;
    OK(whk_normalize_issuer(whk_client_base_url(w->client), &issuer));
    whk_string_free(issuer);
    FAILS(whk_client_endpoints_get(w->client, missing, NULL, NULL), WHK_INVALID_INPUT, "slug");
    OK(i % 100 ? whk_client_requests_iterate(w->client, w->slug, NULL, NULL) : whk_client_usage(w->client, NULL, NULL));
  }
  CHECK(__sanitizer_get_current_allocated_bytes() < before + 100000);
}

int main(void) {
  signal(SIGPIPE, SIG_DFL);
  null_reads_as_nothing();
  FAILS(whk_test_panic(false), WHK_INTERNAL, "asked to panic");
  FAILS(whk_test_panic(true), WHK_INTERNAL, "asked to panic");
  in_new_world(bad_arguments_are_errors);
  in_new_world(a_signal_handler_cancels);
  in_new_world(threads_share_a_client);
  in_new_world(memory_stays_flat);
  no_signal_is_taken_over();
  return 0;
}
