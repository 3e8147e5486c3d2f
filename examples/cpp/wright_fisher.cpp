// A Wright-Fisher simulator that, as it runs, estimates selection from its own samples so far.
#include <clues.h>

#include <cstdio>
#include <memory>
#include <random>
#include <stdexcept>
#include <vector>

namespace {

void check(clues_status status) {
  if (status != CLUES_OK) throw std::runtime_error(clues_error_message());
}

using Context = std::unique_ptr<clues_context, decltype(&clues_context_free)>;
using Fit = std::unique_ptr<clues_fit, decltype(&clues_fit_free)>;

struct Sample {
  int generation;
  bool carrier;
};

// One context serves every fit: only its evidence changes.
void report(clues_context *context, const std::vector<Sample> &samples, int now, double frequency) {
  std::vector<double> ages, likelihoods;
  for (const Sample &sample : samples) {
    ages.push_back(now - sample.generation);
    likelihoods.insert(likelihoods.end(), {sample.carrier ? 0.0 : 1.0, sample.carrier ? 1.0 : 0.0});
  }
  check(clues_context_clear_evidence(context));
  check(clues_context_add_samples(context, ages.data(), likelihoods.data(), ages.size(), 1));
  check(clues_context_set_frequency(context, frequency));

  clues_fit *made;
  check(clues_estimate(context, &made));
  const Fit fit(made, clues_fit_free);
  double s, se;
  check(clues_fit_get_epoch(fit.get(), 0, CLUES_EPOCH_S, &s));
  check(clues_fit_get_epoch(fit.get(), 0, CLUES_EPOCH_SE, &se));
  std::printf("generation %3d: frequency %.3f, s = %.4f, se = %.4f\n", now, frequency, s, se);
}

} // namespace

int main() try {
  constexpr int n_haploid = 10000;
  constexpr double s = 0.04;
  clues_context *made;
  check(clues_context_new(&made));
  const Context context(made, clues_context_free);
  check(clues_context_set_size(context.get(), n_haploid));

  std::mt19937 rng(1);
  std::vector<Sample> samples;
  double x = 0.1;
  for (int generation = 1; generation <= 200; generation++) {
    const double selected = x * (1 + s * (1 + x) / 2) / (1 + s * x);
    x = std::binomial_distribution<int>(n_haploid, selected)(rng) / double(n_haploid);
    if (generation % 50 == 0) report(context.get(), samples, generation, x);
    for (int i = 0; i < 5; i++) samples.push_back({generation, std::bernoulli_distribution(x)(rng)});
  }
} catch (const std::runtime_error &error) {
  std::fprintf(stderr, "clues: %s\n", error.what());
  return 1;
}
