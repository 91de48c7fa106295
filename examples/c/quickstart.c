// Captures a webhook in a sandbox, with no key and no network.
//
//   cc quickstart.c $(pkg-config --cflags --libs webhookscc) && ./a.out

#include <stdio.h>
#include <stdlib.h>
#include <webhookscc.h>

static void check(whk_error *error) {
  if (error) {
    fprintf(stderr, "%s\n", whk_error_message(error));
    exit(1);
  }
}

int main(void) {
  whk_local_server *server;
  check(whk_local_server_start(NULL, NULL, &server));

  // For the hosted service: whk_sandbox_open(NULL, NULL, &sandbox).
  whk_sandbox *sandbox;
  check(whk_local_server_sandbox(server, NULL, NULL, &sandbox));
  whk_sandbox_endpoint *endpoint;
  check(whk_sandbox_endpoints_create(sandbox, NULL, &endpoint));
  printf("Send webhooks to %s\n", whk_sandbox_endpoint_url(endpoint));

  // The code under test would do this.
  whk_client *sender;
  check(whk_local_server_client(server, NULL, &sender));
  whk_send_options webhook = {.body = whk_bytes_of("{\"event\":\"order.paid\"}")};
  check(whk_client_send_to(sender, whk_sandbox_endpoint_url(endpoint), &webhook, NULL, NULL));

  whk_matcher *paid = whk_match_body_path("event", "\"order.paid\"");
  whk_wait_options wait = {.matcher = paid, .timeout_ms = 10000};
  whk_request *request;
  check(whk_sandbox_requests_wait_for(sandbox, whk_sandbox_endpoint_slug(endpoint), &wait, NULL, &request));
  printf("Captured %s %s\n", whk_request_method(request), whk_request_body(request));

  whk_request_free(request);
  whk_matcher_free(paid);
  whk_client_free(sender);
  whk_sandbox_endpoint_free(endpoint);
  whk_sandbox_free(sandbox);
  whk_local_server_free(server);
  return 0;
}
