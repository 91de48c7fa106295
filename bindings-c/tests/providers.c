// Verifiers, reasons and captured requests. provider_vectors.h covers the schemes themselves.

#include "checks.h"

static void a_verifier_says_why(void) {
  whk_built_request *built;
  whk_send_options options = {.provider = "stripe", .secret = "new", .timestamp = 1700000000};
  OK(whk_build_request("https://shop.example/hooks", &options, &built));
  const char *signature = whk_string_map_get(whk_built_request_headers(built), "stripe-signature");
  const char *headers[] = {"X-\xff", "\xff", "Stripe-Signature", signature, NULL};
  whk_webhook webhook = {.body = whk_built_request_body(built), .headers = headers, .now = 1700000420000};

  whk_verifier *verifier;
  FAILS(whk_verifier_new("stripe", NULL, &verifier), WHK_INVALID_INPUT, "secret");
  OK(whk_verifier_new("stripe", (const char *[]){"old", "new", NULL}, &verifier));
  whk_signature_check *check;
  OK(whk_verifier_check(verifier, &webhook, &check));
  CHECK(same(whk_signature_check_reason(check), "too_old"));
  CHECK(whk_signature_check_age_seconds(check) == 420);
  whk_signature_check_free(check);

  bool valid;
  webhook.tolerance_seconds = 420;
  OK(whk_verifier_verify(verifier, &webhook, &valid));
  CHECK(valid);
  FAILS(whk_verifier_verify(verifier, &webhook, NULL), WHK_INVALID_INPUT, "out");
  FAILS(whk_verifier_verify(verifier, NULL, &valid), WHK_INVALID_INPUT, "webhook");
  CHECK(!valid);

  headers[3] = "\xff\xfe";
  OK(whk_check_signature("stripe", "new", &webhook, &check));
  CHECK(same(whk_signature_check_reason(check), "malformed_header"));
  whk_signature_check_free(check);
  whk_verifier_free(verifier);
  whk_built_request_free(built);
}

static void a_capture_is_detected_and_verified(const world *w) {
  whk_send_options options = {.provider = "github", .secret = "s"};
  OK(whk_client_endpoints_send_template(w->client, w->slug, &options, NULL, NULL));
  whk_request *request;
  OK(whk_client_requests_wait_for(w->client, w->slug, NULL, NULL, &request));

  whk_detected_webhook *found;
  OK(whk_detect_webhook_info(request, &found));
  CHECK(same(whk_detected_webhook_event(found), "push"));
  whk_signature_check *check;
  OK(whk_request_verify(request, &(whk_verify_options){.provider = "github", .secret = "s"}, NULL, &check));
  CHECK(whk_signature_check_valid(check));
  whk_signature_check_free(check);
  whk_detected_webhook_free(found);
  whk_request_free(request);
}

int main(void) {
  a_verifier_says_why();
  in_new_world(a_capture_is_detected_and_verified);
}
