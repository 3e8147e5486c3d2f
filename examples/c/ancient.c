// Estimates selection from ancient haplotypes, then prints the allele's trajectory.
//
//   cc ancient.c $(pkg-config --cflags --libs clues) -o ancient
//   ./ancient [TIMES_FILE]
#include "check.h"

enum { CUTOFF = 400, DATES = 4, PER_DATE = 30 };

int main(int argc, char **argv) {
  clues_context *context;
  check(clues_context_new(&context));
  check(clues_context_set_size(context, 20000));
  check(clues_context_set_frequency(context, 0.75));
  check(clues_context_set_cutoff(context, CUTOFF));

  // At each date, so many of the haplotypes carry the derived allele.
  const double ages[DATES] = {50, 150, 250, 350};
  const int carriers[DATES] = {19, 11, 5, 2};
  for (int date = 0; date < DATES; date++) {
    for (int i = 0; i < PER_DATE; i++) {
      const double likelihoods[2] = {i >= carriers[date], i < carriers[date]};
      check(clues_context_add_samples(context, &ages[date], likelihoods, 1, 1));
    }
  }
  if (argc > 1) {
    check(clues_context_read_times(context, argv[1]));
  }

  clues_fit *fit;
  const char *summary;
  double s, peak, neutral, zero = 0;
  check(clues_estimate(context, &fit));
  check(clues_fit_get_summary(fit, &summary));
  check(clues_fit_get_epoch(fit, 0, CLUES_EPOCH_S, &s));
  check(clues_log_likelihood(context, &s, 1, &peak));
  check(clues_log_likelihood(context, &zero, 1, &neutral));
  printf("%s\nThe log-likelihood rises by %.4f from s = 0 to s = %.8f.\n\n", summary,
         peak - neutral, s);

  clues_posterior *posterior;
  double mean[CUTOFF + 1], lower[CUTOFF + 1], upper[CUTOFF + 1];
  check(clues_trajectory(context, NULL, 0, &posterior));
  check(clues_posterior_get_mean(posterior, mean, CUTOFF + 1));
  check(clues_posterior_get_quantile(posterior, 0.025, lower, CUTOFF + 1));
  check(clues_posterior_get_quantile(posterior, 0.975, upper, CUTOFF + 1));
  for (int g = 0; g <= CUTOFF; g += 100) {
    printf("generation %3d: %.3f (%.3f to %.3f)\n", g, mean[g], lower[g], upper[g]);
  }

  clues_posterior_free(posterior);
  clues_fit_free(fit);
  clues_context_free(context);
  return EXIT_SUCCESS;
}
