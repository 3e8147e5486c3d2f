// Runs the shell's `infer` as a job, on a file of ancient samples.
//
//   cc job.c $(pkg-config --cflags --libs clues) -o job
//   ./job SAMPLES_FILE
#include "check.h"

int main(int argc, char **argv) {
  if (argc != 2) {
    fputs("usage: job SAMPLES_FILE\n", stderr);
    return EXIT_FAILURE;
  }
  clues_job *job;
  check(clues_job_new("infer", &job));
  check(clues_job_set(job, "samples", argv[1]));
  check(clues_job_set(job, "n_haploid", "20000"));
  check(clues_job_set(job, "frequency", "0.75"));
  check(clues_job_run(job, 1, NULL, NULL)); // One thread, and no progress.

  clues_table *estimates;
  double s, se;
  check(clues_job_get_table(job, "estimates", &estimates));
  check(clues_table_get_numbers(estimates, "estimate", 0, &s, 1));
  check(clues_table_get_numbers(estimates, "se", 0, &se, 1));
  printf("s = %.4f (se %.5f)\n", s, se);

  clues_table_free(estimates);
  clues_job_free(job);
  return EXIT_SUCCESS;
}
