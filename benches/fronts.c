// The benchmark's scan and genome through C, or the milliseconds of small fits in a loop.
#include <string.h>
#include <time.h>

#include "../examples/c/check.h"

enum { FITS = 1000, SAMPLES = 100 };

static clues_context *model(void) {
  clues_context *context;
  check(clues_context_new(&context));
  check(clues_context_set_threads(context, 1));
  check(clues_context_set_size(context, 30000));
  check(clues_context_set_cutoff(context, 536));
  return context;
}

static void scan(void) {
  clues_context *context = model();
  clues_source *source;
  check(clues_source_new(&source));
  check(clues_source_set(source, "genotypes", "panel.vcf"));
  check(clues_source_set(source, "ages", "panel.ages"));
  check(clues_scan_write(context, source, NULL, NULL, "c_scan.tsv"));
  clues_source_free(source);
  clues_context_free(context);
}

static void genome(void) {
  clues_series *series;
  check(clues_series_new(&series));
  check(clues_series_set_threads(series, 1));
  check(clues_series_set(series, "counts", "loci.counts"));
  check(clues_series_set(series, "meta", "loci.meta"));
  check(clues_series_set(series, "draws", "400"));
  check(clues_series_fit(series, NULL, NULL));
  clues_series_free(series);
}

static void loop(void) {
  clues_context *context = model();
  check(clues_context_set_frequency(context, 0.5));
  clock_t start = clock(), first = 0;
  for (int i = 0; i <= FITS; i++) {
    check(clues_context_clear_evidence(context));
    for (int sample = 1; sample <= SAMPLES; sample++) {
      const double age = 5 * sample, derived = rand() % 2, likelihoods[2] = {1 - derived, derived};
      check(clues_context_add_samples(context, &age, likelihoods, 1, 1));
    }
    clues_fit *fit;
    check(clues_estimate(context, &fit));
    clues_fit_free(fit);
    first = i == 0 ? clock() : first;
  }
  printf("A fit of %d haplotypes through C: %.2f ms at first, then %.2f ms.\n", SAMPLES,
         1e3 * (first - start) / CLOCKS_PER_SEC, 1e3 * (clock() - first) / CLOCKS_PER_SEC / FITS);
  clues_context_free(context);
}

int main(int argc, char **argv) {
  const char *work = argc > 1 ? argv[1] : "";
  (strcmp(work, "scan") == 0 ? scan : strcmp(work, "genome") == 0 ? genome : loop)();
  return EXIT_SUCCESS;
}
