"""The benchmark's simulated inputs."""

from pathlib import Path

import numpy as np

SNPS, MODERN, LOCI = 20_000, 100, 10_000


def write_panel(vcf: Path, ages_file: Path, like: Path, snps: int = SNPS) -> None:
    """Imputed genotypes with the ages of the samples in `like`, and modern ones, which give the
    present frequency. A tenth of the SNPs are sweeps with s = 0.03."""
    rng, ages = np.random.default_rng(1), np.append(np.loadtxt(like, usecols=0), np.zeros(MODERN))
    names = [f"S{i}" for i in range(len(ages))]
    ages_file.write_text("".join(f"{name}\t{age}\n" for name, age in zip(names, ages, strict=True)))
    # For each genotype, a thousand cells whose probabilities favour it more or less.
    probabilities = np.array([rng.dirichlet(0.15 + 4 * row, 1000) for row in np.eye(3)]).round(3)
    calls = ["0|0", "0|1", "1|1"]
    cells = np.array(
        [[f"{calls[p.argmax()]}:{p[0]:g},{p[1]:g},{p[2]:g}" for p in own] for own in probabilities],
        object,
    )

    s = np.where(np.arange(snps) % 10 == 0, 0.03, 0)
    path = [rng.uniform(0.05, 0.95, snps)]
    for _ in range(int(ages.max()) + 1):
        path.append(rng.binomial(30_000, path[-1] * (1 - s * (1 - path[-1]) / 2)) / 30_000)
    with vcf.open("w") as file:
        columns = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"]
        print("##fileformat=VCFv4.2", "\t".join(columns + names), sep="\n", file=file)
        for position, x in enumerate(np.array(path).T, 1):
            row = cells[
                rng.binomial(2, x[np.ceil(ages).astype(int)]), rng.integers(1000, size=len(ages))
            ]
            file.write(f"1\t{position}\t.\tA\tC\t.\t.\t.\tGT:GP\t" + "\t".join(row) + "\n")


def write_counts(prefix: Path) -> None:
    """Distinct loci, in ten samples of 200: in SweepLink's tables, and in diplo-locus's."""
    rng = np.random.default_rng(2)
    x, s = rng.uniform(0.05, 0.95, LOCI), np.where(np.arange(LOCI) % 10 == 0, 0.05, 0)
    samples = []
    for generation in range(91):
        if generation % 10 == 0:
            samples.append(rng.binomial(200, x))
        x = rng.binomial(20_000, x * (1 + s * (1 + x) / 2) / (1 + s * x)) / 20_000
    table = np.column_stack([1000 * np.arange(1, LOCI + 1), *samples])
    names = [f"t{10 * i}" for i in range(10)]
    layouts = {
        ".counts": ("1\t%d" + 10 * "\t%d/200", ["-", "-", *names]),
        ".diplo": (
            "L%d" + 10 * "\t%d\t200",
            ["ID", *(f"{c}{i + 1}" for i in range(10) for c in "dn")],
        ),
    }
    for suffix, (row, header) in layouts.items():
        np.savetxt(prefix.with_suffix(suffix), table, row, header="\t".join(header), comments="")
    prefix.with_suffix(".meta").write_text("".join(f"{name}\t{name[1:]}\tpop0\n" for name in names))
