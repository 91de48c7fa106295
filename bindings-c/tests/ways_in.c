// AAuth and identity assertions.

#include "checks.h"

static void a_signed_request_verifies(const world *w) {
  const char *provider = whk_local_server_base_url(w->server), *url = "https://api.example/items";
  char trust[200];
  snprintf(trust, sizeof trust, "{\"trustedIssuers\":[\"%s\"],\"authorities\":[\"api.example\"]}",
           provider);
  whk_signing_agent *agent;
  whk_agent_verifier *verifier;
  FAILS(whk_agent_verifier_new(NULL, &verifier), WHK_INVALID_INPUT, "trusted issuers");
  OK(whk_agent_verifier_new(&(whk_agent_verifier_options){.more_json = trust}, &verifier));
  OK(whk_signing_agent_new(provider, &(whk_signing_agent_options){.temporary_key = WHK_ON}, &agent));

  whk_request_parts parts = {.body = whk_bytes_of("one")};
  whk_string_map *signature;
  OK(whk_signing_agent_sign(agent, "POST", url, &parts, NULL, &signature));
  const char *headers[9] = {0};
  CHECK(whk_string_map_len(signature) == 4);
  for (size_t i = 0; i < 4; i++) {
    headers[2 * i] = whk_string_map_name_at(signature, i);
    headers[2 * i + 1] = whk_string_map_get(signature, headers[2 * i]);
  }
  parts.headers = headers;

  char *verdict;
  OK(whk_agent_verifier_verify(verifier, "POST", url, &parts, NULL, &verdict));
  CHECK(strstr(verdict, whk_signing_agent_key_thumbprint(agent)));
  whk_string_free(verdict);
  parts.body = whk_bytes_of("two");
  OK(whk_agent_verifier_verify(verifier, "POST", url, &parts, NULL, &verdict));
  CHECK(strstr(verdict, "invalid_signature"));
  whk_string_free(verdict);
  whk_string_map_free(signature);
  whk_agent_verifier_free(verifier);
  whk_signing_agent_free(agent);
}

static void an_identity_assertion_connects(const world *w) {
  whk_test_identity_provider *provider;
  char *assertion;
  OK(whk_local_server_identity_provider(w->server, &provider));
  OK(whk_test_identity_provider_mint(provider, "new@example.com", NULL, &assertion));

  whk_client *client;
  whk_client_options options = {.base_url = whk_local_server_base_url(w->server),
                                .credentials_file = ""};
  OK(whk_client_with_identity_assertion(assertion, &options, NULL, &client));
  OK(whk_client_endpoints_create(client, NULL, NULL, NULL));
  whk_client_free(client);
  whk_string_free(assertion);
  whk_test_identity_provider_free(provider);
}

int main(void) {
  in_new_world(a_signed_request_verifies);
  in_new_world(an_identity_assertion_connects);
}
