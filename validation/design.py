"""One locus: what more leaves and more ancient samples buy."""

from functools import partial
from itertools import pairwise
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from replicates import coverage, infer, panels, plot_intervals, repeat, simulate
from study import Check

LEAVES = [5, 10, 20, 50]
SAMPLES = [0, 5, 20]


def p_value(leaves: int, folder: Path, seed: int) -> float:
    data, _ = simulate(folder, seed, s=0.02, pop_freq=0.5, leaves=leaves)
    return infer(folder, data, pop_freq=0.5).p_value()


def run_power(folder: Path) -> list[Check]:
    powers = [float(np.mean(repeat(400, partial(p_value, n), 400_000) < 0.05)) for n in LEAVES]
    (axes,) = panels(1)
    axes.plot(LEAVES, powers, "o-")
    axes.set(xlabel="Leaves", ylabel="Power: right if it rises")
    plt.savefig(folder / "power.png", dpi=150)
    return [
        Check(f"power with {leaves} leaves", power, 1, before + 1e-9)
        for leaves, (before, power) in zip(LEAVES, pairwise([0.05, *powers]), strict=True)
    ]


def precision(samples: int, folder: Path, seed: int) -> list[float]:
    """The band's mean width, and the error of s. A seed has the same tree for any samples."""
    data, _ = simulate(folder, seed, s=0.01, pop_freq=0.5, leaves=20, genotypes=samples)
    fit = infer(folder, data, trajectory=True, pop_freq=0.5)
    width = fit.column("trajectory", "upper") - fit.column("trajectory", "lower")
    return [width.mean(), abs(fit.estimate()[0] - 0.01)]


def misdated(folder: Path, seed: int) -> list[float]:
    data, _ = simulate(folder, seed, s=0.02, pop_freq=0.8, genotypes=200, age_sd=50)
    return infer(folder, data, pop_freq=0.8).estimate()


def run_ancient_samples(folder: Path) -> list[Check]:
    means = np.array([repeat(200, partial(precision, n), 500_000).mean(axis=0) for n in SAMPLES])
    *left, right = panels(3)
    checks = []
    for axes, name, values in zip(left, ["band's width", "error of s"], means.T, strict=True):
        axes.plot(SAMPLES, values, "o-")
        axes.set(xlabel="Ancient samples", ylabel=f"Mean {name}: right if it falls")
        checks += [
            Check(f"mean {name} with {samples} samples", value, before)
            for samples, (before, value) in zip(SAMPLES, pairwise([1, *values]), strict=True)
        ]
    fits = repeat(1000, misdated, 600_000)
    plot_intervals(right, fits, 0.02, "Ages wrong by 50 generations")
    plt.savefig(folder / "samples.png", dpi=150)
    return [
        *checks,
        Check("intervals that cover, with wrong ages", coverage(fits, 0.02), 0.98, 0.92),
    ]
