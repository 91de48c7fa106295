// The client's calls, beside the same requests made with libcurl and read with cJSON.

#include <cjson/cJSON.h>
#include <curl/curl.h>
#include <string.h>

#include "measure.h"

static CURL *curl;
static const char *slug, *body;

// Makes a request on the one kept connection. The caller frees the answer.
static char *perform(const char *url) {
  char *answer;
  size_t length;
  FILE *stream = open_memstream(&answer, &length);
  curl_easy_setopt(curl, CURLOPT_URL, url);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, stream);
  if (curl_easy_perform(curl) != CURLE_OK) exit(1);
  fclose(stream);
  return answer;
}

static bool get(const char *rest) {
  char url[200];
  snprintf(url, sizeof url, "%s/api/endpoints/%s%s", getenv("WHK_BASE_URL"), slug, rest);
  curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
  char *answer = perform(url);
  cJSON *parsed = cJSON_Parse(answer);
  bool is_read = cJSON_GetArraySize(parsed) > 0;
  cJSON_Delete(parsed);
  free(answer);
  return is_read;
}

static bool our_call(void) {
  whk_endpoint *endpoint;
  check(whk_client_endpoints_get(client(), slug, NULL, &endpoint));
  whk_endpoint_free(endpoint);
  return true;
}

static bool their_call(void) { return get(""); }

static bool our_page(void) {
  whk_request_list *page = page_of(slug, 1000);
  bool is_read = whk_request_list_len(page) > 0;
  whk_request_list_free(page);
  return is_read;
}

static bool their_page(void) { return get("/requests?limit=1000"); }

static bool our_send(void) {
  whk_response *response;
  whk_send_options options = {.body = whk_bytes_of(body)};
  check(whk_client_send_to(client(), getenv("BENCH_SINK"), &options, NULL, &response));
  whk_response_free(response);
  return true;
}

static bool their_send(void) {
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
  free(perform(getenv("BENCH_SINK")));
  return true;
}

static void on_size(const char *slug_variable, const char *page_name, const char *send_name) {
  slug = getenv(slug_variable);
  compare(page_name, "libcurl, cJSON", 1 / 1.25, our_page, their_page);
  whk_request_list *newest = page_of(slug, 1);
  body = whk_request_body(whk_request_list_at(newest, 0));
  compare(send_name, "libcurl", 1 / 1.25, our_send, their_send);
  whk_request_list_free(newest);
}

int main(void) {
  curl = curl_easy_init();
  curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
  curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, getenv("WHK_API_KEY"));
  curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  slug = getenv("BENCH_SMALL");
  compare("a small call", "libcurl, cJSON", 1 / 1.25, our_call, their_call);
  on_size("BENCH_SMALL", "a page of 1,000 captures of 1 KB", "send 1 KB");
  on_size("BENCH_LARGE", "a page of 10 captures of 100 KB", "send 100 KB");
}
