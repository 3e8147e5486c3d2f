// What the header promises. Usage: contract TIMES COAL SAMPLES VCF AGES
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "clues.h"

#define OK(call) assert((call) == CLUES_OK)
#define FAILS(call, status, phrase) \
  assert((call) == (status) && strstr(clues_error_message(), phrase) != NULL)

static const double S = 0.003;

static double log_likelihood(clues_context *context) {
  double value;
  OK(clues_log_likelihood(context, &S, 1, &value));
  return value;
}

static void misuse_is_a_status_and_changes_nothing(clues_context *context) {
  double value = 7, ages[] = {10, -1}, likelihoods[] = {1, 0, 0, 1}, bad = NAN;
  clues_fit *fit = NULL;
  FAILS(clues_context_new(NULL), CLUES_ERROR_ARGUMENT, "NULL");
  FAILS(clues_context_set_size(NULL, 100), CLUES_ERROR_ARGUMENT, "context");
  FAILS(clues_estimate(context, &fit), CLUES_ERROR_ARGUMENT, "size");
  FAILS(clues_context_set_size(context, NAN), CLUES_ERROR_ARGUMENT, "size");
  OK(clues_context_set_size(context, 1000));
  FAILS(clues_context_set_frequency(context, 1), CLUES_ERROR_ARGUMENT, "50/50");
  FAILS(clues_context_set_breaks(context, NULL, 2), CLUES_ERROR_ARGUMENT, "breaks");
  FAILS(clues_context_set_breaks(context, ages, (size_t)-1), CLUES_ERROR_ARGUMENT, "breaks");
  FAILS(clues_context_add_samples(context, ages, likelihoods, 2, 1), CLUES_ERROR_EVIDENCE, "sample 1");
  FAILS(clues_context_add_samples(context, ages, likelihoods, 1, 3), CLUES_ERROR_ARGUMENT, "ploidy");
  FAILS(clues_context_add_tree(context, &bad, 1, NULL, 0, 5), CLUES_ERROR_EVIDENCE, "NaN");
  FAILS(clues_context_read_times(context, "no such file"), CLUES_ERROR_IO, "no such file");
  FAILS(clues_estimate(context, &fit), CLUES_ERROR_EVIDENCE, "no evidence");
  OK(clues_context_add_samples(context, ages, likelihoods, 1, 1));
  FAILS(clues_log_likelihood(context, ages, 2, &value), CLUES_ERROR_ARGUMENT, "each epoch");
  FAILS(clues_log_likelihood(context, &bad, 1, &value), CLUES_ERROR_ARGUMENT, "NaN");
  FAILS(clues_log_likelihood(context, &S, 1, NULL), CLUES_ERROR_ARGUMENT, "NULL");
  assert(fit == NULL && value == 7);

  clues_fit_status status;
  OK(clues_estimate(context, &fit));
  OK(clues_fit_get_status(fit, &status));
  assert(status == CLUES_STATUS_MONOMORPHIC);
  FAILS(clues_fit_get(fit, CLUES_FIT_P_VALUE, &value), CLUES_ERROR_UNDEFINED, "does not vary");
  FAILS(clues_fit_get(fit, CLUES_EPOCH_S, &value), CLUES_ERROR_ARGUMENT, "field");
  FAILS(clues_fit_get_epoch(fit, 1, CLUES_EPOCH_S, &value), CLUES_ERROR_ARGUMENT, "epoch");
  assert(value == 7);
  clues_fit_free(fit);
  clues_fit_free(NULL);
}

static void arrays_equal_files(clues_context *context, const char *times, const char *coal) {
  double derived[] = {700, 200}, ancestral[] = {1000, 1250}, derived_ages[] = {40, 50}, age = 60;
  double generations[] = {0, 100}, sizes[] = {1000, 2000};
  OK(clues_context_clear_evidence(context));
  OK(clues_context_add_dated_tree(context, derived, 2, ancestral, 2, 850, derived_ages, 2, &age, 1));
  double constant = log_likelihood(context);
  OK(clues_context_set_sizes(context, generations, sizes, 2));
  double from_arrays = log_likelihood(context);
  OK(clues_context_clear_evidence(context));
  OK(clues_context_read_times(context, times));
  OK(clues_context_read_coal(context, coal, NULL));
  OK(clues_context_set_threads(context, 2));
  assert(log_likelihood(context) == from_arrays && from_arrays != constant);
}

