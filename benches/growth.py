"""Times each feature on simulated data, on one thread: at its usual size, on the portable kernels,
and with ten times as much of one thing."""

import argparse
import os
import subprocess
from dataclasses import dataclass

from peers import FOLDER, PROGRAM


@dataclass
class Feature:
    """`{}` stands for the amount that grows."""

    usual: int
    data: str
    work: str
    # So many copies of the tree are drawn.
    is_many_trees: bool = False


SWEEP = "--s 0.01 --popFreq 0.5"
LOCUS = f"{SWEEP} --N 20000 --tCutoff 500"
FIT = "infer --N 20000 --tCutoff 500 --popFreq 0.5"
TREE, SAMPLES = "--times G_times.txt", "--ancientSamps G_genotypes.txt"
ANCIENT = f"{LOCUS} --depth 1 --genotypes {{}}"
TIMES = "--times 0 10 20 30 40 50 60 70 80 90"
SERIES = "series --counts G_counts.txt --meta G_meta.txt"
MIGRANTS = f"{TIMES} --N 300 --migration 0.01 --loci {{}} --populations"

FEATURES = {
    "leaves": Feature(10_000, f"{LOCUS} --leaves {{}}", f"{FIT} {TREE}"),
    "trees": Feature(200, f"{LOCUS} --leaves 200", f"{FIT} {TREE}", is_many_trees=True),
    "samples": Feature(10_000, ANCIENT, f"{FIT} {SAMPLES}"),
    "generations": Feature(
        10_000,
        "--s 0.0001 --popFreq 0.5 --N 200000 --tCutoff {} --depth 1 --genotypes 1000",
        f"infer --N 200000 --tCutoff {{}} --popFreq 0.5 {SAMPLES} --noAlleleTraj",
    ),
    "size": Feature(
        10_000_000,
        f"{SWEEP} --N {{}} --tCutoff 500 --depth 1 --genotypes 1000",
        f"infer --N {{}} --tCutoff 500 --popFreq 0.5 {SAMPLES} --noAlleleTraj",
    ),
    "uncertain_ages": Feature(1000, f"{ANCIENT} --age-sd 10", f"{FIT} {SAMPLES}"),
    "epochs": Feature(1000, ANCIENT, f"{FIT} {SAMPLES} --timeBins 100 200 300 400"),
    "onset": Feature(1000, f"{ANCIENT} --onset 250", f"{FIT} {SAMPLES} --onset fit"),
    "dominance": Feature(1000, ANCIENT, f"{FIT} {SAMPLES} --h fit"),
    "paths": Feature(1000, ANCIENT.format(1000), f"{FIT} {SAMPLES} --paths {{}}"),
    "simulated_test": Feature(
        99, ANCIENT.format(300), f"{FIT} {SAMPLES} --noAlleleTraj --simulations {{}}"
    ),
    "simulate": Feature(10_000, "", f"simulate {TIMES} --N 2000 --loci {{}}"),
    "loci": Feature(10_000, f"{TIMES} --N 2000 --loci {{}}", SERIES),
    "series_size": Feature(20_000, f"{TIMES} --N {{}} --loci 10000", f"{SERIES} --N {{}}"),
    "two_populations": Feature(100, f"{MIGRANTS} 2", f"{SERIES} --N 300 --migration 0.01"),
    "three_populations": Feature(20, f"{MIGRANTS} 3", f"{SERIES} --N 300 --migration 0.01"),
}


def run(words: str, simd: str = "") -> tuple[float, float]:
    """CPU seconds, and the most megabytes held."""
    command = ["time", "-f", "%U %S %M", PROGRAM, *words.split(), "--threads", "1", "--out", "G"]
    environment = os.environ | {"CLUES_SIMD": simd}
    done = subprocess.run(command, cwd=FOLDER, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{words}\n{done.stderr}")
    user, system, kilobytes = map(float, done.stderr.split()[-3:])
    return user + system, kilobytes / 1000


def prepared(feature: Feature, amount: int) -> str:
    trees = []
    for seed in range(amount if feature.is_many_trees else bool(feature.data)):
        run(f"simulate {feature.data.format(amount)} --seed {seed + 1}")
        if feature.is_many_trees:
            trees.append((FOLDER / "G_times.txt").read_text())
    if trees:
        (FOLDER / "G_times.txt").write_text("".join(trees))
    return feature.work.format(amount)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", metavar="|".join(FEATURES))
    FOLDER.mkdir(parents=True, exist_ok=True)
    print(f"{'feature':18}{'amount':>11}{'s':>8}{'MB':>6}{'portable':>10}{'10x, s':>9}{'MB':>6}")
    for name in parser.parse_args().features or FEATURES:
        feature = FEATURES[name]
        work = prepared(feature, feature.usual)
        (seconds, memory), (portable, _) = run(work), run(work, "portable")
        print(f"{name:18}{feature.usual:11,}{seconds:8.2f}{memory:6.0f}{portable:10.2f}", end="")
        print("{:9.2f}{:6.0f}".format(*run(prepared(feature, 10 * feature.usual))), flush=True)


if __name__ == "__main__":
    main()
