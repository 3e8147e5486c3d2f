"""The power and the false calls of `clues series`, on linked chromosomes with N unknown."""

from dataclasses import replace
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from chromosomes import Design, write
from study import Check, clues, read_table

HUMAN = Design(10_000, 100_000, 1e-8, samples=11, individuals=25, gap=16, scaling=4)
SWEEPLINK = Design(1000, 1_000_000, 1e-8, samples=10, individuals=100, gap=10)
Rows = list[dict[str, str]]


def analyse(prefix: Path, design: Design, numbers: dict[float, int], seed: int) -> Rows:
    """The regions found among so many chromosomes for each s, whose names start with it."""
    strengths = [s for s, count in numbers.items() for _ in range(count)]
    write(prefix, design, [(f"{s}_{i}", s, seed + i) for i, s in enumerate(strengths)])
    tables = ["--counts", prefix.with_suffix(".counts"), "--meta", prefix.with_suffix(".meta")]
    clues("series", *tables, "--out", prefix)
    return read_table(Path(f"{prefix}_regions.tsv"))


def best_regions(regions: Rows, s: float) -> Rows:
    """The best region on each chromosome with this s."""
    best = {row["chrom"]: row for row in sorted(regions, key=lambda row: float(row["score"]))}
    return [row for name, row in best.items() if name.startswith(f"{s}_")]


def calls(regions: Rows) -> Rows:
    return [row for row in regions if float(row["q_value"]) <= 0.05]


def scores(regions: Rows, s: float, count: int) -> list[float]:
    found = [float(row["score"]) for row in best_regions(regions, s)]
    return found + [0.0] * (count - len(found))


def power(folder: Path, name: str, design: Design, each: int, seed: int) -> list[Check]:
    numbers = {0: 2 * each, 0.01: each, 0.02: each, 0.05: each}
    regions = analyse(folder / name, design, numbers, seed)
    called = calls(regions)
    false = np.mean([row["chrom"].startswith("0_") for row in called])
    threshold = np.quantile(scores(regions, 0, 2 * each), 0.95)
    weak = np.mean(np.array(scores(regions, 0.01, each)) > threshold)
    # Only the usual recombination rate has thresholds for power; the others are reported.
    most = 1 if design == HUMAN else None
    checks = [
        Check("share of calls on neutral chromosomes", float(false), 0.08),
        Check("s = 0.02 called", len(best_regions(called, 0.02)) / each, most, 0.9),
        Check("s = 0.01 above 95% of neutral scores", float(weak), most, 0.4),
    ]
    for s in (0.02, 0.05):
        found = best_regions(called, s)
        ends = np.array([[float(row["start"]), float(row["end"])] for row in found])
        holds = np.mean((ends[:, 0] <= design.length / 2) & (design.length / 2 <= ends[:, 1]))
        lead = np.mean([abs(float(row["s"])) for row in found]) / s
        checks += [
            Check(f"s = {s}: lead SNP's mean |s| over the truth", float(lead), 1.15, 0.85),
            Check(f"s = {s}: regions that hold the site", float(holds)),
            Check(f"s = {s}: median width", float(np.median(np.diff(ends)))),
        ]
    _, axes = plt.subplots(figsize=(5, 4), layout="constrained")
    for s, count in numbers.items():
        axes.ecdf(scores(regions, s, count), complementary=True, label=f"s = {s}")
    axes.set(xscale="symlog", xlabel="Score", ylabel="Share of chromosomes above it")
    axes.legend()
    plt.savefig(folder / f"{name}.png", dpi=150)
    return [replace(check, name=f"{name}: {check.name}") for check in checks]


def run(folder: Path) -> list[Check]:
    return [
        *power(folder, "usual", HUMAN, 200, 310_000),
        *power(folder, "low_recombination", replace(HUMAN, recombination=1e-9), 50, 120_000),
        *power(folder, "high_recombination", replace(HUMAN, recombination=1e-7), 50, 30_000),
    ]


def run_neutral_genomes(folder: Path) -> list[Check]:
    """Ten genomes of 20 Mb, each in 20 chromosomes."""
    design = replace(HUMAN, length=1_000_000)
    genomes = [analyse(folder / f"genome{i}", design, {0: 20}, 40_000 + 20 * i) for i in range(10)]
    return [Check("of 10 genomes, those with a call", sum(bool(calls(g)) for g in genomes), 1)]


def run_sweeplink(folder: Path) -> list[Check]:
    numbers = {0: 100, 0.02: 20, 0.05: 20, 0.1: 20, 0.2: 20}
    called = calls(analyse(folder / "design", SWEEPLINK, numbers, 150_000))
    limits = {0: (10, 0), 0.02: (20, 1), 0.05: (20, 18), 0.1: (20, 20), 0.2: (20, 20)}
    return [
        Check(f"of {numbers[s]} with s = {s}, those called", len(best_regions(called, s)), *limit)
        for s, limit in limits.items()
    ]