static void a_topology_is_dated(clues_context *context) {
  int32_t parents[] = {3, 3, 4, 4, -1};
  double mutations[] = {0, 1, 4, 0, 0}, spans[] = {1e5, 1e5, 1e5, 1e5, 0}, value;
  clues_fit *fit = NULL;
  OK(clues_context_clear_evidence(context));
  FAILS(clues_context_add_topology(context, parents, mutations, spans, NULL, 5, 5, 1e-7),
        CLUES_ERROR_ARGUMENT, "mutated");
  OK(clues_context_add_topology(context, parents, mutations, spans, NULL, 5, 3, 1e-7));
  OK(clues_context_set(context, "precision", "0.5"));
  OK(clues_estimate(context, &fit));
  OK(clues_fit_get(fit, CLUES_FIT_MUTATION_RATE, &value));
  assert(value == 1e-7);
  OK(clues_fit_get_epoch(fit, 0, CLUES_EPOCH_MC_ERROR, &value));
  assert(value > 0);
  clues_fit_free(fit);
  OK(clues_context_clear_evidence(context));
}

static void results_outlive_their_context(clues_context *context, const char *samples) {
  enum { BINS = 50, GENERATIONS = 301 };
  static double frequencies[BINS], matrix[BINS * GENERATIONS], mean[GENERATIONS];
  double at = 150, lower[2], upper[2], value, sum = 0;
  size_t count;
  clues_fit *fit;
  clues_posterior *posterior;
  OK(clues_context_clear_evidence(context));
  OK(clues_context_read_samples(context, samples, 0));
  OK(clues_context_set_frequency_count(context, 75, 100));
  OK(clues_context_set_cutoff(context, GENERATIONS - 1));
  OK(clues_context_set_breaks(context, &at, 1));
  OK(clues_context_set_dominance(context, 0.4));
  OK(clues_context_set_s_max(context, 0.2));
  OK(clues_estimate(context, &fit));
  OK(clues_intervals(context, 0.95, lower, upper, 2));
  OK(clues_trajectory(context, NULL, 0, &posterior));
  clues_context_free(context);

  OK(clues_fit_get_epochs(fit, &count));
  OK(clues_fit_get_epoch(fit, 1, CLUES_EPOCH_UPPER, &value));
  assert(count == 2 && value == upper[1]);
  OK(clues_fit_get(fit, CLUES_FIT_SAMPLES_LEFT_OUT, &value));
  assert(value == 41);
  OK(clues_posterior_get_generations(posterior, &count));
  assert(count == GENERATIONS);
  FAILS(clues_posterior_get_mean(posterior, mean, 300), CLUES_ERROR_ARGUMENT, "301");
  assert(mean[0] == 0);
  OK(clues_posterior_get_mean(posterior, mean, GENERATIONS));
  OK(clues_posterior_get_matrix(posterior, frequencies, matrix, BINS, GENERATIONS));
  for (int i = 0; i < BINS; i++) {
    sum += frequencies[i] * matrix[i * GENERATIONS + 100];
  }
  assert(fabs(sum - mean[100]) < 1e-3);
  clues_fit_free(fit);
  clues_posterior_free(posterior);
}

static int32_t count_then_answer(double share, void *calls_and_answer) {
  int32_t *state = calls_and_answer;
  assert(share >= 0 && share <= 1);
  state[0]++;
  return state[1];
}

