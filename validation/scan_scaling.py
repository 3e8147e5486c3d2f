"""A scan's memory and time, up to a million SNPs in a thousand ancient individuals."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from study import Check, clues

INDIVIDUALS = 1000
GENERATIONS = 50
N_HAPLOID = 5000
SIZES = [10_000, 100_000, 1_000_000]
CHUNK = 10_000


def write_panel(prefix: Path, snps: int) -> None:
    """Drifting SNPs as packed EIGENSTRAT, with half of the calls missing."""
    rng = np.random.default_rng(1)
    ages = 1 + np.arange(INDIVIDUALS) * GENERATIONS // INDIVIDUALS
    prefix.with_suffix(".ind").write_text("".join(f"I{i} U P\n" for i in range(INDIVIDUALS)))
    prefix.with_suffix(".ages").write_text("".join(f"I{i} {age}\n" for i, age in enumerate(ages)))
    with prefix.with_suffix(".snp").open("w") as file:
        file.writelines(f"rs{i} 1 0 {i + 1} A C\n" for i in range(snps))
    with prefix.with_suffix(".geno").open("wb") as geno:
        geno.write(f"GENO {INDIVIDUALS} {snps}".encode().ljust(INDIVIDUALS // 4, b"\0"))
        for _ in range(snps // CHUNK):
            path = [rng.uniform(0.02, 0.98, CHUNK)]
            for _ in range(GENERATIONS):
                path.append(rng.binomial(N_HAPLOID, path[-1]) / N_HAPLOID)
            x = np.array(path, dtype=np.float32)[ages].T
            first, second, gap = rng.random((3, CHUNK, INDIVIDUALS), dtype=np.float32)
            calls = (first < x).astype(np.uint8) + (second < x)
            calls[gap < 0.5] = 3
            geno.write((calls.reshape(-1, 4) @ np.array([64, 16, 4, 1], np.uint8)).tobytes())


def run(folder: Path) -> list[Check]:
    seconds, checks = [], []
    for snps in SIZES:
        panel = folder / "panel"
        write_panel(panel, snps)
        inputs = ["--eigenstrat", panel, "--ages", panel.with_suffix(".ages")]
        cpu, peak = clues("scan", *inputs, "--N", N_HAPLOID, "--out", folder / "out", "--restart")
        seconds.append(cpu)
        checks.append(Check(f"megabytes for {snps} SNPs, in {cpu:.0f} CPU seconds", peak, 1000))
    growth = seconds[-1] / seconds[0] * SIZES[0] / SIZES[-1]
    checks.append(Check("time for each SNP, largest panel over smallest", growth, 1.25))

    _, axes = plt.subplots(figsize=(5, 4), layout="constrained")
    axes.loglog(SIZES, [seconds[0] * size / SIZES[0] for size in SIZES], color="grey")
    axes.loglog(SIZES, seconds, "o")
    axes.set(xlabel="SNPs", ylabel="CPU seconds: right if on the line")
    plt.savefig(folder / "time.png", dpi=150)
    return checks
