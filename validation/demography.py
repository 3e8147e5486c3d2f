"""Sizes and migration rates from `clues series`, on unlinked loci of the exact chain."""

import time
from pathlib import Path

import numpy as np
from study import Check, clues, read_table, shared

SAMPLES, GAP, SAMPLE_SIZE = 10, 10, 200


def simulate(prefix: Path, sizes: list[int], rate: float, loci: int, seed: int) -> list[object]:
    """Writes loci of which a tenth have s = 0.05, and returns the flags that read them."""
    rng = np.random.default_rng(seed)
    s = np.where(np.arange(loci) % 10 == 0, 0.05, 0.0)[:, None]
    x = rng.uniform(size=(loci, len(sizes)))
    counts, meta = [], []
    for generation in range(GAP * (SAMPLES - 1) + 1):
        if generation % GAP == 0:
            counts.append(rng.binomial(SAMPLE_SIZE, x))
            meta += [(f"t{generation}_{p}", generation, f"pop{p}") for p in range(len(sizes))]
        x = x * (1 + s * (1 + x) / 2) / (1 + s * x)
        x = x + rate * (x.sum(axis=1, keepdims=True) - len(sizes) * x)
        x = rng.binomial(sizes, x.clip(0, 1)) / sizes
    paths = prefix.with_suffix(".counts"), prefix.with_suffix(".meta")
    np.savetxt(
        paths[0],
        np.column_stack([np.arange(1, loci + 1), *counts]),
        fmt="chr1\t%d" + f"\t%d/{SAMPLE_SIZE}" * len(meta),
        header="\t".join(["-", "-", *(sample[0] for sample in meta)]),
        comments="",
    )
    np.savetxt(paths[1], meta, fmt="%s", delimiter="\t")
    return ["--counts", paths[0], "--meta", paths[1], "--unlinked", "--out", prefix]


def recovered(prefix: Path, truths: list[tuple[float, float]]) -> list[Check]:
    """The first parameters against their true values and tolerances, and any chains' mixing."""
    checks = []
    rows = read_table(Path(f"{prefix}_parameters.tsv"))[: len(truths)]
    for row, (truth, within) in zip(rows, truths, strict=True):
        name, estimate = row["parameter"], float(row["estimate"])
        checks.append(Check(name, estimate, truth * (1 + within), truth * (1 - within)))
        if row["r_hat"] != "NA":
            checks.append(Check(f"{name}: R-hat", float(row["r_hat"]), 1.01))
            checks.append(Check(f"{name}: draws", float(row["effective_draws"]), np.inf, 400))
    return checks


def run_one(folder: Path) -> list[Check]:
    clues("series", *simulate(folder / "fit", [2000], 0, 5000, 1), "--mcmc")
    return recovered(folder / "fit", [(2000, 0.05)])


def run_two(folder: Path) -> list[Check]:
    clues("series", *simulate(folder / "fit", [2000, 2000], 0.01, 5000, 2), "--mcmc")
    return recovered(folder / "fit", 2 * [(2000, 0.1)] + 2 * [(0.01, 0.25)])


def run_three(folder: Path) -> list[Check]:
    flags, start = simulate(folder / "fit", [200, 300, 400], 0.01, 1000, 3), time.monotonic()
    clues("series", *flags, "--threads", 2)
    checks = recovered(folder / "fit", [(200, 0.2), (300, 0.2), (400, 0.2), (0.01, 0.4)])
    return [*checks, Check("minutes on two cores", (time.monotonic() - start) / 60, 30)]


def run_scaling(folder: Path) -> list[Check]:
    (small, _), (large, megabytes) = (
        clues("series", *simulate(folder / "fit", [2000], 0, loci, 4)) for loci in (10**5, 10**6)
    )
    return [
        Check("CPU seconds for a million loci", large),
        Check("time for each locus, over that of 100,000", large / small / 10, 1.25),
        Check("megabytes", megabytes, 2000),
    ]


def run_drosophila(folder: Path) -> list[Check]:
    """The pools' sizes are not recorded, and are taken for 500 flies."""
    times = {
        "melanogaster": list(zip([0, 0, 0, 15, 15, 23, 27, 37, 37, 37], "1322131213", strict=True)),
        "simulans_with_header": [(t, str(r)) for t in range(0, 70, 10) for r in range(1, 11)],
    }
    checks = []
    for name, samples in times.items():
        sync, meta = shared(f"data/drosophila/{name}.sync"), folder / f"{name}.meta"
        meta.write_text("".join(f"T{t}_R{r}\t{t}\t{r}\n" for t, r in samples))
        flags = ["--pool-diploid", 500, "--shared-size", "--out", folder / name]
        clues("series", "--sync", sync, "--meta", meta, *flags)
        snps = sum(":" in line for line in sync.read_text().splitlines())
        size = read_table(folder / f"{name}_parameters.tsv")[0]
        checks += [
            Check(f"{name}: rows", len(read_table(folder / f"{name}_loci.tsv")), snps, snps),
            Check(f"{name}: haploid size", float(size["estimate"])),
            Check(f"{name}: its interval's ratio", float(size["upper"]) / float(size["lower"]), 10),
        ]
    return checks
