// Runs two of the shell's commands as jobs: it simulates a sweep, then estimates its s.
//
//   cc job.c $(pkg-config --cflags --libs clues) -o job
#include "check.h"

// The options are names and values in turn, up to a NULL.
static clues_job *run(const char *command, const char **options) {
  clues_job *job;
  check(clues_job_new(command, &job));
  for (; *options; options += 2) {
    check(clues_job_set(job, options[0], options[1]));
  }
  check(clues_job_run(job, 1, NULL, NULL));
  return job;
}

int main(void) {
  const char *design[] = {"n_haploid", "20000", "s",         "0.02", "frequency", "0.7",
                          "cutoff",    "400",   "genotypes", "200",  "out",       "sweep", NULL};
  clues_job_free(run("simulate", design));

  const char *model[] = {"n_haploid", "20000", "samples", "sweep_genotypes.txt", NULL};
  clues_job *job = run("infer", model);
  clues_table *estimates;
  double s, se;
  check(clues_job_get_table(job, "estimates", &estimates));
  check(clues_table_get_numbers(estimates, "estimate", 0, &s, 1));
  check(clues_table_get_numbers(estimates, "se", 0, &se, 1));
  printf("s = %.4f (se %.4f)\n", s, se);

  clues_table_free(estimates);
  clues_job_free(job);
  return EXIT_SUCCESS;
}
