// Estimates selection from a gene tree given as arrays, or from the trees in a times file.
//
//   cc trees.c $(pkg-config --cflags --libs clues) -o trees
//   ./trees [TIMES_FILE]
#include "check.h"

int main(int argc, char **argv) {
  clues_context *context;
  check(clues_context_new(&context));
  check(clues_context_set_size(context, 20000));
  check(clues_context_set_frequency(context, 0.75));
  check(clues_context_set_cutoff(context, 400));

  if (argc > 1) {
    check(clues_context_read_times(context, argv[1]));
  } else {
    // Nine carriers whose lineages meet within a few hundred generations, and three others.
    const double derived[] = {210, 270, 300, 330, 345, 360, 380, 395}, ancestral[] = {9000, 21000};
    check(clues_context_add_tree(context, derived, 8, ancestral, 2, 5200));
  }

  clues_fit *fit;
  double s, lower, upper, p;
  check(clues_estimate(context, &fit));
  check(clues_fit_get_epoch(fit, 0, CLUES_EPOCH_S, &s));
  check(clues_fit_get(fit, CLUES_FIT_P_VALUE, &p));
  check(clues_intervals(context, 0.99, &lower, &upper, 1));
  printf("s = %.4f (99%% interval %.4f to %.4f), p = %.2g\n", s, lower, upper, p);

  clues_fit_free(fit);
  clues_context_free(context);
  return EXIT_SUCCESS;
}
