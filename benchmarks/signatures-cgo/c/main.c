// Verifying a Stripe signature, beside the check that one would write with OpenSSL.

#include <math.h>
#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <webhookscc.h>

static const char secret[] = "whsec_00112233445566778899aabbccddeeff";
static EVP_MAC_CTX *mac;

static bool ours(const whk_webhook *webhook) {
  bool valid;
  whk_error_free(whk_verify_signature("stripe", secret, webhook, &valid));
  return valid;
}

// The context is kept between calls, which is the fastest way to use OpenSSL 3.
static bool by_hand(const whk_webhook *webhook) {
  const char *timestamp = webhook->headers[1] + strlen("t="), *comma = strchr(timestamp, ',');
  unsigned char want[32], given[32];
  size_t length;
  return EVP_MAC_init(mac, (const unsigned char *)secret, strlen(secret), NULL) &&
         EVP_MAC_update(mac, (const unsigned char *)timestamp, comma - timestamp) &&
         EVP_MAC_update(mac, (const unsigned char *)".", 1) &&
         EVP_MAC_update(mac, webhook->body.data, webhook->body.len) &&
         EVP_MAC_final(mac, want, &length, sizeof want) &&
         OPENSSL_hexstr2buf_ex(given, sizeof given, &length, comma + strlen(",v1="), '\0') &&
         CRYPTO_memcmp(want, given, sizeof want) == 0 && labs(time(NULL) - atol(timestamp)) <= 300;
}

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static void compare(int kilobytes, double target) {
  static uint8_t body[100 * 1024];
  memset(body, 'x', sizeof body);
  whk_send_options options = {.provider = "stripe", .secret = secret, .body = {body, kilobytes * 1024}};
  whk_built_request *built;
  if (whk_build_request("https://shop.example/", &options, &built)) exit(1);
  const char *signature = whk_string_map_get(whk_built_request_headers(built), "stripe-signature");
  whk_webhook webhook = {.body = options.body, .headers = (const char *[]){"stripe-signature", signature, NULL}};

  // Short rounds in turns, and the best of each, so that both meet the same machine.
  double best[2] = {INFINITY, INFINITY};
  for (int round = 0, calls = 2000 / kilobytes; round < 400; round++) {
    double began = microseconds();
    for (int call = 0; call < calls; call++) {
      if (!(round % 2 ? by_hand : ours)(&webhook)) exit(1);
    }
    double each = (microseconds() - began) / calls;
    if (each < best[round % 2]) best[round % 2] = each;
  }
  printf("{\"name\":\"C: verify %d KB, beside a check written with OpenSSL\",\"ours\":%g,\"peer\":%g,"
         "\"unit\":\"µs\",\"target\":%g}\n",
         kilobytes, best[0], best[1], target);
  whk_built_request_free(built);
}

int main(void) {
  mac = EVP_MAC_CTX_new(EVP_MAC_fetch(NULL, "HMAC", NULL));
  OSSL_PARAM digest[] = {OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_DIGEST, "SHA256", 6), OSSL_PARAM_END};
  if (!EVP_MAC_CTX_set_params(mac, digest)) return 1;
  compare(1, 1 / 1.25);
  compare(100, 1 / 1.05);
}
