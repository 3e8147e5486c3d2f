// Reads "age genotype" pairs, and prints s with its 95% interval. sweep.slim calls it.
//
//   cc estimate.c $(pkg-config --cflags --libs clues) -o estimate
//   ./estimate N_HAPLOID PRESENT_FREQUENCY < pairs
#include "../c/check.h"

int main(int argc, char **argv) {
  if (argc != 3) {
    fputs("usage: estimate N_HAPLOID PRESENT_FREQUENCY < pairs\n", stderr);
    return EXIT_FAILURE;
  }
  clues_context *context;
  check(clues_context_new(&context));
  check(clues_context_set_size(context, atof(argv[1])));
  check(clues_context_set_frequency(context, atof(argv[2])));

  double age;
  int genotype;
  while (scanf("%lf %d", &age, &genotype) == 2) {
    const double likelihoods[] = {genotype == 0, genotype == 1, genotype == 2};
    check(clues_context_add_samples(context, &age, likelihoods, 1, 2));
  }

  clues_fit *fit;
  const clues_epoch_field fields[] = {CLUES_EPOCH_S, CLUES_EPOCH_LOWER, CLUES_EPOCH_UPPER};
  check(clues_estimate(context, &fit));
  for (int i = 0; i < 3; i++) {
    double value;
    check(clues_fit_get_epoch(fit, 0, fields[i], &value));
    printf("%f\n", value);
  }
  clues_fit_free(fit);
  clues_context_free(context);
  return EXIT_SUCCESS;
}
