// C's part in the credential file's trip.

#include <stdio.h>
#include <string.h>
#include <webhookscc.h>

int main(int count, char **arguments) {
  whk_sandbox *sandbox = NULL;
  whk_client *client = NULL;
  whk_error *error = count > 1 && strcmp(arguments[1], "sandbox") == 0
                         ? whk_sandbox_open(NULL, NULL, &sandbox)
                         : whk_client_connected(NULL, NULL, &client);
  if (error) {
    fprintf(stderr, "%s\n", whk_error_message(error));
    whk_error_free(error);
    return 1;
  }
  puts(sandbox ? whk_sandbox_registration_id(sandbox) : client ? "yes" : "no");
  whk_sandbox_free(sandbox);
  whk_client_free(client);
  return 0;
}
