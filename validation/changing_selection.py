"""One locus: epochs, the onset and dominance."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from replicates import coverage, infer, panels, plot_intervals, repeat, simulate
from study import Check

EPOCHS = [0.05, 0.0, -0.02]
ONSET, DOMINANCE = 200, 0.8


def epochs(folder: Path, seed: int) -> list[float]:
    """Each epoch's estimate and interval, then whether AIC prefers the three to one and to ten."""
    model = {"pop_freq": 0.95, "t_cutoff": 1000, "time_bins": [200, 500]}
    data, _ = simulate(folder, seed, s=EPOCHS, genotypes=1000, **model)
    fit = infer(folder, data, False, compare=",".join(map(str, range(100, 1000, 100))), **model)
    best = fit.column("models", "parameters")[np.argmin(fit.column("models", "aic"))]
    return [*(value for epoch in range(3) for value in fit.estimate(epoch)), best == 3]


def onset(folder: Path, seed: int) -> list[float]:
    data, _ = simulate(folder, seed, s=0.03, onset=ONSET, pop_freq=0.8, leaves=100, genotypes=200)
    return infer(folder, data, pop_freq=0.8, onset="fit").estimate(1)


def dominance(folder: Path, seed: int) -> list[float]:
    data, _ = simulate(folder, seed, s=0.02, h=DOMINANCE, pop_freq=0.8, genotypes=1000)
    return infer(folder, data, pop_freq=0.8, h="fit").estimate(1)


def run(folder: Path) -> list[Check]:
    fits = repeat(200, epochs, 700_000)
    cases = [(f"epoch {i + 1}", fits[:, 3 * i : 3 * i + 3], s) for i, s in enumerate(EPOCHS)]
    cases += [
        ("onset", repeat(200, onset, 710_000), ONSET),
        ("dominance", repeat(200, dominance, 720_000), DOMINANCE),
    ]
    checks = [Check("AIC prefers three epochs to one and ten", fits[:, -1].mean(), 1, 0.7)]
    for axes, (name, estimates, truth) in zip(panels(len(cases)), cases, strict=True):
        plot_intervals(axes, estimates, truth, name)
        checks.append(Check(f"{name}: intervals that cover", coverage(estimates, truth), 1, 0.9))
    plt.savefig(folder / "intervals.png", dpi=150)
    return checks
