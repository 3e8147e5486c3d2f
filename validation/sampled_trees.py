"""One locus: trees drawn from a neutral posterior, as Relate draws them."""

from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray
from replicates import N_HAPLOID, Floats, coverage, infer, panels, repeat, simulate
from study import Check

S, FREQUENCY, LEAVES = 0.03, 0.5, 50
# Mutations in a generation on one lineage: a region of 100 kb at 1.25e-8.
MUTATION = 1.25e-3
TREES = [1, 5, 10, 50, 200]
CHAINS, BURN_IN, THINNING = 4, 200, 15
Integers = NDArray[np.int64]


def true_tree(folder: Path, seed: int) -> Floats:
    """Each node's time, parent and class: 1 if derived, 2 for the join. The leaves come first."""
    simulate(folder, seed, s=S, pop_freq=FREQUENCY, leaves=LEAVES)
    lines = (folder / "truth_times.txt").read_text().split("\n")[-3:-1]
    derived, ancestral = ([float(time) for time in line.split(",") if time] for line in lines)
    events = [(t, 1) for t in derived[:-1]] + [(derived[-1], 2)] + [(t, 0) for t in ancestral]
    rng, nodes = np.random.default_rng(seed), np.zeros((3, 2 * LEAVES - 1))
    nodes[1], nodes[2, : len(derived)] = 2 * LEAVES - 2, 1
    lineages = [list(range(len(derived), LEAVES)), list(range(len(derived)))]
    # Lineages of a class are exchangeable, so any pair is as likely to be the one that meets.
    for node, (time, kind) in enumerate(sorted(events), LEAVES):
        for own in [lineages[kind % 2], lineages[min(kind, 1)]]:
            nodes[1, own.pop(rng.integers(len(own)))] = node
        lineages[kind % 2].append(node)
        nodes[0, node], nodes[2, node] = time, kind
    return nodes