static void a_scan_agrees_with_its_sites(const char *vcf, const char *ages) {
  enum { ROWS = 100, SWEEP = 40 };
  clues_context *context;
  clues_source *source;
  clues_table *table = NULL;
  clues_fit *fit;
  const char *text;
  double s[ROWS], trees[ROWS], alone;
  size_t rows, columns;
  int32_t state[2] = {0, 1};
  OK(clues_context_new(&context));
  OK(clues_context_set_size(context, 10000));
  OK(clues_context_set_curve_points(context, 3));
  OK(clues_source_new(&source));
  FAILS(clues_source_set(source, "nonsense", "1"), CLUES_ERROR_ARGUMENT, "nonsense");
  OK(clues_source_set(source, "genotypes", vcf));
  OK(clues_source_set(source, "ages", ages));
  OK(clues_source_set(source, "generation_time", "28"));
  OK(clues_source_set(source, "region", "1"));
  FAILS(clues_scan(context, source, count_then_answer, state, &table), CLUES_ERROR_CANCELLED, "cancel");
  assert(state[0] == 1 && table == NULL);

  OK(clues_scan(context, source, NULL, NULL, &table));
  OK(clues_table_get_shape(table, &rows, &columns));
  OK(clues_table_get_name(table, columns - 1, &text));
  assert(rows == ROWS && strcmp(text, "log_lr_at_0.1") == 0);
  OK(clues_table_get_numbers(table, "s", 0, s, ROWS));
  OK(clues_table_get_numbers(table, "trees", -1, trees, ROWS));
  OK(clues_table_get_text(table, "id", SWEEP, &text));
  FAILS(clues_table_get_numbers(table, "id", 0, s, ROWS), CLUES_ERROR_ARGUMENT, "text");
  OK(clues_context_read_site(context, source, text));
  OK(clues_estimate(context, &fit));
  OK(clues_fit_get_epoch(fit, 0, CLUES_EPOCH_S, &alone));
  OK(clues_fit_get_summary(fit, &text));
  assert(fabs(alone - s[SWEEP]) < 1e-8 && trees[0] == -1 && strstr(text, "(sweep40), allele A"));
  clues_fit_free(fit);
  clues_table_free(table);
  clues_source_free(source);
  clues_context_free(context);
}

static void a_series_fits_its_own_likelihood(void) {
  const uint32_t counts[] = {5, 14, 30}, totals[] = {40, 40, 40};
  const double zero = 0;
  clues_series *series;
  clues_table *loci;
  double s, log_lr, neutral, selected;
  OK(clues_series_new(&series));
  OK(clues_series_set(series, "n_haploid", "500"));
  for (int i = 0; i < 3; i++) OK(clues_series_add_sample(series, "pop0", 15 * i, 0));
  assert(clues_series_add_locus(series, "1", 100, totals, counts, 3) != CLUES_OK);
  OK(clues_series_add_locus(series, "1", 100, counts, totals, 3));
  FAILS(clues_series_get_table(series, "loci", &loci), CLUES_ERROR_ARGUMENT, "clues_series_fit");
  OK(clues_series_fit(series, NULL, NULL));
  OK(clues_series_get_table(series, "loci", &loci));
  OK(clues_table_get_numbers(loci, "s", NAN, &s, 1));
  OK(clues_table_get_numbers(loci, "log_lr", NAN, &log_lr, 1));
  OK(clues_series_log_likelihood(series, 0, &zero, 1, &neutral));
  OK(clues_series_log_likelihood(series, 0, &s, 1, &selected));
  assert(s > 0.1 && fabs(selected - neutral - log_lr) < 0.01);
  clues_table_free(loci);
  clues_series_free(series);
}

static int cancel_at(double share, void *calls) {
  assert(share >= 0 && share <= 1);
  return --*(int *)calls <= 0;
}

