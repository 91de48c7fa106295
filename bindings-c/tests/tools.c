// The tools that need no network.

#include "checks.h"

static void captures_are_compared_and_exported(void) {
  whk_request *left, *right;
  OK(whk_request_from_json("{\"id\":\"1\",\"method\":\"PUT\",\"body\":\"[1]\"}", &left));
  OK(whk_request_from_json("{\"id\":\"2\",\"method\":\"PUT\",\"body\":\"[2]\"}", &right));
  char *text;
  OK(whk_diff_requests(left, right, NULL, &text));
  CHECK(strstr(text, "0: 1 -> 2"));
  whk_string_free(text);
  OK(whk_to_curl(left, "http://localhost", &text));
  CHECK(strstr(text, "-d '[1]'"));
  whk_string_free(text);

  whk_assert_request_options strict = {.throw_on_failure = true};
  FAILS(whk_assert_request(right, "{\"bodyJson\":[1]}", &strict, &text), WHK_INVALID_INPUT,
        "expected 1, found 2");
  FAILS(whk_extract_code(left, &text), WHK_INVALID_INPUT, "not an email");
  whk_request_free(left);
  whk_request_free(right);
}

static void mail_is_read(void) {
  whk_request *mail;
  OK(whk_request_from_json("{\"id\":\"1\",\"kind\":\"email\",\"email\":{\"text\":\"Code 482 913\"}}",
                           &mail));
  char *code;
  OK(whk_extract_code(mail, &code));
  CHECK(same(code, "482913"));
  whk_string_free(code);
  whk_request_free(mail);
}

int main(void) {
  captures_are_compared_and_exported();
  mail_is_read();
}
