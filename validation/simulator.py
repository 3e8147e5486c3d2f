"""The simulator against msprime and theory, with neither side using the likelihood."""

from pathlib import Path

import matplotlib.pyplot as plt
import msprime
import numpy as np
from calibration import write_times
from replicates import N_HAPLOID, Floats, Tables, call, panels, repeat, simulate
from study import Check

LEAVES, COUNT = 20, 500
# The Kolmogorov-Smirnov distance that two samples of COUNT exceed once in a thousand times.
DISTANCE = 1.95 * (2 / COUNT) ** 0.5


def summary(path: Path) -> list[float]:
    """The join, and the summed times of the derived and of the ancestral coalescences."""
    derived, ancestral = (
        [float(time) for time in line.split(",") if time]
        for line in path.read_text().split("\n")[-3:-1]
    )
    return [derived[-1], sum(derived[:-1]), sum(ancestral)]


def own_neutral(folder: Path, seed: int) -> list[float]:
    simulate(folder, seed, N=1000, t_cutoff=100, pop_freq=0.3, leaves=LEAVES)
    return summary(folder / "truth_times.txt")


def msprime_neutral(folder: Path, seed: int) -> list[float]:
    """A mutation on a branch above 28% to 32% of a whole population."""
    rng = np.random.default_rng(seed)
    while True:
        ts = msprime.sim_ancestry(
            200, ploidy=1, population_size=1000, random_seed=rng.integers(1, 2**31)
        )
        tree = ts.first(tracked_samples=range(LEAVES))
        branches = [node for node in range(340, ts.num_nodes) if 56 <= tree.num_samples(node) <= 64]
        place = np.searchsorted(
            np.cumsum([tree.branch_length(node) for node in branches]), rng.uniform(0, 6000)
        )
        if place < len(branches) and 0 < tree.num_tracked_samples(branches[place]) < LEAVES:
            write_times(folder / "times", tree, branches[place], range(LEAVES))
            return summary(folder / "times")


def own_sweep(folder: Path, seed: int) -> float:
    """The tree's summed times, as a sweep with s = 0.02 passes 60%."""
    simulate(folder, seed, s=0.02, t_cutoff=4000, pop_freq=0.6, leaves=LEAVES)
    return float(np.minimum(times_of(folder / "truth_times.txt"), 1000).sum())


def times_of(path: Path) -> list[float]:
    return [float(time) for time in path.read_text().replace("\n", ",").split(",") if time]


def msprime_sweep(_: Path, seed: int) -> float:
    sweep = msprime.SweepGenicSelection(
        position=0.5, start_frequency=1 / N_HAPLOID, end_frequency=0.6, s=0.02, dt=1e-5
    )
    ts = msprime.sim_ancestry(
        LEAVES // 2, population_size=N_HAPLOID / 2, model=[sweep, "hudson"], random_seed=seed
    )
    return float(np.minimum(ts.nodes_time, 1000).sum())


def naive_sweep(_: Path, seed: int) -> float:
    """From one copy forward, and then each lineage picks a parent in each generation."""
    rng, copies = np.random.default_rng(seed), [1]
    while copies[-1] < 0.6 * N_HAPLOID:
        x = copies[-1] / N_HAPLOID
        copies.append(rng.binomial(N_HAPLOID, x * (1.01 + 0.01 * x) / (1 + 0.02 * x)))
        copies = copies if copies[-1] else [1]
    derived = rng.binomial(LEAVES, 0.6)
    ancestral, total = LEAVES - derived, 0
    for carriers in [*copies[-2::-1], *[0] * 1000][:1000]:
        total += derived + ancestral - 1
        if not carriers:
            derived, ancestral = 0, ancestral + derived
        derived = len(set(rng.integers(max(carriers, 1), size=derived)))
        ancestral = len(set(rng.integers(N_HAPLOID - carriers, size=ancestral)))
    return total


def distance(ours: Floats, theirs: Floats) -> float:
    both = np.concatenate([ours, theirs])
    shares = [np.searchsorted(np.sort(x), both, "right") / len(x) for x in (ours, theirs)]
    return float(np.abs(shares[0] - shares[1]).max())


def series(folder: Path, **options: object) -> Floats:
    """The last sample's frequency at each locus, in each population."""
    call("simulate", loci=20_000, sample_size=10**6, out=folder / "series", **options)
    lines = (folder / "series_counts.txt").read_text().splitlines()[1:]
    counts = np.array([[int(cell.split("/")[0]) for cell in line.split()[2:]] for line in lines])
    return np.array(counts[:, counts.shape[1] // 2 :] / 1e6)


def theory(folder: Path) -> list[Check]:
    fixed = np.mean(series(folder, N=200, s=0.02, start=0.1, times=[0, 3000]) == 1)
    kimura = np.expm1(-200 * 0.02 * 0.1) / np.expm1(-200 * 0.02)
    x = series(folder, N=500, populations=2, migration=0.004, start=0.5, times=[0, 300])
    # The chances that two alleles differ, within a population and between the two.
    stay, differ = 1 - 0.004, np.array([0.5, 0.5])
    for _ in range(300):
        within, between = (stay**2 + 0.004**2) * differ + 2 * stay * 0.004 * differ[::-1]
        differ = np.array([within * (1 - 1 / 500), between])
    found = [np.mean(2 * x[:, 0] * (1 - x[:, i])) for i in (0, 1)]
    balance = series(folder, N=1000, mutation="0.01,0.03", start=0.9, times=[0, 400]).mean()
    call("simulate", N=10**9, s=0.1, h=0, start=0.1, t_cutoff=100, out=folder / "recessive")
    recessive = 0.1
    for _ in range(100):
        recessive = (recessive + 0.1 * recessive**2) / (1 + 0.1 * recessive**2)
    today = Tables(folder / "recessive").column("trajectory", "frequency")[0]
    return [
        Check("fixed alleles, over Kimura's share", fixed / kimura, 1.04, 0.96),
        Check(
            "heterozygosity within two populations, over theory", found[0] / differ[0], 1.02, 0.98
        ),
        Check("heterozygosity between them, over theory", found[1] / differ[1], 1.02, 0.98),
        Check("frequency at mutation balance, over theory", balance / 0.25, 1.01, 0.99),
        Check("a recessive sweep's frequency, over theory", today / recessive, 1.01, 0.99),
    ]


def run(folder: Path) -> list[Check]:
    ours, theirs = (
        np.column_stack([repeat(COUNT, neutral, 900_000), repeat(COUNT, sweep, 910_000)])
        for neutral, sweep in [(own_neutral, own_sweep), (msprime_neutral, msprime_sweep)]
    )
    names = ["neutral join", "neutral derived times", "neutral ancestral times", "a sweep's times"]
    checks = []
    for axes, name, own, other in zip(panels(4), names, ours.T, theirs.T, strict=True):
        axes.ecdf(own, label="clues")
        axes.ecdf(other, label="msprime")
        axes.set(xlabel=f"{name}: right if they overlap")
        axes.legend()
        checks.append(Check(f"{name}: distance from msprime's", distance(own, other), DISTANCE))
    naive = distance(ours[:, -1], np.ravel(repeat(COUNT, naive_sweep, 920_000)))
    checks.append(Check("a sweep's times: distance from a naive population's", naive, DISTANCE))
    plt.savefig(folder / "trees.png", dpi=150)
    return checks + theory(folder)
