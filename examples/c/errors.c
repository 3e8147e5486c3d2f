// A failed call changes nothing, so a program can say why and carry on.
//
//   cc errors.c $(pkg-config --cflags --libs clues) -o errors
#include "check.h"

int main(void) {
  if (clues_version_number() < CLUES_VERSION_NUMBER) {
    fprintf(stderr, "the library, %s, is older than this program's header\n", clues_version());
    return EXIT_FAILURE;
  }
  clues_context *context;
  check(clues_context_new(&context));
  check(clues_context_set_size(context, 1000));

  if (clues_context_set_frequency(context, 47) == CLUES_ERROR_ARGUMENT) {
    printf("Refused: %s\n", clues_error_message());
  }

  switch (clues_context_read_samples(context, "no such file", 0)) {
  case CLUES_OK:
    break;
  case CLUES_ERROR_IO:
  case CLUES_ERROR_FORMAT:
    printf("Going on without the file: %s\n", clues_error_message());
    break;
  default: // Later versions may add statuses.
    return EXIT_FAILURE;
  }

  // Two haplotypes without the allele make a fit, but one with no estimate.
  const double ages[] = {10, 50}, likelihoods[] = {1, 0, 1, 0};
  clues_fit *fit;
  double s;
  check(clues_context_add_samples(context, ages, likelihoods, 2, 1));
  check(clues_estimate(context, &fit));
  if (clues_fit_get_epoch(fit, 0, CLUES_EPOCH_S, &s) == CLUES_ERROR_UNDEFINED) {
    printf("No estimate: %s\n", clues_error_message());
  }

  clues_fit_free(fit);
  clues_context_free(context);
  return EXIT_SUCCESS;
}