def sample_times(times: Floats, parents: Integers, draws: int, seed: int) -> Floats:
    """Metropolis on the nodes' times, given mutations on the true branches and the coalescent.

    Each row is a tree. Returns them all for each draw; the chains start from the truth.
    """
    rng = np.random.default_rng(seed)
    mutations = rng.poisson(MUTATION * (np.take_along_axis(times, parents, 1) - times))
    times, parents = times.repeat(CHAINS, 0), parents.repeat(CHAINS, 0)
    mutations = np.repeat(mutations, CHAINS, 0)
    rows, root = np.arange(len(times))[:, None], 2 * LEAVES - 2
    children = np.argsort(parents[:, :root], kind="stable").reshape(len(times), -1, 2)

    def log_density(proposed: Floats) -> Floats:
        lengths = (proposed[rows, parents] - proposed)[:, :root]
        fit = (mutations[:, :root] * np.log(lengths.clip(1e-300)) - MUTATION * lengths).sum(1)
        prior = np.sort(proposed[:, LEAVES:]) @ np.arange(LEAVES - 1, 0, -1) / N_HAPLOID
        return np.where((lengths > 0).all(1), fit - prior, -np.inf)

    def move(node: int) -> None:
        below = children[:, node - LEAVES]
        lows, high = times[rows, below], times[rows[:, 0], parents[:, node]]
        pair = np.column_stack([times[:, node], rng.uniform(lows.max(1), high)])
        lengths = np.stack([high[:, None] - pair, pair - lows[:, :1], pair - lows[:, 1:]])
        counts = np.vstack([mutations[:, node], mutations[rows, below].T])[..., None]
        fit = (counts * np.log(lengths.clip(1e-300))).sum(0) - MUTATION * pair
        others = np.delete(times[:, LEAVES:], node - LEAVES, 1)
        logs = fit - (np.minimum(others[:, None], pair[..., None]).sum(2) + pair) / N_HAPLOID
        accepted = np.log(rng.random(len(times))) < logs[:, 1] - logs[:, 0]
        times[accepted, node] = pair[accepted, 1]

    def stretch(fixed: int) -> None:
        """Scales every time below a node's or, for the leaves' number, all of them."""
        limit = times[:, fixed, None] if fixed > LEAVES else np.inf
        factor, moved = np.exp(0.1 * rng.standard_normal((len(times), 1))), times < limit
        proposed = np.where(moved, times * factor, times)
        gain = log_density(proposed) - log_density(times)
        gain += moved[:, LEAVES:].sum(1) * np.log(factor[:, 0])
        accepted = ((proposed < limit) == moved).all(1) & (np.log(rng.random(len(times))) < gain)
        times[accepted] = proposed[accepted]

    kept = []
    for sweep in range(1, BURN_IN + THINNING * draws // CHAINS + 1):
        for node in range(LEAVES, root):
            move(node)
        for fixed in [LEAVES, *rng.integers(LEAVES + 1, root + 1, 6), root]:
            stretch(fixed)
        proposed = times.copy()
        proposed[:, root] += rng.normal(0, 1000, len(times))
        accepted = np.log(rng.random(len(times))) < log_density(proposed) - log_density(times)
        times[accepted] = proposed[accepted]
        if sweep > BURN_IN and (sweep - BURN_IN) % THINNING == 0:
            kept.append(times.reshape(-1, CHAINS, root + 1).copy())
    return np.concatenate(kept, axis=1)


def fits(times: Floats, kinds: Floats, folder: Path, replicate: int) -> list[list[float]]:
    """For each number of trees: the estimate and profile interval, then the corrected ones."""
    inner, kind, rows = times[replicate, :, LEAVES:], kinds[replicate, LEAVES:], []
    trees = [
        "".join(",".join(map(str, sorted(tree[of]))) + "\n" for of in (kind > 0, kind == 0))
        for tree in inner
    ]
    for count in TREES:
        (folder / "times").write_text("".join(trees[:count]))
        fit = infer(folder, ["--times", str(folder / "times")], pop_freq=FREQUENCY)
        names = ["estimate", "profile_lower", "profile_upper", "corrected", "lower", "upper"]
        rows.append([fit.column("estimates", name)[0] for name in names])
    return rows


def run(folder: Path) -> list[Check]:
    count, seed = 200, 800_000
    trees = repeat(count, true_tree, seed)
    times = sample_times(trees[:, 0], trees[:, 1].astype(np.int64), TREES[-1], seed)
    results = repeat(count, partial(fits, times, trees[:, 2]), 0).swapaxes(0, 1)
    checks, (axes,) = [], panels(1)
    for number, result in zip(TREES, results, strict=True):
        kinds = [("plain", result[:, :3]), ("corrected", result[:, 3:])][: 1 + (number > 1)]
        for name, estimates in kinds:
            bias, label = estimates[:, 0].mean() - S, f"{number} trees, {name}"
            limits = (1, 0.9) if name == "corrected" and number >= 10 else ()
            checks += [
                Check(f"{label}: bias", bias),
                Check(f"{label}: standard deviation", estimates[:, 0].std()),
                Check(f"{label}: intervals that cover", coverage(estimates, S), *limits),
            ]
    plain, corrected = (abs(results[:, :, column].mean(1) - S) for column in (0, 3))
    errors = [np.sqrt(np.mean((results[-1, :, column] - S) ** 2)) for column in (0, 3)]
    axes.loglog(TREES, plain, "o-", TREES, corrected, "s-")
    axes.legend(["plain", "corrected"])
    axes.set(xlabel="Trees", ylabel="Size of the bias: right if it falls")
    plt.savefig(folder / "bias.png", dpi=150)
    return [
        *checks,
        Check("bias at 200 trees, over that at 1", plain[-1] / plain[0], 1),
        Check("corrected bias at 200 trees, over the plain one", corrected[-1] / plain[-1], 1),
        Check("corrected error at 200 trees, over the plain one", errors[1] / errors[0], 1),
    ]
