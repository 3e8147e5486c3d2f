"""Times whole processes beside CLUES2's and diplo-locus's, on one thread each.

CLUES2_DIR is CLUES2's folder, and CLUES2_PYTHON a Python with numba and scipy. DIPLOLOCUS is the
DiploLocus program. CLUES_SHARED holds the data. A peer that is not named is left out.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import inputs

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "target/bench"
PROGRAM = os.environ.get("CLUES_PROGRAM", str(ROOT / "target/release/clues"))
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}

TREES = "--times data/lactase/times.txt --N 30000 --tCutoff 536 --noAlleleTraj"
GENOTYPES = "--ancientSamps data/lactase/genotypes.txt --N 30000 --popFreq 0.47 --tCutoff 536"
EPOCHS = (
    "--ancientHaps data/slc45a2/haplotypes.txt --coal data/relate/europe.coal --popFreq 0.98 "
    "--tCutoff 536 --timeBins 89 179 --CI 0.95 --df 600"
)
COUNTS = "series --counts loci.counts --meta loci.meta"
DIPLO_LOCUS = (
    "likelihood -i loci.diplo --sample_times 0,10,20,30,40,50,60,70,80,90 --Ne 10000 --u01 0 "
    "--init uniform --fix_h 0.5 --linear_s2_range=-0.1875,0.1875,24 --get_off_grid_max --get_MLR "
    "--get_chi2_pval -o peer"
)


@dataclass
class Work:
    ours: str
    # CLUES2's flags, or diplo-locus's words.
    theirs: str = ""
    target: int | str = ""
    # The peer does one of so many sites.
    sites: int = 1


def locus(flags: str) -> Work:
    return Work(f"infer {flags}", flags, 1000)


WORKS = {
    "trees": locus(f"{TREES} --popFreq 0.535"),
    "trees_and_haplotypes": locus(
        f"{TREES} --popFreq 0.47 --ancientHaps data/lactase/haplotypes.txt"
    ),
    "ten_times_the_trees": Work(f"infer {TREES} --popFreq 0.535".replace("data/lactase/", "")),
    "three_epochs": locus(EPOCHS),
    "scan": Work(
        "scan --vcf panel.vcf --ages panel.ages --N 30000 --tCutoff 536 --restart",
        f"{GENOTYPES} --noAlleleTraj",
        3000,
        inputs.SNPS,
    ),
    "loci": Work(
        f"{COUNTS} --N 20000 --unlinked --start uniform --s-max 0.1875", DIPLO_LOCUS, 1000
    ),
    "genome": Work(f"{COUNTS} --mcmc 400", DIPLO_LOCUS, 25),
}


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(
        command, cwd=FOLDER, env=os.environ | ONE_THREAD, stdout=subprocess.DEVNULL, check=True
    )
    return time.perf_counter() - start


def ours(words: str, threads: int) -> float:
    """The median of as many runs as fit in three seconds."""
    times: list[float] = []
    while sum(times) < 3:
        times.append(seconds([PROGRAM, *words.split(), "--threads", str(threads), "--out", "ours"]))
    return statistics.median(times)


def answered(command: list[str]) -> float:
    """A peer can give up with a status of 0, so it must have written something."""
    for old in FOLDER.glob("peer*"):
        old.unlink()
    taken = seconds(command)
    if not any(FOLDER.glob("peer*")):
        sys.exit(f"No result came of: {' '.join(command)}")
    return taken


@cache
def theirs(words: str) -> float | None:
    if words == DIPLO_LOCUS:
        program = os.environ.get("DIPLOLOCUS")
        return answered([program, *words.split()]) if program else None
    if not words or "CLUES2_DIR" not in os.environ:
        return None
    script = Path(os.environ["CLUES2_DIR"]).resolve() / "inference.py"
    command = [
        os.environ.get("CLUES2_PYTHON", "python3"),
        str(script),
        "--out",
        "peer",
        *words.split(),
    ]
    # A short run first has numba compile all that the long one needs.
    seconds([*command, "--df", "20", "--sMax", "0.01"])
    return answered(command)


def prepare() -> None:
    if "CLUES_SHARED" not in os.environ:
        sys.exit("Set CLUES_SHARED to the folder that holds the data.")
    FOLDER.mkdir(parents=True, exist_ok=True)
    (FOLDER / "data").unlink(missing_ok=True)
    (FOLDER / "data").symlink_to(Path(os.environ["CLUES_SHARED"]).resolve() / "data")
    lines = (FOLDER / "data/lactase/times.txt").read_text().splitlines(keepends=True)
    (FOLDER / "times.txt").write_text("".join(lines[:2] + 10 * lines[2:]))
    if not (FOLDER / "loci.meta").exists():
        like = FOLDER / "data/lactase/genotypes.txt"
        inputs.write_panel(FOLDER / "panel.vcf", FOLDER / "panel.ages", like)
        inputs.write_counts(FOLDER / "loci")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("works", nargs="*", metavar="|".join(WORKS))
    names = parser.parse_args().works or WORKS
    prepare()
    print(f"{'work':22}{'peer, s':>10}{'clues, s':>11}{'ratio':>8}{'target':>8}{'2 threads':>11}")
    for name in names:
        work = WORKS[name]
        peer, one, two = theirs(work.theirs), ours(work.ours, 1), ours(work.ours, 2)
        own = one / work.sites
        figures = (
            f"{peer:10.2f}{own:11.3g}{peer / own:8.0f}" if peer else f"{'':10}{own:11.3g}{'':8}"
        )
        print(f"{name:22}{figures}{work.target:>8}{one / two:10.2f}x", flush=True)


if __name__ == "__main__":
    main()
