"""Haplotypes from SLiM and msprime, and the trees that other programs infer from them.

As a script, it writes the bundled tree to a folder.
"""

import gzip
import importlib
import os
import subprocess
import sys
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path

import msprime
import numpy as np
import pyslim
import tskit
from chromosomes import slim
from study import Skipped

DIPLOIDS, LENGTH, RATE = 10_000, 1_000_000, 1.25e-8
MIDDLE = LENGTH // 2
# SLiM runs a smaller population, in which s is this.
SCALED_S = 0.06
# A neutral allele's frequency is taken from so many haplotypes.
PANEL = 500
EXAMPLE_SEED = 1_402_006


@dataclass
class Haplotypes:
    """A sample's true trees with their mutations, and the site to be tested."""

    ts: tskit.TreeSequence
    position: int
    frequency: float


def mutated(ts: tskit.TreeSequence, seed: int) -> tskit.TreeSequence:
    """With mutations, each at a site of its own."""
    ts = msprime.sim_mutations(ts, RATE, model="binary", keep=True, random_seed=seed)
    return ts.delete_sites([site.id for site in ts.sites() if len(site.mutations) > 1])


def neutral(leaves: int, seed: int) -> Haplotypes:
    """The site is the one nearest to the middle that has a frequency from 20% to 80%."""
    ancestry = msprime.sim_ancestry(
        PANEL // 2,
        population_size=DIPLOIDS,
        sequence_length=LENGTH,
        recombination_rate=RATE,
        random_seed=seed,
    )
    ts = mutated(ancestry, seed)
    frequencies = ts.genotype_matrix().mean(1)
    distances = np.where(abs(frequencies - 0.5) <= 0.3, abs(ts.sites_position - MIDDLE), np.inf)
    site = int(distances.argmin())
    return Haplotypes(ts.simplify(range(leaves)), int(ts.sites_position[site]), frequencies[site])


def sweep(s: float, leaves: int, seed: int) -> Haplotypes:
    """Selection acts from the mutation on. Seeds in turn stop it at 30%, 50% and 70%."""
    q = round(SCALED_S / s)
    ts, printed = slim(
        "ongoing_sweep.slim",
        seed,
        DIPLOIDS=DIPLOIDS // q,
        LENGTH=LENGTH,
        RECOMBINATION=RATE * q,
        S=s * q,
        FREQUENCY=[0.3, 0.5, 0.7][seed % 3],
    )
    sample = np.random.default_rng(seed).choice(ts.samples(), leaves, replace=False)
    with warnings.catch_warnings(action="ignore"):
        ts = pyslim.recapitate(
            ts.simplify(sample, keep_input_roots=True),
            ancestral_Ne=DIPLOIDS // q,
            recombination_rate=RATE * q,
            random_seed=seed,
        ).simplify()
    tables = ts.dump_tables()
    tables.nodes.time = tables.nodes.time * q
    tables.sites.clear()
    tables.mutations.clear()
    tables.mutations.drop_metadata()
    (mutation,) = ts.mutations()
    ts = mutated(tables.tree_sequence(), seed)
    tables = ts.delete_sites(np.flatnonzero(ts.sites_position == MIDDLE)).dump_tables()
    tables.mutations.time = np.full(tables.mutations.num_rows, tskit.UNKNOWN_TIME)
    tables.mutations.add_row(tables.sites.add_row(MIDDLE, "0"), mutation.node, "1")
    tables.sort()
    return Haplotypes(tables.tree_sequence(), MIDDLE, float(printed.split()[-1]))


def simulate(s: float, leaves: int, seed: int) -> Haplotypes:
    return sweep(s, leaves, seed) if s else neutral(leaves, seed)


def peer(variable: str) -> Path:
    if variable not in os.environ:
        raise Skipped(f"{variable} is not set")
    return Path(os.environ[variable]).resolve()


def variable_sites(ts: tskit.TreeSequence) -> list[tuple[int, list[int]]]:
    sites = zip(ts.sites_position, ts.genotype_matrix().tolist(), strict=True)
    return [(int(at), row) for at, row in sites if 0 < sum(row) < len(row) and at > 0]


def relate(ts: tskit.TreeSequence, folder: Path) -> Path:
    program = peer("RELATE_DIR") / "bin/Relate"
    rows = (f"1 s{at} {at} A G {' '.join(map(str, row))}\n" for at, row in variable_sites(ts))
    (folder / "in.haps").write_text("".join(rows))
    people = "".join(f"i{i} i{i} 0\n" for i in range(ts.num_samples // 2))
    (folder / "in.sample").write_text("ID_1 ID_2 missing\n0 0 0\n" + people)
    per_mb = RATE * 1e8
    (folder / "in.map").write_text(f"pos rate cM\n0 {per_mb} 0\n{LENGTH} {per_mb} {per_mb}\n")
    files = ["--haps", "in.haps", "--sample", "in.sample", "--map", "in.map", "-o", "relate"]
    model = ["-m", str(RATE), "-N", str(2 * DIPLOIDS), "--seed", "1"]
    command = [str(program), "--mode", "All", *model, *files]
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    (folder / "in.haps").unlink()
    return folder / "relate.anc"


def tsdate(ts: tskit.TreeSequence, folder: Path) -> Path:
    try:
        inference, dating = map(importlib.import_module, ["tsinfer", "tsdate"])
    except ImportError as error:
        raise Skipped("it needs tsinfer and tsdate, from pip") from error
    with (
        warnings.catch_warnings(action="ignore"),
        inference.SampleData(sequence_length=LENGTH) as samples,
    ):
        for at, row in variable_sites(ts):
            samples.add_site(at, row, ["A", "G"])
    trees = dating.date(dating.preprocess_ts(inference.infer(samples)), mutation_rate=RATE)
    trees.dump(folder / "tsdate.trees")
    return folder / "tsdate.trees"


def write_example(folder: Path) -> None:
    """The one tree that Relate puts at a selected site, with what it takes to date it."""
    with tempfile.TemporaryDirectory() as scratch:
        sample = sweep(0.01, 100, EXAMPLE_SEED)
        anc = relate(sample.ts, Path(scratch))
        trees = anc.read_text().splitlines()
        header, *rows = anc.with_suffix(".mut").read_text().splitlines()
    snps = [row.split(";") for row in rows]
    (site,) = (snp for snp in snps if int(snp[1]) == MIDDLE)
    (folder / "sweep.anc").write_text(f"{trees[0]}\nNUM_TREES 1\n{trees[2 + int(site[4])]}\n")
    (folder / "sweep.mut").write_text(f"{header}\n{';'.join([*site[:4], '0', *site[5:]])}\n")
    distances = "#pos dist\n" + "".join(f"{snp[1]} {snp[2]}\n" for snp in snps)
    (folder / "sweep.dist.gz").write_bytes(gzip.compress(distances.encode(), mtime=0))
    print(f"The allele's frequency is {sample.frequency}.")


if __name__ == "__main__":
    write_example(Path(sys.argv[1]))
