// Options go in and results come out as the header says.

#include "checks.h"

static void captures_keep_their_bytes(const world *w) {
  const uint8_t body[] = {0xff, 0xfe, 0x00, 'x'};
  whk_send_options send = {.method = "PUT",
                           .headers = (const char *[]){"X-Event", "paid", NULL},
                           .body = {body, sizeof body}};
  OK(whk_client_endpoints_send(w->client, w->slug, &send, NULL, NULL));

  whk_request *request;
  OK(whk_client_requests_wait_for(w->client, w->slug, NULL, NULL, &request));
  whk_bytes exact = whk_request_body_bytes(request);
  CHECK(exact.len == sizeof body && memcmp(exact.data, body, sizeof body) == 0);
  CHECK(same(whk_request_method(request), "PUT") && whk_request_size(request) == 4);
  CHECK(same(whk_request_header(request, "X-EVENT"), "paid") && !whk_request_header(request, "absent"));
  CHECK(whk_request_received_at_ms(request) > 1600000000000);
  CHECK(!whk_request_has_signature_verified(request) && !whk_request_email(request));

  const whk_string_map *headers = whk_request_headers(request);
  size_t count = whk_string_map_len(headers);
  CHECK(count > 0 && whk_string_map_get(headers, whk_string_map_name_at(headers, count - 1)));
  CHECK(!whk_string_map_name_at(headers, count));
  whk_request_free(request);
}

static void nested_options_and_responses(const world *w) {
  whk_mock_response mock = {.status = 202, .body = "queued", .headers = (const char *[]){"X-Id", "7", NULL}};
  whk_endpoint *endpoint;
  OK(whk_client_endpoints_create(
      w->client, &(whk_create_endpoint_options){.name = "orders", .ephemeral = WHK_ON, .mock_response = &mock}, NULL,
      &endpoint));
  CHECK(same(whk_endpoint_name(endpoint), "orders") && whk_endpoint_is_ephemeral(endpoint));

  whk_response *response;
  OK(whk_client_send_to(w->client, whk_endpoint_url(endpoint), NULL, NULL, &response));
  CHECK(whk_response_status(response) == 202 && same(whk_response_header(response, "x-ID"), "7"));
  CHECK(same((const char *)whk_response_body(response).data, "queued"));
  whk_response_free(response);
  whk_endpoint_free(endpoint);
}

static void iterators_end_with_null(const world *w) {
  whk_subscription *subscription;
  OK(whk_client_requests_subscribe(w->client, w->slug, NULL, NULL, &subscription));
  for (int i = 0; i < 3; i++) post(w, "ping");

  whk_request_iterator *pages;
  whk_request *request;
  OK(whk_client_requests_iterate(w->client, w->slug, &(whk_page_options){.limit = 2}, &pages));
  for (int i = 0; i < 4; i++) {
    OK(whk_request_iterator_next(pages, NULL, &request));
    CHECK((request != NULL) == (i < 3));
    whk_request_free(request);
    if (i == 3) OK(whk_subscription_close(subscription));
    OK(whk_subscription_next(subscription, NULL, &request));
    CHECK((request != NULL) == (i < 3));
    whk_request_free(request);
  }
  whk_request_iterator_free(pages);
  whk_subscription_free(subscription);
}

static void a_timeout_has_partial_results(const world *w) {
  post(w, "{\"n\": 1}");
  post(w, "{\"n\": 2}");
  whk_matcher *first = whk_match_body_path("n", "1");
  whk_wait_options wait = {.matcher = first, .timeout_ms = 100};
  whk_error *error = NULL;
  // On a busy machine the time may run out before both have been read.
  for (; !strstr(whk_error_message(error), "2 captures"); wait.timeout_ms *= 2) {
    whk_error_free(error);
    error = whk_client_requests_wait_for_all(w->client, w->slug, 2, &wait, NULL, NULL);
    CHECK(whk_error_kind(error) == WHK_TIMEOUT && wait.timeout_ms < 60000);
  }
  const whk_request_list *partial = whk_error_partial_results(error);
  CHECK(whk_request_list_len(partial) == 1 && !whk_request_list_at(partial, 1));
  CHECK(same(whk_request_body(whk_request_list_at(partial, 0)), "{\"n\": 1}"));
  whk_error_free(error);
  whk_matcher_free(first);
}

static void old_properties_stay_readable(const world *w) {
  whk_connection *connection;
  OK(whk_local_server_connect(w->server, "ada@example.com", NULL, NULL, &connection));
  const char *old = whk_connection_verification_uri(connection);
  OK(whk_connection_restart(connection, NULL, NULL));
  CHECK(!same(old, whk_connection_verification_uri(connection)));
  CHECK(whk_connection_interval_ms(connection) == 1000);
  CHECK(whk_connection_expires_at_ms(connection) > 1600000000000);
  whk_connection_free(connection);
}

static const char *supply(void *token, const char *json) {
  CHECK(strstr(json, "forceRefresh"));
  return token;
}

static void count(void *calls, const char *json) { *(int *)calls += strstr(json, "/api/usage") != NULL; }

static void a_client_keeps_its_functions(const world *w) {
  int calls = 0;
  whk_client *client;
  whk_client_options options = {.get_access_token = {supply, (void *)whk_local_server_api_key(w->server)},
                                .hooks = &(whk_client_hooks){.on_response = {count, &calls}}};
  OK(whk_local_server_client(w->server, &options, &client));
  OK(whk_client_usage(client, NULL, NULL));
  CHECK(calls == 1);
  whk_client_free(client);

  options.get_access_token.user_data = NULL;
  OK(whk_local_server_client(w->server, &options, &client));
  FAILS(whk_client_usage(client, NULL, NULL), WHK_UNAUTHORIZED, "access token");
  whk_client_free(client);
}

static bool greet(void *client, const whk_endpoint *endpoint) {
  whk_error *error = whk_client_send_to(client, whk_endpoint_url(endpoint), NULL, NULL, NULL);
  whk_error_free(error);
  return !error;
}

static void capture_during_runs_its_action(const world *w) {
  whk_request_list *captures;
  OK(whk_capture_during(w->client, (whk_action){greet, w->client}, NULL, NULL, &captures));
  CHECK(whk_request_list_len(captures) == 1);
  whk_request_list_free(captures);
  FAILS(whk_capture_during(w->client, (whk_action){greet, NULL}, NULL, NULL, NULL), WHK_INVALID_INPUT, "false");
}

static bool accept(void *calls, const whk_request *request) { return ++*(int *)calls && request; }

static void a_flow_keeps_its_functions(const world *w) {
  int calls = 0;
  char *result;
  whk_flow *flow;
  OK(whk_client_flow(w->client, &flow));
  OK(whk_flow_send(flow, NULL));
  OK(whk_flow_wait_for_capture(flow, &(whk_wait_options){.predicate = {accept, &calls}}));
  OK(whk_flow_cleanup(flow));
  OK(whk_flow_run(flow, NULL, &result));
  CHECK(calls == 1 && strstr(result, "\"cleanedUp\":true"));
  whk_string_free(result);
  whk_flow_free(flow);
}

int main(void) {
  in_new_world(a_flow_keeps_its_functions);
  in_new_world(captures_keep_their_bytes);
  in_new_world(nested_options_and_responses);
  in_new_world(iterators_end_with_null);
  in_new_world(a_timeout_has_partial_results);
  in_new_world(old_properties_stay_readable);
  in_new_world(a_client_keeps_its_functions);
  in_new_world(capture_during_runs_its_action);
  return 0;
}
