"""False positives of a scan, on neutral SNPs with the ages and gaps of real ancient Britons."""

from collections.abc import Iterator
from pathlib import Path

import matplotlib.pyplot as plt
import msprime
import numpy as np
from numpy.typing import NDArray
from study import Check, clues, read_table, shared

N_HAPLOID = 10_000
GENERATION_TIME = 28.1
LOCI = 20_000
SNPS_PER_LOCUS = 8
MINOR_COPIES = {"1 to 3": (1, 3), "4 to 15": (4, 15), "over 15": (16, N_HAPLOID)}


def british_design() -> tuple[list[str], list[float], NDArray[np.bool_]]:
    """The samples' names and ages in generations, and which are missing at each real SNP."""
    lines = shared("data/britain/lactase_region.vcf").read_text().splitlines()
    names, *rows = [line.split("\t")[9:] for line in lines if not line.startswith("##")]
    table = read_table(shared("data/britain/lactase_region_samples.tsv"))
    years = {row["GenID"]: float(row["MeanYBP"]) for row in table}
    return names, [years[name] / GENERATION_TIME for name in names], np.array(rows) == "."


def neutral_snps(ages: list[float], rng: np.random.Generator) -> Iterator[NDArray[np.int32]]:
    """One allele of each sample, at SNPs on many independent genealogies."""
    samples = [msprime.SampleSet(1, time=age) for age in ages]
    # This gives a genealogy SNPS_PER_LOCUS mutations on average, so each is weighted by its length.
    rate = SNPS_PER_LOCUS / (2 * N_HAPLOID * np.log(len(ages)))
    loci = msprime.sim_ancestry(
        samples, ploidy=1, population_size=N_HAPLOID, num_replicates=LOCI, random_seed=1
    )
    for locus in loci:
        seed = rng.integers(1, 2**31)
        mutated = msprime.sim_mutations(
            locus, rate, model="binary", discrete_genome=False, random_seed=seed
        )
        yield from mutated.genotype_matrix()


def run(folder: Path) -> list[Check]:
    rng = np.random.default_rng(1)
    names, ages, gaps = british_design()
    with (folder / "ages.tsv").open("w") as file:
        file.writelines(f"{name}\t{age}\n" for name, age in zip(names, ages, strict=True))
    minor_copies = []
    with (folder / "panel.vcf").open("w") as file:
        columns = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"]
        print(*columns, *names, sep="\t", file=file)
        for position, alleles in enumerate(neutral_snps(ages, rng), 1):
            missing = gaps[rng.integers(len(gaps))]
            minor_copies.append(np.bincount(alleles[~missing], minlength=2).min())
            calls = "\t".join(np.array(["0", "1", "."])[np.where(missing, 2, alleles)].tolist())
            file.write(f"1\t{position}\t.\tA\tC\t.\t.\t.\tGT\t{calls}\n")
    inputs = ["--vcf", folder / "panel.vcf", "--ages", folder / "ages.tsv"]
    clues("scan", *inputs, "--N", N_HAPLOID, "--out", folder / "scan.tsv", "--restart")

    rows = read_table(folder / "scan.tsv")
    p_values = np.array([float(row["p_value"].replace("NA", "nan")) for row in rows])
    copies = np.array(minor_copies)
    checks = [Check("variable SNPs without a test", np.isnan(p_values[copies > 0]).sum(), 0)]
    _, axes = plt.subplots(figsize=(5, 5), layout="constrained")
    for label, (least, most) in MINOR_COPIES.items():
        p = np.sort(p_values[(copies >= least) & (copies <= most)])
        for level, limit in [(0.05, 0.065), (0.001, 0.002)]:
            name = f"share with p < {level}, of {len(p)} SNPs with {label} minor copies"
            checks.append(Check(name, float(np.mean(p < level)), limit))
        expected = (np.arange(len(p)) + 0.5) / len(p)
        axes.plot(-np.log10(expected), -np.log10(p), ".", label=f"{label} minor copies")
    axes.axline((0, 0), slope=1, color="grey")
    axes.set(xlabel="Expected -log10 p", ylabel="Observed: right if on or below the line")
    axes.legend()
    plt.savefig(folder / "qq.png", dpi=150)
    return checks
