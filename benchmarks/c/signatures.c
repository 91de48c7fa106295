// Verifying a Stripe signature, beside the check that one would write with OpenSSL.

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "measure.h"

static const char secret[] = "whsec_00112233445566778899aabbccddeeff";
static EVP_MAC_CTX *mac;
static whk_webhook webhook;

static bool ours(void) {
  bool valid;
  whk_error_free(whk_verify_signature("stripe", secret, &webhook, &valid));
  return valid;
}

// The context is kept between calls, which is the fastest way to use OpenSSL 3.
static bool by_hand(void) {
  const char *timestamp = webhook.headers[1] + strlen("t="), *comma = strchr(timestamp, ',');
  unsigned char want[32], given[32];
  size_t length;
  return EVP_MAC_init(mac, (const unsigned char *)secret, strlen(secret), NULL) &&
         EVP_MAC_update(mac, (const unsigned char *)timestamp, comma - timestamp) &&
         EVP_MAC_update(mac, (const unsigned char *)".", 1) &&
         EVP_MAC_update(mac, webhook.body.data, webhook.body.len) &&
         EVP_MAC_final(mac, want, &length, sizeof want) &&
         OPENSSL_hexstr2buf_ex(given, sizeof given, &length, comma + strlen(",v1="), '\0') &&
         CRYPTO_memcmp(want, given, sizeof want) == 0 && labs(time(NULL) - atol(timestamp)) <= 300;
}

static void on_body(const char *name, const char *slug_variable, double target) {
  whk_request_list *captures = page_of(getenv(slug_variable), 1);
  whk_bytes body = whk_bytes_of(whk_request_body(whk_request_list_at(captures, 0)));
  whk_send_options options = {.provider = "stripe", .secret = secret, .body = body};
  whk_built_request *built;
  check(whk_build_request("https://shop.example/", &options, &built));
  const char *signature = whk_string_map_get(whk_built_request_headers(built), "stripe-signature");
  webhook = (whk_webhook){.body = body, .headers = (const char *[]){"stripe-signature", signature, NULL}};
  compare(name, "OpenSSL, by hand", target, ours, by_hand);
  whk_built_request_free(built);
  whk_request_list_free(captures);
}

int main(void) {
  mac = EVP_MAC_CTX_new(EVP_MAC_fetch(NULL, "HMAC", NULL));
  OSSL_PARAM digest[] = {OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_DIGEST, "SHA256", 6), OSSL_PARAM_END};
  if (!EVP_MAC_CTX_set_params(mac, digest)) return 1;
  on_body("verify 1 KB", "BENCH_SMALL", 1 / 1.25);
  on_body("verify 100 KB", "BENCH_LARGE", 1 / 1.05);
}
