"""Simulating and fitting one locus through the shell, many times over."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray
from study import PROGRAM, read_table

N_HAPLOID, CUTOFF = 20_000, 500
Floats = NDArray[np.float64]


def call(command: str, *words: object, **options: object) -> str:
    """Runs a command on one thread, with `s_max=1` as `--s-max 1`."""
    for name, value in options.items():
        values = value if isinstance(value, list) else [value]
        words += ("--" + name.replace("_", "-"), *values)
    line = [PROGRAM, command, "--threads", "1", *map(str, words)]
    result = subprocess.run(line, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(f"{' '.join(line)}: {result.stderr}")
    return result.stdout


@dataclass
class Tables:
    """The tables that a command wrote."""

    prefix: Path

    def column(self, table: str, name: str) -> Floats:
        rows = read_table(Path(f"{self.prefix}_{table}.tsv"))
        return np.array([float(row[name].replace("NA", "nan")) for row in rows])

    def estimate(self, row: int = 0) -> list[float]:
        """With its interval's ends."""
        return [self.column("estimates", name)[row] for name in ("estimate", "lower", "upper")]

    def p_value(self, name: str = "p_value") -> float:
        return float(self.column("test", name)[0])


def simulate(folder: Path, seed: int, **options: object) -> tuple[list[str], Tables]:
    """The flags that read the data, and the truth."""
    options = {"N": N_HAPLOID, "t_cutoff": CUTOFF, "seed": seed, "out": folder / "truth"} | options
    return call("simulate", **options).split("clues infer")[-1].split(), Tables(folder / "truth")


def infer(folder: Path, data: list[str], trajectory: bool = False, **options: object) -> Tables:
    options = {"N": N_HAPLOID, "t_cutoff": CUTOFF, "df": 2, "out": folder / "fit"} | options
    call("infer", *data, *([] if trajectory else ["--no-allele-traj"]), **options)
    return Tables(folder / "fit")


def repeat(count: int, replicate: Callable[[Path, int], ArrayLike], seed: int) -> Floats:
    """A row for each of so many seeds, each run in a folder of its own."""

    def one(number: int) -> ArrayLike:
        with tempfile.TemporaryDirectory() as folder:
            return replicate(Path(folder), seed + number)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.array(list(pool.map(one, range(count))), dtype=np.float64)


def coverage(estimates: Floats, truth: float) -> float:
    """Of rows that hold an estimate and its interval's ends."""
    return float(np.mean((estimates[:, 1] <= truth) & (truth <= estimates[:, 2])))


def panels(count: int) -> list[Axes]:
    figure = plt.figure(figsize=(3.6 * count, 3.6), layout="constrained")
    return [figure.add_subplot(1, count, i + 1) for i in range(count)]


def plot_intervals(axes: Axes, estimates: Floats, truth: float, title: str) -> None:
    ordered = estimates[np.argsort(estimates[:, 0])]
    misses = (ordered[:, 1] > truth) | (ordered[:, 2] < truth)
    colours = np.where(misses, "red", "grey").tolist()
    axes.vlines(np.arange(len(ordered)), ordered[:, 1], ordered[:, 2], colours, linewidth=0.5)
    axes.axhline(truth, color="black")
    axes.set(title=title, xlabel="Right if one in twenty is red")
