// Simulates counts through time at 200 loci, then finds the population's size and the selected locus.
//
//   cc series.c $(pkg-config --cflags --libs clues) -o series
#include "check.h"

static int32_t show(double share, void *data) {
  fprintf((FILE *)data, "\r%3.0f%%", 100 * share);
  return 0; // Anything else would cancel the fit.
}

int main(void) {
  const char *design[][2] = {{"n_haploid", "500"}, {"times", "0,10,20,30,40"}, {"start", "0.2"},
                             {"loci", "200"},      {"selected", "0.005"},      {"s", "0.3"}};
  clues_simulation *simulation;
  check(clues_simulation_new(&simulation));
  for (size_t i = 0; i < sizeof design / sizeof *design; i++) {
    check(clues_simulation_set(simulation, design[i][0], design[i][1]));
  }
  check(clues_simulate(simulation, 1));

  // Real counts come by clues_series_add_sample and clues_series_add_locus, or by the option "counts".
  clues_series *series;
  check(clues_series_new(&series));
  check(clues_series_use_simulation(series, simulation));
  check(clues_series_set(series, "unlinked", "true"));
  check(clues_series_fit(series, show, stderr));

  const char *summary;
  check(clues_series_get_summary(series, &summary));
  printf("\n%s", summary);

  clues_table *regions;
  size_t rows, columns;
  check(clues_series_get_table(series, "regions", &regions));
  check(clues_table_get_shape(regions, &rows, &columns));
  double *leads = (double *)calloc(rows + 1, sizeof *leads);
  check(clues_table_get_numbers(regions, "lead_pos", 0, leads, rows));
  printf("The strongest region is led by position %.0f.\n", leads[0]);

  free(leads);
  clues_table_free(regions);
  clues_series_free(series);
  clues_simulation_free(simulation);
  return EXIT_SUCCESS;
}
