#include <stdio.h>
#include <webhookscc.h>

int main(int count, char **arguments) {
  if (count != 3) return 2;
  whk_wait_for_email_options wanted = {.tag = arguments[2], .subject = "Café"};
  whk_client *client = NULL;
  whk_request *mail = NULL;
  char *code = NULL, *link = NULL;
  whk_error *error = whk_client_new(NULL, &client);
  if (!error) error = whk_client_emails_wait_for(client, arguments[1], &wanted, NULL, &mail);
  if (!error) error = whk_extract_code(mail, &code);
  if (!error) error = whk_extract_link(mail, NULL, &link);
  if (error) fputs(whk_error_message(error), stderr);
  if (code && link) printf("%s %s\n", code, link);
  whk_error_free(error);
  whk_string_free(code);
  whk_string_free(link);
  whk_request_free(mail);
  whk_client_free(client);
  return 0;
}
