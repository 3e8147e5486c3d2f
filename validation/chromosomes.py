"""Linked chromosomes sampled through time: neutral from msprime, and sweeps from SLiM."""

import os
import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import msprime
import numpy as np
import pyslim
import tskit
from numpy.typing import NDArray
from study import Skipped

MUTATION = 1e-8
Counts = NDArray[np.int64]


@dataclass(frozen=True)
class Design:
    diploids: int
    length: int
    recombination: float
    samples: int
    individuals: int
    gap: int
    # SLiM runs a population so many times smaller, with rates so many times larger.
    scaling: int = 1


def counts_of(ts: tskit.TreeSequence, rate: float, seed: int) -> Counts:
    """A row for each variable SNP: its position, then its count at each time, the oldest first."""
    ts = msprime.sim_mutations(ts, rate, model="binary", keep=False, random_seed=seed)
    times = ts.nodes_time[ts.samples()]
    sums = ts.genotype_matrix() @ (times[:, None] == np.unique(times)[::-1]).astype(np.int64)
    rows = np.column_stack([ts.sites_position.astype(np.int64), sums])
    return np.array(rows[(sums.sum(axis=1) > 0) & (sums.sum(axis=1) < len(times))])


def neutral(design: Design, seed: int) -> Counts:
    times = [design.gap * i for i in range(design.samples)]
    ts = msprime.sim_ancestry(
        [msprime.SampleSet(design.individuals, time=time) for time in times],
        population_size=design.diploids,
        sequence_length=design.length,
        recombination_rate=design.recombination,
        model=[msprime.DiscreteTimeWrightFisher(duration=times[-1] + 20), "hudson"],
        random_seed=seed,
    )
    return counts_of(ts, MUTATION, seed)


def slim(script: str, seed: int, **constants: float) -> tuple[tskit.TreeSequence, str]:
    """The trees that a script writes to OUT, and what it prints."""
    program = os.environ.get("SLIM") or shutil.which("slim")
    if not program:
        raise Skipped("it needs SLiM 5, as slim on the PATH or in SLIM")
    with tempfile.NamedTemporaryFile(suffix=".trees") as out:
        values = {**constants, "OUT": out.name}.items()
        defined = [word for name, value in values for word in ("-d", f"{name}={value!r}")]
        command = [program, "-s", str(seed), *defined, str(Path(__file__).with_name(script))]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return tskit.load(out.name), printed


def sweep(design: Design, s: float, seed: int) -> Counts:
    q, middle = design.scaling, design.length // 2
    ts, printed = slim(
        "sweep.slim",
        seed,
        DIPLOIDS=design.diploids // q,
        LENGTH=design.length,
        RECOMBINATION=design.recombination * q,
        S=(1 + s) ** q - 1,
        SAMPLES=design.samples,
        INDIVIDUALS=design.individuals,
        GAP=design.gap // q,
    )
    sampled = ts.individuals_flags[ts.nodes_individual] & pyslim.INDIVIDUAL_REMEMBERED > 0
    nodes = [node for node in ts.samples() if sampled[node]]
    with warnings.catch_warnings(action="ignore"):
        ts = pyslim.recapitate(
            ts.simplify(nodes, keep_input_roots=True),
            ancestral_Ne=design.diploids // q,
            recombination_rate=design.recombination * q,
            random_seed=seed,
        )
    rows = counts_of(ts.simplify(), MUTATION * q, seed)
    selected = [middle, *map(int, printed.split("carriers")[-1].split())]
    return np.vstack([rows[rows[:, 0] < middle], selected, rows[rows[:, 0] > middle]])


def write(prefix: Path, design: Design, chromosomes: Iterable[tuple[str, float, int]]) -> None:
    """SweepLink's tables for each name, s and seed. Simulating is slow, so old ones are kept."""
    counts = prefix.with_suffix(".counts")
    if counts.exists():
        return
    names = [f"t{i}" for i in range(design.samples)]
    meta = "".join(f"{name}\t{i * design.gap}\tpop0\n" for i, name in enumerate(names))
    prefix.with_suffix(".meta").write_text(meta)
    lines = ["\t".join(["-", "-", *names])]
    for name, s, seed in chromosomes:
        for position, *row in sweep(design, s, seed) if s else neutral(design, seed):
            cells = [f"{count}/{2 * design.individuals}" for count in row]
            lines.append("\t".join([name, str(position), *cells]))
    counts.write_text("\n".join(lines) + "\n")