static void simulated_data_answer_every_question(void) {
  enum { CUTOFF = 200 };
  const char *options[][2] = {{"n_haploid", "5000"}, {"s", "0.08"},   {"frequency", "0.8"},
                              {"cutoff", "200"},     {"onset", "80"}, {"genotypes", "300"}};
  clues_simulation *simulation;
  clues_context *context;
  clues_table *table;
  clues_fit *fits[2];
  double value, column[3], path[2 * (CUTOFF + 1)];
  OK(clues_simulation_new(&simulation));
  OK(clues_context_new(&context));
  FAILS(clues_context_use_simulation(context, simulation), CLUES_ERROR_ARGUMENT, "clues_simulate");
  FAILS(clues_simulation_set(simulation, "colour", "1"), CLUES_ERROR_ARGUMENT, "colour");
  for (int i = 0; i < 6; i++) OK(clues_simulation_set(simulation, options[i][0], options[i][1]));
  OK(clues_simulate(simulation, 1));
  OK(clues_context_use_simulation(context, simulation));
  clues_simulation_free(simulation);
  // The true present frequency is not handed over.
  OK(clues_draw_paths(context, 1, path, 2, CUTOFF + 1));
  assert(path[0] != 0.8);
  OK(clues_context_set_frequency(context, 0.8));

  OK(clues_estimate(context, &fits[0]));
  FAILS(clues_fit_get(fits[0], CLUES_FIT_ONSET, &value), CLUES_ERROR_UNDEFINED, "not fitted");
  OK(clues_draw_paths(context, 1, path, 2, CUTOFF + 1));
  assert(path[0] == 0.8 && path[CUTOFF + 1] == 0.8 && path[100] != path[CUTOFF + 101]);
  FAILS(clues_likeliest_path(context, path, CUTOFF), CLUES_ERROR_ARGUMENT, "201");
  OK(clues_context_fit_onset(context));
  OK(clues_context_set_simulations(context, 3, 1));
  OK(clues_estimate(context, &fits[1]));
  OK(clues_fit_get(fits[1], CLUES_FIT_ONSET, &value));
  assert(fabs(value - 80) < 30);
  OK(clues_fit_get(fits[1], CLUES_FIT_P_VALUE, &value));
  assert(fabs(value - 0.25) < 1e-9);
  OK(clues_compare((const clues_fit *const *)fits, 2, &table));
  OK(clues_table_get_numbers(table, "delta_aic", NAN, column, 3));
  assert(column[0] > column[1] && column[1] > 2 && column[2] == 0);
  clues_table_free(table);

  // A cancelled job writes nothing, and leaves the context fit for more.
  int calls = 3;
  clues_fit *none = NULL;
  OK(clues_context_set_simulations(context, 1000000, 1));
  OK(clues_context_set_progress(context, cancel_at, &calls));
  FAILS(clues_estimate(context, &none), CLUES_ERROR_CANCELLED, "cancelled");
  assert(none == NULL && calls == 0);
  calls = 1000000;
  OK(clues_likeliest_path(context, path, CUTOFF + 1));
  clues_fit_free(fits[0]);
  clues_fit_free(fits[1]);
  clues_context_free(context);
}

static void files_are_written_whole(const char *times, const char *vcf, const char *ages) {
  clues_context *context;
  clues_source *source;
  const char *shards[] = {"shard"};
  int calls = 1;
  OK(clues_context_new(&context));
  OK(clues_context_set_size(context, 10000));
  FAILS(clues_context_write_times(context, "copy"), CLUES_ERROR_ARGUMENT, "trees");
  OK(clues_context_read_times(context, times));
  double before = log_likelihood(context);
  OK(clues_context_write_times(context, "copy"));
  OK(clues_context_clear_evidence(context));
  OK(clues_context_read_times(context, "copy"));
  assert(log_likelihood(context) == before);

  OK(clues_source_new(&source));
  OK(clues_source_set(source, "genotypes", vcf));
  OK(clues_source_set(source, "ages", ages));
  OK(clues_source_set(source, "generation_time", "28"));
  FAILS(clues_scan_write(context, source, cancel_at, &calls, "shard"), CLUES_ERROR_CANCELLED, "cancel");
  FAILS(clues_merge(shards, 1, "merged"), CLUES_ERROR_IO, "shard");
  OK(clues_context_set_size(context, 500));
  FAILS(clues_scan_write(context, source, NULL, NULL, "shard"), CLUES_ERROR_ARGUMENT, "other settings");
  OK(clues_context_set_size(context, 10000));
  OK(clues_scan_write(context, source, NULL, NULL, "shard"));
  OK(clues_merge(shards, 1, "merged"));
  clues_source_free(source);
  clues_context_free(context);
}

int main(int argc, char **argv) {
  clues_context *context;
  assert(argc == 6 && strlen(clues_version()) >= 5 && strlen(clues_simd()) > 0);
  OK(clues_context_new(&context));
  misuse_is_a_status_and_changes_nothing(context);
  arrays_equal_files(context, argv[1], argv[2]);
  a_topology_is_dated(context);
  results_outlive_their_context(context, argv[3]);
  a_scan_agrees_with_its_sites(argv[4], argv[5]);
  a_series_fits_its_own_likelihood();
  simulated_data_answer_every_question();
  files_are_written_whole(argv[1], argv[4], argv[5]);
  puts("ok");
  return 0;
}
