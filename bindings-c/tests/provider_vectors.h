// One function for each kind of vector. conformance/harness/c_providers_test.go writes the calls.

#include "checks.h"

typedef const char *const texts[];

static int failures;

static void agree(const char *name, const char *got, const char *want) {
  if (got == NULL ? want == NULL : want != NULL && same(got, want)) return;
  fprintf(stderr, "%s: got %s, want %s\n", name, got ? got : "NULL", want ? want : "NULL");
  failures++;
}

// Checks the error's code, and tells whether there is a result to check too.
static bool succeeded(const char *name, whk_error *error, const char *code) {
  bool has_result = error == NULL;
  agree(name, has_result ? NULL : whk_error_code(error), code);
  whk_error_free(error);
  return has_result && code == NULL;
}

// A header whose value is "" may have any. A sample may be any body.
static void signing(const char *name, const char *url, whk_send_options options, const char *code,
                    const char *method, texts headers, whk_bytes body, bool is_sample) {
  whk_built_request *built;
  if (succeeded(name, whk_build_request(url, &options, &built), code)) {
    agree(name, whk_built_request_method(built), method);
    agree(name, whk_built_request_url(built), url);
    const whk_string_map *sent = whk_built_request_headers(built);
    size_t count = 0;
    for (; headers[2 * count]; count++) {
      const char *got = whk_string_map_get(sent, headers[2 * count]), *want = headers[2 * count + 1];
      if (got == NULL || *want) agree(name, got, want);
    }
    whk_bytes got = whk_built_request_body(built);
    bool is_same = got.len == body.len && !got.data == !body.data &&
                   (got.len == 0 || memcmp(got.data, body.data, got.len) == 0);
    if (count != whk_string_map_len(sent) || !(is_sample ? got.len > 20 : is_same)) {
      agree(name, whk_built_request_json(built), "other headers or another body");
    }
  }
  whk_built_request_free(built);
}

static void verifying(const char *name, const char *provider, const char *key, whk_webhook webhook,
                      const char *code, bool want) {
  bool valid;
  if (succeeded(name, whk_verify_signature(provider, key, &webhook, &valid), code)) {
    agree(name, valid ? "valid" : "invalid", want ? "valid" : "invalid");
  }
}

static void certificate_url(const char *name, texts headers, const char *want) {
  char *url;
  OK(whk_paypal_certificate_url(headers, &url));
  agree(name, url, want);
  whk_string_free(url);
}

static void forwarding(const char *name, whk_error *verify(const char *, const whk_webhook *, char **),
                       const char *secret, whk_webhook webhook, const char *code) {
  char *json;
  // The harness compares the JSON.
  if (succeeded(name, verify(secret, &webhook, &json), code)) printf("%s\n", json);
  whk_string_free(json);
}

static void relaying(const char *name, const char *secret, whk_webhook webhook, const char *code) {
  whk_relayed_request_info *info;
  if (succeeded(name, whk_verify_relayed_request(secret, &webhook, &info), code)) {
    printf("%s\n", whk_relayed_request_info_json(info));
  }
  whk_relayed_request_info_free(info);
}
