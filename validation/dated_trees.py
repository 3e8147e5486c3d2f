"""Gene trees dated under selection: where the model is true, and from programs that infer trees."""

import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import inferred_trees as peers
import numpy as np
from inferred_trees import RATE
from replicates import N_HAPLOID, Floats, coverage, infer, repeat, simulate
from study import Check, clues, read_table, shared

CUTOFF, LEAVES, SPAN = 4000, 100, 200_000
COEFFICIENTS = [0.0, 0.003, 0.01, 0.03]
# These two lessen the work, for a quicker look.
PRECISION = float(os.environ.get("CLUES_PRECISION", "0.1"))
SHARE = float(os.environ.get("CLUES_REPLICATES", "1"))


def write_anc(times: Path, prefix: Path, seed: int) -> None:
    """A times file's tree as Relate's files, with Poisson mutations on a random topology."""
    lines = [line.replace(";", ",").split(",") for line in times.read_text().split("\n")[:-1]]
    numbers = [[float(word) for word in line if word] for line in [[], [], *lines][-4:]]
    ancient, (derived, ancestral) = numbers[:2], numbers[2:]
    counts = [len(derived), len(ancestral) + 1]
    ages = [[0.0] * (count - len(own)) + own for count, own in zip(counts, ancient, strict=True)]
    time, rng = ages[0] + ages[1], np.random.default_rng(seed)
    lineages = [list(range(counts[0])), list(range(counts[0], len(time)))]
    parents, mutated = [-1] * (2 * len(time) - 1), 0
    meetings = [(t, (0, 0)) for t in derived[:-1]] + [(derived[-1], (0, 1))]
    # The lineages of an allele are exchangeable, so any pair is as likely to be the one that meets.
    for when, alleles in sorted(meetings + [(t, (1, 1)) for t in ancestral]):
        pair = [rng.choice([n for n in lineages[alleles[0]] if time[n] < when])]
        pair += [rng.choice([n for n in lineages[alleles[1]] if time[n] < when and n not in pair])]
        for allele, node in zip(alleles, pair, strict=True):
            lineages[allele].remove(node)
            parents[node] = len(time)
        mutated = pair[0] if alleles == (0, 1) else mutated
        lineages[alleles[1]].append(len(time))
        time.append(when)
    lengths = np.array(time)[parents] - time
    events = rng.poisson(RATE * SPAN * lengths) + (np.arange(len(time)) == mutated)
    nodes = zip(parents, lengths, events, strict=True)
    tree = "".join(f"{parent}:({length} {count} 0 0) " for parent, length, count in nodes)
    head = " ".join(map(str, [sum(counts), *time[: sum(counts)]]))
    prefix.with_suffix(".anc").write_text(f"NUM_HAPLOTYPES {head}\nNUM_TREES 1\n0: {tree}\n")
    prefix.with_suffix(".mut").write_text(f"0;1;{2 * SPAN};.;0;{mutated};0;0;0;0;A/G;\n")


def dated(folder: Path, trees: Path, **options: object) -> list[list[float]]:
    """For each epoch: the estimate and its interval, the p-value, and the draws."""
    options = {"t_cutoff": CUTOFF, "mutation_rate": RATE, "precision": PRECISION} | options
    fit = infer(folder, ["--trees", str(trees)], False, **options)
    rest = [fit.p_value(), fit.column("test", "draws")[0]]
    return [fit.estimate(row) + rest for row in range(len(fit.column("estimates", "estimate")))]


def true_model(
    s: list[float], sample: dict[str, object], model: dict[str, object], folder: Path, seed: int
) -> list[list[float]]:
    frequency = [0.3, 0.5, 0.7][seed % 3]
    simulate(folder, seed, s=s, pop_freq=frequency, t_cutoff=CUTOFF, **sample, **model)
    write_anc(folder / "truth_times.txt", folder / "tree", seed)
    return dated(folder, folder / "tree.anc", pop_freq=frequency, **model)


def within(name: str, share: float, count: int, least: float, most: float) -> Check:
    """A share misses its threshold if its 95% interval lies beyond it."""
    margin = 1.96 * np.sqrt(max(share * (1 - share), 1 / count) / count)
    return Check(f"{name}, of {count}", share, most + margin, least - margin)


def run_true_model(folder: Path) -> list[Check]:
    checks, modern = [], dict[str, object](leaves=LEAVES)
    for i, s in enumerate(COEFFICIENTS):
        count = round(300 * SHARE)
        fits = repeat(count, partial(true_model, [s], modern, {}), 1_600_000 + 1000 * i)[:, 0]
        checks += [
            Check(f"s = {s}: median", float(np.median(fits[:, 0]))),
            within(f"s = {s}: intervals that cover", coverage(fits, s), count, 0.92, 0.98),
        ]
        if s == 0:
            checks += [within("p < 0.05", float(np.mean(fits[:, 3] < 0.05)), count, 0.03, 0.07)]
    designs: list[tuple[str, list[float], dict[str, object], dict[str, object]]] = [
        ("ancient leaves", [0.01], {"leaves": 70, "leaf_ages": list(range(10, 310, 10))}, {}),
        ("a bottleneck", [0.01], modern, {"N": f"0:{N_HAPLOID},300:2000,600:{N_HAPLOID}"}),
        ("two epochs", [0.02, 0.005], modern, {"time_bins": 200}),
    ]
    for i, (name, truth, sample, model) in enumerate(designs):
        count, seed = round(50 * SHARE), 1_610_000 + 1000 * i
        fits = repeat(count, partial(true_model, truth, sample, model), seed)
        for s, own in zip(truth, fits.swapaxes(0, 1), strict=True):
            checks += [
                Check(f"{name}, s = {s}: median", float(np.median(own[:, 0]))),
                Check(f"{name}, s = {s}: intervals that cover, of {count}", coverage(own, s)),
            ]
    return checks


