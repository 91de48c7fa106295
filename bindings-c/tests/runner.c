// The C side of the conformance tests, driven by conformance/harness.
//
// A command is four NUL-terminated texts: the call, two arguments and JSON options. The answer is
// a line of JSON. Calls named `match.*` push a matcher for the next wait or `matcher.matches`.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <webhookscc.h>

static whk_local_server *server;
static whk_client *client;
static whk_sandbox *sandbox;
static whk_connection *pending;
static whk_watch *watch;

static const char *credentials_file;
static whk_matcher *matchers[64];
static size_t depth;
static char *wanted_in_body;

// The current command.
static char *call, *first, *second, *options;

static bool is(const char *name) { return strcmp(call, name) == 0; }

static void answer(whk_error *error, const char *json) {
  printf("{\"result\": %s, \"failure\": %s}\n", json ? json : "null", error ? whk_error_json(error) : "null");
  whk_error_free(error);
}

// For text that needs no escaping.
static void answer_text(const char *text) { printf("{\"result\": \"%s\"}\n", text); }

// Each makes a call that writes to `&out`, and answers with the result.
#define VIEW(type, invocation)      \
  do {                              \
    type *out;                      \
    whk_error *error = invocation;  \
    answer(error, type##_json(out)); \
    type##_free(out);               \
  } while (0)

#define JSON(invocation)           \
  do {                             \
    char *out;                     \
    whk_error *error = invocation; \
    answer(error, out);            \
    whk_string_free(out);          \
  } while (0)

#define HOLD(type, place, invocation)   \
  do {                                  \
    type *out;                          \
    whk_error *error = invocation;      \
    answer(error, out ? "true" : NULL); \
    if (out) {                          \
      type##_free(place);               \
      place = out;                      \
    }                                   \
  } while (0)

static bool body_contains(void *part, const whk_request *request) {
  return strstr((const char *)whk_request_body_bytes(request).data, part) != NULL;
}

static whk_matcher *combine(whk_matcher *(*function)(const whk_matcher *const *, size_t)) {
  size_t count = (size_t)atoi(first);
  whk_matcher *whole = function((const whk_matcher *const *)&matchers[depth - count], count);
  while (count--) whk_matcher_free(matchers[--depth]);
  return whole;
}

static whk_matcher *build_matcher(void) {
  if (is("match.method")) return whk_match_method(first);
  if (is("match.header")) return whk_match_header(first, second);
  if (is("match.header_present")) return whk_match_header(first, NULL);
  if (is("match.query_param")) return whk_match_query_param(first, second);
  if (is("match.query_param_present")) return whk_match_query_param(first, NULL);
  if (is("match.path")) return whk_match_path(first);
  if (is("match.body_path")) return whk_match_body_path(first, second);
  if (is("match.body_subset")) return whk_match_body_subset(second);
  if (is("match.content_type")) return whk_match_content_type(first);
  if (is("match.verified")) return whk_match_verified();
  if (is("match.unverified")) return whk_match_unverified();
  if (is("match.email")) return whk_match_email(second);
  if (is("match.all")) return combine(whk_match_all);
  if (is("match.any")) return combine(whk_match_any);
  return NULL;
}

static void test_matcher(void) {
  whk_request *request;
  bool passes = false;
  whk_error *error = whk_request_from_json(first, &request);
  if (!error) error = whk_matcher_matches(matchers[0], request, &passes);
  answer(error, error ? NULL : passes ? "true" : "false");
  whk_request_free(request);
}

static bool call_entry_point(void) {
  whk_client_options own = {.base_url = whk_local_server_base_url(server),
                            .webhook_url = whk_local_server_webhook_url(server),
                            .credentials_file = credentials_file,
                            .more_json = options};
  whk_agent_options steps = {.base_url = own.base_url};
  if (is("WebhooksCC.new")) HOLD(whk_client, client, whk_client_new(&own, &out));
  else if (is("WebhooksCC.sandbox")) HOLD(whk_sandbox, sandbox, whk_sandbox_open(&own, NULL, &out));
  else if (is("WebhooksCC.connect")) HOLD(whk_connection, pending, whk_connect(first, &own, NULL, &out));
  else if (is("WebhooksCC.connected")) HOLD(whk_client, client, whk_client_connected(&own, NULL, &out));
  else if (is("pending.userCode")) answer_text(whk_connection_user_code(pending));
  else if (is("pending.registrationId")) answer_text(whk_connection_registration_id(pending));
  else if (is("pending.wait")) HOLD(whk_client, client, whk_connection_wait(pending, NULL, NULL, &out));
  else if (is("agent.discover")) JSON(whk_agent_discover(&steps, NULL, &out));
  else if (is("agent.registerAnonymous")) JSON(whk_agent_register_anonymous(&steps, NULL, &out));
  else if (is("agent.exchange")) JSON(whk_agent_exchange(first, &steps, NULL, &out));
  else return false;
  return true;
}

static bool call_server(void) {
  if (is("server.approve")) answer(whk_local_server_approve(server, first, NULL), NULL);
  else if (is("server.decline")) answer(whk_local_server_decline(server, first, NULL), NULL);
  else if (is("server.disconnect")) answer(whk_local_server_disconnect(server, first), NULL);
  else if (is("server.advanceClock")) answer(whk_local_server_advance_clock(server, atoll(first)), NULL);
  else if (is("server.injectFault"))
    answer(whk_local_server_inject_fault(server, &(whk_fault){.more_json = options}), NULL);
  else if (is("server.calls")) JSON(whk_local_server_calls(server, &out));
  else if (is("server.apiKey")) answer_text(whk_local_server_api_key(server));
  else return false;
  return true;
}

static bool call_sandbox(const whk_wait_options *wait) {
  if (is("sandbox.registrationId")) answer_text(whk_sandbox_registration_id(sandbox));
  else if (is("sandbox.claim")) VIEW(whk_claim_attempt, whk_sandbox_claim(sandbox, first, NULL, &out));
  else if (is("sandbox.waitForClaim"))
    HOLD(whk_client, client, whk_sandbox_wait_for_claim(sandbox, NULL, NULL, &out));
  else if (is("sandbox.endpoints.create"))
    VIEW(whk_sandbox_endpoint, whk_sandbox_endpoints_create(sandbox, NULL, &out));
  else if (is("sandbox.endpoints.list"))
    VIEW(whk_sandbox_endpoint_list, whk_sandbox_endpoints_list(sandbox, NULL, &out));
  else if (is("sandbox.endpoints.get"))
    VIEW(whk_sandbox_endpoint, whk_sandbox_endpoints_get(sandbox, first, NULL, &out));
  else if (is("sandbox.endpoints.delete")) answer(whk_sandbox_endpoints_delete(sandbox, first, NULL), NULL);
  else if (is("sandbox.requests.list"))
    VIEW(whk_request_list, whk_sandbox_requests_list(sandbox, first, NULL, NULL, &out));
  else if (is("sandbox.requests.waitFor"))
    VIEW(whk_request, whk_sandbox_requests_wait_for(sandbox, first, wait, NULL, &out));
  else return false;
  return true;
}

static bool call_client(const whk_wait_options *wait) {
  whk_send_options send = {.body = whk_bytes_of(*second ? second : NULL), .more_json = options};
  whk_create_endpoint_options create = {.more_json = options};
  whk_update_endpoint_options update = {.more_json = options};
  if (is("client.usage")) VIEW(whk_usage, whk_client_usage(client, NULL, &out));
  else if (is("client.sendTo")) VIEW(whk_response, whk_client_send_to(client, first, &send, NULL, &out));
  else if (is("client.endpoints.create"))
    VIEW(whk_endpoint, whk_client_endpoints_create(client, &create, NULL, &out));
  else if (is("client.endpoints.list")) VIEW(whk_endpoint_list, whk_client_endpoints_list(client, NULL, NULL, &out));
  else if (is("client.endpoints.get")) VIEW(whk_endpoint, whk_client_endpoints_get(client, first, NULL, &out));
  else if (is("client.endpoints.update"))
    VIEW(whk_endpoint, whk_client_endpoints_update(client, first, &update, NULL, &out));
  else if (is("client.endpoints.delete")) answer(whk_client_endpoints_delete(client, first, NULL), NULL);
  else if (is("client.requests.list"))
    VIEW(whk_request_list, whk_client_requests_list(client, first, NULL, NULL, &out));
  else if (is("client.requests.get")) VIEW(whk_request, whk_client_requests_get(client, first, NULL, &out));
  else if (is("client.requests.clear")) answer(whk_client_requests_clear(client, first, NULL, NULL), NULL);
  else if (is("client.requests.waitFor"))
    VIEW(whk_request, whk_client_requests_wait_for(client, first, wait, NULL, &out));
  else if (is("client.requests.waitForAll"))
    VIEW(whk_request_list, whk_client_requests_wait_for_all(client, first, atoi(second), wait, NULL, &out));
  else if (is("client.requests.watch"))
    HOLD(whk_watch, watch, whk_client_requests_watch(client, first, NULL, NULL, &out));
  else if (is("watch.waitFor")) VIEW(whk_request, whk_watch_wait_for(watch, wait, NULL, &out));
  else return false;
  return true;
}

static bool call_forwarding(void) {
  whk_destination_input input = {.more_json = options};
  if (is("client.destinations.create")) JSON(whk_client_destinations_create(client, first, &input, NULL, &out));
  else if (is("client.destinations.list")) JSON(whk_client_destinations_list(client, first, NULL, NULL, &out));
  else if (is("client.destinations.delete")) answer(whk_client_destinations_delete(client, first, second, NULL), NULL);
  else if (is("client.forwarding.deliveries")) JSON(whk_client_forwarding_deliveries(client, first, NULL, NULL, &out));
  else if (is("client.forwarding.redeliver")) JSON(whk_client_forwarding_redeliver(client, first, NULL, NULL, &out));
  else return false;
  return true;
}

static void obey(void) {
  if (strncmp(call, "match.", 6) == 0) {
    whk_matcher *built = build_matcher();
    if (built) matchers[depth++] = built;
    else wanted_in_body = strdup(first);
    answer(NULL, NULL);
    return;
  }
  whk_wait_options wait = {.matcher = depth ? matchers[0] : NULL,
                           .predicate = {wanted_in_body ? body_contains : NULL, wanted_in_body},
                           .more_json = options};
  if (is("matcher.matches")) {
    test_matcher();
  } else if (!call_entry_point() && !call_server() && !call_sandbox(&wait) && !call_client(&wait) &&
             !call_forwarding()) {
    fprintf(stderr, "the C runner has no %s\n", call);
    exit(1);
  }
  while (depth) whk_matcher_free(matchers[--depth]);
  free(wanted_in_body);
  wanted_in_body = NULL;
}

static bool read_text(char **text) {
  size_t size = 0;
  free(*text);
  *text = NULL;
  return getdelim(text, &size, '\0', stdin) > 0;
}

int main(int count, char **arguments) {
  whk_local_server_options quick = {.pow_difficulty = 8, .claim_interval_ms = -1};
  if (count != 2 || whk_local_server_start(&quick, NULL, &server) || whk_local_server_client(server, NULL, &client))
    return 1;
  credentials_file = arguments[1];
  while (read_text(&call) && read_text(&first) && read_text(&second) && read_text(&options)) {
    if (!*options) {
      free(options);
      options = NULL;
    }
    obey();
    fflush(stdout);
  }
  whk_watch_free(watch);
  whk_connection_free(pending);
  whk_sandbox_free(sandbox);
  whk_client_free(client);
  whk_local_server_free(server);
  return 0;
}
