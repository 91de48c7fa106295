// Timing two ways of doing a job, and printing the comparison.

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <webhookscc.h>

#define ROUND_SECONDS 0.002
#define COMPARISON_SECONDS 0.6
enum { FEWEST_ROUNDS = 9, MOST_ROUNDS = 200 };

typedef bool job(void);

static void check(whk_error *error) {
  if (error) {
    fprintf(stderr, "%s\n", whk_error_message(error));
    exit(1);
  }
}

// A client of the server that the environment names.
static whk_client *client(void) {
  static whk_client *shared;
  if (!shared) check(whk_client_new(NULL, &shared));
  return shared;
}

static whk_request_list *page_of(const char *slug, int limit) {
  whk_request_list *page;
  check(whk_client_requests_list(client(), slug, &(whk_list_requests_options){.limit = limit}, NULL, &page));
  return page;
}

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

static double one_round(job *work) {
  double began = seconds();
  long calls = 0;
  while (seconds() - began < ROUND_SECONDS) {
    // In growing batches, so that reading the clock costs nothing.
    for (long left = calls ? calls : 1; left > 0; left--, calls++) {
      if (!work()) exit(1);
    }
  }
  return (seconds() - began) / calls;
}

static int ascending(const void *left, const void *right) {
  return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

static void compare(const char *name, const char *beside, double target, job *ours, job *peer) {
  double times[2][MOST_ROUNDS], began = seconds();
  int rounds = 0;
  for (; rounds < FEWEST_ROUNDS || (rounds < MOST_ROUNDS && seconds() - began < COMPARISON_SECONDS); rounds++) {
    times[0][rounds] = one_round(ours);
    times[1][rounds] = one_round(peer);
  }
  for (int side = 0; side < 2; side++) qsort(times[side], rounds, sizeof(double), ascending);
  printf("{\"name\":\"%s\",\"beside\":\"%s\",\"target\":%g,\"ours\":%g,\"peer\":%g}\n", name, beside, target,
         times[0][rounds / 2], times[1][rounds / 2]);
}
