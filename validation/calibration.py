"""One locus: false positives, bias and coverage."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import msprime
import numpy as np
import tskit
from replicates import (
    CUTOFF,
    N_HAPLOID,
    Floats,
    coverage,
    infer,
    panels,
    plot_intervals,
    repeat,
    simulate,
)
from study import Check

LEAVES, GENOTYPES = 100, 200
# Further modern haplotypes, which stand for the population.
CENSUS = 3000


def write_times(path: Path, tree: tskit.Tree, branch: int, leaves: range) -> None:
    """CLUES2's times for the subtree of these leaves, with a mutation on a branch of the whole."""
    ts, numbers = tree.tree_sequence.simplify(leaves, map_nodes=True)
    subtree = ts.first()
    top = subtree.mrca(*(2 * [numbers[leaf] for leaf in tree.samples(branch) if leaf in leaves]))
    below, join = set(subtree.nodes(top)), subtree.parent(top)
    inner = [node for node in subtree.nodes() if subtree.is_internal(node) and node != join]
    derived = [*sorted(subtree.time(node) for node in inner if node in below), subtree.time(join)]
    ancestral = sorted(subtree.time(node) for node in inner if node not in below)
    path.write_text("".join(",".join(map(str, times)) + "\n" for times in (derived, ancestral)))


def neutral_snp(folder: Path, seed: int) -> float:
    """Writes a SNP from msprime whose present frequency, which is returned, is from 5% to 95%."""
    rng, modern = np.random.default_rng(seed), LEAVES + CENSUS
    ages = np.ceil((np.arange(GENOTYPES) + 0.5) * CUTOFF / GENOTYPES)
    samples = [msprime.SampleSet(modern), *(msprime.SampleSet(2, time=age) for age in ages)]
    while True:
        ts = msprime.sim_ancestry(
            samples, ploidy=1, population_size=N_HAPLOID, random_seed=rng.integers(1, 2**31)
        )
        tree = ts.first(tracked_samples=range(modern))
        old = np.flatnonzero(ts.nodes_time > CUTOFF / 5)
        shares = np.array([tree.num_tracked_samples(node) / modern for node in old])
        lengths = np.array([tree.branch_length(node) for node in old]) * (abs(shares - 0.5) < 0.45)
        # A tree has such a mutation in proportion to its length.
        place = np.searchsorted(np.cumsum(lengths), rng.uniform(0, 14 * N_HAPLOID))
        if place == len(old):
            continue
        carriers = np.isin(np.arange(ts.num_samples), list(tree.samples(old[place])))
        if 0 < carriers[:LEAVES].sum() < LEAVES:
            write_times(folder / "times", tree, old[place], range(LEAVES))
            genotypes = carriers[modern:].reshape(-1, 2).sum(axis=1)
            table = np.column_stack([ages, genotypes])
            np.savetxt(folder / "genotypes", table, "%d", header="age genotype", comments="")
            return float(shares[place])


DESIGNS = {
    "trees": ("--times", "--pop-freq"),
    "trees, frequency from the leaves": ("--times",),
    "genotypes": ("--ancient-samps", "--pop-freq"),
    "genotypes, frequency unknown": ("--ancient-samps",),
    "both": ("--times", "--ancient-samps", "--pop-freq"),
    "both, three epochs": ("--times", "--ancient-samps", "--pop-freq", "--time-bins"),
}


def neutral_p_values(folder: Path, seed: int) -> list[float]:
    values = {
        "--pop-freq": [str(neutral_snp(folder, seed))],
        "--times": [str(folder / "times")],
        "--ancient-samps": [str(folder / "genotypes")],
        "--time-bins": ["150", "300"],
    }
    designs = (
        [word for flag in flags for word in (flag, *values[flag])] for flags in DESIGNS.values()
    )
    return [infer(folder, data).p_value() for data in designs]


def uniform(
    folder: Path, names: list[str], p_values: Floats, limits: tuple[float, float]
) -> list[Check]:
    (axes,) = panels(1)
    for name, column in zip(names, p_values.T, strict=True):
        axes.ecdf(column[np.isfinite(column)], label=name)
    axes.axline((0, 0), slope=1, color="black")
    axes.set(xlabel="p-value", ylabel="Share below it: right if on the line")
    axes.legend(fontsize=6)
    plt.savefig(folder / "p_values.png", dpi=150)
    shares = np.mean(p_values <= 0.05, axis=0)
    return [
        Check(f"{name}: p < 0.05", share, *limits)
        for name, share in zip(names, shares, strict=True)
    ]


def run_false_positives(folder: Path) -> list[Check]:
    return uniform(folder, list(DESIGNS), repeat(2000, neutral_p_values, 100_000), (0.065, 0.035))


def small_sample(folder: Path, seed: int) -> list[float]:
    """Eight genotypes from a few reads, and a rare allele."""
    data, _ = simulate(folder, seed, pop_freq=0.1, genotypes=8, depth=2, t_cutoff=100)
    fit = infer(folder, data, pop_freq=0.1, t_cutoff=100, simulations=39, seed=seed)
    return [fit.p_value(), fit.p_value("p_simulated")]


def run_simulated_test(folder: Path) -> list[Check]:
    p_values = repeat(1000, small_sample, 200_000)
    chi_squared, simulated = uniform(folder, ["chi-squared", "simulated"], p_values, (0.065, 0.035))
    return [Check(chi_squared.name, chi_squared.value), simulated]


def selected(s: float, folder: Path, seed: int) -> list[float]:
    """The estimate and its interval, then the share of generations that the band covers."""
    data, truth = simulate(folder, seed, s=s, pop_freq=0.5, leaves=LEAVES, genotypes=GENOTYPES)
    fit = infer(folder, data, trajectory=True, pop_freq=0.5)
    x, lower, upper = (
        tables.column("trajectory", name)[1:]
        for tables, name in [(truth, "frequency"), (fit, "lower"), (fit, "upper")]
    )
    return [*fit.estimate(), float(np.mean((lower <= x) & (x <= upper)))]


def bias_and_coverage(strengths: list[float], count: int) -> Callable[[Path], list[Check]]:
    def run(folder: Path) -> list[Check]:
        checks = []
        for axes, s in zip(panels(len(strengths)), strengths, strict=True):
            fits = repeat(count, partial(selected, s), 300_000 + round(1e6 * s))
            bias = (fits[:, 0].mean() - s) / fits[:, 0].std()
            checks += [
                Check(f"s = {s}: bias, in standard deviations", bias, 0.2, -0.2),
                Check(f"s = {s}: intervals that cover", coverage(fits, s), 0.98, 0.92),
                Check(f"s = {s}: bands that cover", fits[:, 3].mean(), 0.98, 0.92),
            ]
            plot_intervals(axes, fits, s, f"s = {s}")
        plt.savefig(folder / "intervals.png", dpi=150)
        return checks

    return run