def inferred(root: Path, program: Callable[..., Path], s: float, leaves: int, seed: int) -> Floats:
    """Inferring the trees is slow, so those of an earlier run are kept."""
    folder = root / f"{program.__name__}_{leaves}_{s}_{seed}"
    if not (folder / "truth.txt").exists():
        folder.mkdir(exist_ok=True)
        sample = peers.simulate(s, leaves, seed)
        trees = program(sample.ts, folder).name
        (folder / "truth.txt").write_text(f"{sample.position} {sample.frequency} {trees}")
    position, frequency, trees = (folder / "truth.txt").read_text().split()
    try:
        return np.array(dated(folder, folder / trees, position=position, pop_freq=frequency)[0])
    except RuntimeError as error:
        if "branch" not in str(error):
            raise
        return np.full(5, np.nan)  # The site maps to no single branch.


def through(root: Path, program: Callable[..., Path], s: float, leaves: int, count: int) -> Floats:
    first = 1_500_000 + 1000 * COEFFICIENTS.index(s)
    seeds = range(first, first + round(count * SHARE))
    with ProcessPoolExecutor() as pool:
        fits = np.array(list(pool.map(partial(inferred, root, program, s, leaves), seeds)))
    return np.array(fits[~np.isnan(fits[:, 0])])


def run_relate(folder: Path) -> list[Check]:
    checks = []
    for s, factor in zip(COEFFICIENTS, [1, 1.5, 1.35, 1.35], strict=True):
        fits = through(folder, peers.relate, s, LEAVES, 100)
        median, count = float(np.median(fits[:, 0])), len(fits)
        checks += [
            Check(f"s = {s}: median", median, s * factor, s / factor)
            if s
            else within("p < 0.05", float(np.mean(fits[:, 3] < 0.05)), count, 0, 0.08),
            within(f"s = {s}: intervals that cover", coverage(fits, s), count, 0.8, 1),
            Check(f"s = {s}: median draws", float(np.median(fits[:, 4]))),
        ]
    return checks


def other_trees(program: Callable[..., Path], leaves: int) -> Callable[[Path], list[Check]]:
    def run(folder: Path) -> list[Check]:
        checks = []
        for s in [0.0, 0.01, 0.03]:
            fits = through(folder, program, s, leaves, 20)
            checks += [
                Check(f"s = {s}: median", float(np.median(fits[:, 0]))),
                Check(f"s = {s}: intervals that cover, of {len(fits)}", coverage(fits, s)),
            ]
        return checks

    return run


def run_scans(folder: Path) -> list[Check]:
    def scan(trees: Path) -> tuple[Floats, float]:
        """Each tested site's position, frequency and p-value; and the seconds for each."""
        out = folder / "scan.tsv"
        seconds, _ = clues("scan", "--trees", trees, "--N", N_HAPLOID, "--out", out)
        rows = [row for row in read_table(out) if row["p_value"] != "NA"]
        names = ["pos", "sample_frequency", "p_value"]
        return np.array([[float(row[n]) for n in names] for row in rows]), seconds / len(rows)

    scans = []
    for seed in range(1_500_000, 1_500_000 + round(8 * SHARE)):
        (folder / str(seed)).mkdir(exist_ok=True)
        scans += [scan(peers.relate(peers.neutral(LEAVES, seed).ts, folder / str(seed)))]
    sites, checks = np.vstack([own[0] for own in scans]), []
    for low, high in [(0, 0.05), (0.05, 0.2), (0.2, 0.5), (0.5, 1)]:
        p = sites[(low < sites[:, 1]) & (sites[:, 1] <= high), 2]
        name = f"p < 0.05 among {len(p)} SNPs from {low} to {high}"
        checks += [Check(name, float(np.mean(p < 0.05)), 0.07, 0.02 if low >= 0.2 else 0)]
    sweep, _ = scan(shared("data/relate_sweeps/sweep.anc.gz"))
    rank = np.mean(sweep[:, 2] < sweep[sweep[:, 0] == peers.MIDDLE, 2])
    return [
        *checks,
        Check("milliseconds for a neutral SNP", 1000 * float(np.mean([s[1] for s in scans])), 20),
        Check("share of the sweep's SNPs that beat the selected one", float(rank), 0.01),
    ]


def run_speed(folder: Path) -> list[Check]:
    checks = []
    for leaves, most in [(100, 0.5), (1000, 5)]:
        for s in COEFFICIENTS:
            seconds = []
            for seed in range(1_620_000, 1_620_003):
                simulate(folder, seed, s=s, pop_freq=0.5, t_cutoff=CUTOFF, leaves=leaves)
                write_anc(folder / "truth_times.txt", folder / "tree", seed)
                model = ["--N", N_HAPLOID, "--frequency", 0.5, "--mutation-rate", RATE]
                seconds += [clues("infer", "--trees", folder / "tree.anc", *model)[0]]
            checks += [Check(f"{leaves} leaves, s = {s}: seconds", float(np.median(seconds)), most)]
    return checks
