// A caller of version 0.1, frozen with the header beside it. Every later library must run it.
// Separate contexts work from many threads at once, and give what one thread does.
#include <assert.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "clues.h"

#define OK(call) assert((call) == CLUES_OK)

enum { THREADS = 8 };

struct job {
  uint64_t seed;
  double s, p;
};

static void *work(void *data) {
  struct job *job = data;
  const char *options[][2] = {{"n_haploid", "2000"}, {"s", "0.08"},    {"frequency", "0.7"},
                              {"cutoff", "80"},      {"leaves", "20"}, {"genotypes", "100"}};
  clues_simulation *simulation;
  clues_context *context;
  clues_fit *fit;
  OK(clues_simulation_new(&simulation));
  for (int i = 0; i < 6; i++) OK(clues_simulation_set(simulation, options[i][0], options[i][1]));
  OK(clues_simulate(simulation, job->seed));
  OK(clues_context_new(&context));
  OK(clues_context_set_threads(context, 1 + job->seed % 2));
  OK(clues_context_use_simulation(context, simulation));

  // Each thread has a message of its own.
  char number[32];
  snprintf(number, sizeof number, "not %d", 200 + (int)job->seed);
  assert(clues_context_set_frequency(context, 200.0 + (double)job->seed) == CLUES_ERROR_ARGUMENT);
  OK(clues_estimate(context, &fit));
  assert(strstr(clues_error_message(), number) != NULL);

  OK(clues_fit_get_epoch(fit, 0, CLUES_EPOCH_S, &job->s));
  OK(clues_fit_get(fit, CLUES_FIT_P_VALUE, &job->p));
  clues_fit_free(fit);
  clues_context_free(context);
  clues_simulation_free(simulation);
  return NULL;
}

int main(void) {
  assert(clues_version_number() >= CLUES_VERSION_NUMBER);
  pthread_t threads[THREADS];
  struct job jobs[THREADS];
  for (int i = 0; i < THREADS; i++) {
    jobs[i].seed = (uint64_t)i;
    assert(pthread_create(&threads[i], NULL, work, &jobs[i]) == 0);
  }
  for (int i = 0; i < THREADS; i++) {
    struct job alone = {(uint64_t)i, 0, 0};
    assert(pthread_join(threads[i], NULL) == 0);
    work(&alone);
    assert(alone.s == jobs[i].s && alone.p == jobs[i].p);
    assert(fabs(alone.s - 0.08) < 0.04 && alone.p < 0.001);
  }
  puts("ok");
  return 0;
}
