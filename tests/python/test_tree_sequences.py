import json
from pathlib import Path

import msprime
import numpy as np
import pytest
import tskit


def simulate(seed, model="hudson", mutation_model=None, rate=2e-7):
    samples = [msprime.SampleSet(8), msprime.SampleSet(2, time=40.5)]
    ts = msprime.sim_ancestry(
        samples,
        population_size=200,
        sequence_length=50_000,
        recombination_rate=1e-7,
        model=model,
        random_seed=seed,
    )
    return msprime.sim_mutations(ts, rate, model=mutation_model, random_seed=seed)


def expected_times(ts, site):
    """The four lines of a times file, from tskit's own tree."""
    tree, (mutation,) = ts.at(site.position), site.mutations
    below = set(tree.nodes(mutation.node))
    join = tree.parent(mutation.node)
    while tree.num_samples(join) == tree.num_samples(mutation.node):
        join = tree.parent(join)
    lines = [[], [], [tree.time(join)], []]
    for node in tree.nodes():
        lineages = tree.num_children(node) + tree.is_sample(node) - (node == join)
        lines[2 + (node not in below)] += [tree.time(node)] * (lineages - 1)
        if tree.is_sample(node) and tree.time(node) > 0:
            lines[node not in below].append(tree.time(node))
    return [sorted(line) for line in lines]


def read_times():
    lines = Path("P_times.txt").read_text().replace(";", ",").splitlines()
    return [[float(time) for time in line.split(",") if time] for line in lines]


def single_origins(ts):
    return [site for site in ts.sites() if len(site.mutations) == 1]


@pytest.mark.parametrize("model", ["hudson", "dtwf", msprime.BetaCoalescent(alpha=1.9)])
def test_times_are_tskits(run, model):
    ts = simulate(1, model, rate=1e-6)
    ts.dump("a.trees")
    assert len(single_origins(ts)) > 20
    for site in single_origins(ts)[::3]:
        run(f"clues convert --tree_path a.trees --position {site.position} --output P")
        assert read_times() == expected_times(ts, site)


def assert_simplified(run, ts, leaves, flags=""):
    """Asserts that a.trees gives the trees of only these leaves."""
    subset = ts.simplify(leaves)
    sites = [
        s for s in single_origins(subset) if subset.at(s.position).parent(s.mutations[0].node) >= 0
    ]
    assert len(sites) > 10
    for site in sites:
        run(f"clues convert --trees a.trees {flags} --position {site.position} --out P")
        assert read_times() == expected_times(subset, site)


def test_a_subset_is_the_simplified_tree(run):
    ts = simulate(2)
    ts.dump("a.trees")
    assert_simplified(run, ts, range(6, 20), "--leaves 6-19")


def test_every_site_gets_a_row(scan):
    ts = msprime.sim_mutations(
        simulate(3).keep_intervals([[0, 40]]), 1e-3, random_seed=1, keep=False
    )
    ts.dump("a.trees")
    rows = scan("--trees a.trees --N 400 --tCutoff 100")
    assert {"multiallelic", "not_mapping"} <= {row["status"] for row in rows}
    for row, variant in zip(rows, ts.variants(), strict=True):
        assert float(row["pos"]) == variant.site.position
        if row["s"] != "NA":
            carriers = np.array(variant.alleles)[variant.genotypes] == row["allele"]
            assert float(row["sample_frequency"]) == pytest.approx(carriers.mean())


def test_trees_and_their_own_vcf_count_each_sample_once(scan):
    ts = simulate(4)
    ts.dump("a.trees")
    Path("a.vcf").write_text(ts.as_vcf())
    Path("ages").write_text("".join(f"tsk_{i} {40.5 * (i >= 8)}\n" for i in range(10)))
    alone = scan("--trees a.trees --N 400 --tCutoff 200")
    both = scan("--trees a.trees --vcf a.vcf --ages ages --N 400 --tCutoff 200")
    assert [row["log_lr"] for row in both] == [row["log_lr"] for row in alone]
    assert {row["samples"] for row in both} == {"0"}


def test_names_and_units(run):
    ts = simulate(5)
    site, tables = single_origins(ts)[0], ts.dump_tables()
    tables.individuals.packset_metadata([json.dumps({"name": f"N{i}"}).encode() for i in range(10)])
    tables.time_units = "years"
    tables.dump("a.trees")
    infer = f"clues infer --trees a.trees --position {site.position} --N 400"
    assert "--generation-time" in run(infer, fails=True)
    assert "log_lr" in run(f"{infer} --generation-time 2 --leaves", *[f"N{i}" for i in range(10)])
    tables.time_units = tskit.TIME_UNITS_UNCALIBRATED
    tables.dump("a.trees")
    assert "uncalibrated" in run(infer, fails=True)
    Path("a.trees").write_bytes(Path("a.trees").read_bytes()[:-9])
    assert "cut short" in run(infer, fails=True)


def write_singer(index, scale, flipped):
    """A sample of a posterior, as SINGER's raw text and as its .trees. Returns its times."""
    ts = msprime.sim_ancestry(5, population_size=100, sequence_length=1000, random_seed=1)
    tree, tables = ts.first(), ts.dump_tables()
    node = next(node for node in tree.nodes() if tree.num_samples(node) == 3)
    tables.nodes.time *= scale
    tables.time_units = "unknown"
    mutations = [(tree.root, 1), (node, 0)] if flipped else [(node, 1)]
    tables.sites.add_row(700, "0")
    for lower, state in mutations:
        tables.mutations.add_row(0, lower, str(state))
    for folder in ["trees", "raw"]:
        Path(folder).mkdir(exist_ok=True)
    tables.dump(f"trees/run_{index}.trees")
    edges = [(e.left, e.right, e.parent, e.child) for e in ts.edges()] + [(0, 1000, -1, tree.root)]
    np.savetxt(f"raw/run_nodes_{index}.txt", tables.nodes.time)
    np.savetxt(f"raw/run_branches_{index}.txt", edges)
    np.savetxt(f"raw/run_muts_{index}.txt", [(700, u, tree.parent(u), s) for u, s in mutations])
    tables.mutations.clear()
    tables.mutations.add_row(0, node, "1")
    ts = tables.tree_sequence()
    return expected_times(ts, ts.site(0))[2:]


@pytest.mark.parametrize("path", ["trees", "raw", "raw/run"])
@pytest.mark.parametrize("flipped", [False, True])
def test_singers_samples(run, path, flipped):
    samples = [write_singer(i, 1 + i / 10, flipped != (i == 11)) for i in range(12)]
    convert = f"clues convert --tree_path {path} --position 5700 --burn-in 3 --output P"
    message = run(convert, fails=True)
    assert "nearest: 700" in message and "--offset" in message
    printed = run(f"{convert} --offset 5000")
    assert read_times() == [line for sample in samples[3:11] for line in sample]
    assert "Left out 1 " in printed and ("is flipped" in printed) == flipped


def test_undated_trees_are_refused(run):
    ts = simulate(6)
    infer = f"clues infer --trees a.trees --position {single_origins(ts)[0].position} --N 400"

    def dump(height, units, program=None):
        tables = ts.dump_tables()
        tables.nodes.time *= height / ts.max_root_time
        tables.mutations.time = np.full(ts.num_mutations, tskit.UNKNOWN_TIME)
        tables.time_units = units
        tables.provenances.add_row(json.dumps({"software": {"name": program}}))
        tables.dump("a.trees")

    for undated in [(0.99, "unknown"), (8, "unknown"), (1, "generations"), (900, "", "tsinfer")]:
        dump(*undated)
        assert "not generations" in run(infer, fails=True)
    dump(900, "unknown")
    assert "log_lr" in run(infer)


def test_chromosomes_are_no_posterior(run):
    Path("genome").mkdir()
    for seed in [1, 2]:
        simulate(seed).dump(f"genome/chr{seed}.trees")
    message = run("clues scan --trees genome --N 400 --out scan.tsv", fails=True)
    assert "chr1.trees and chr2.trees" in message and "one posterior" in message


@pytest.mark.parametrize("missing", [0, 7])
def test_an_isolated_sample_is_left_out(run, missing):
    ts = simulate(2)
    tables = ts.dump_tables()
    tables.edges.keep_rows(tables.edges.child != missing)
    tables.dump("a.trees")
    assert_simplified(run, ts, [leaf for leaf in ts.samples() if leaf != missing])


def test_tskits_numbers_name_nobody_in_another_file(scan):
    ts = simulate(4)
    ts.simplify(range(16), filter_sites=False).dump("a.trees")
    # The two ancient individuals are tsk_0 and tsk_1 here, as two modern ones are in the trees.
    Path("a.vcf").write_text(ts.as_vcf(individuals=[8, 9], individual_names=["tsk_0", "tsk_1"]))
    Path("ages").write_text("tsk_0 40.5\ntsk_1 40.5\n")
    rows = scan("--trees a.trees --vcf a.vcf --ages ages --N 400 --tCutoff 200")
    assert {row["samples"] for row in rows if row["trees"] == "1"} == {"2"}


def test_provenance_decides_whether_trees_are_dated(run):
    ancestry = msprime.sim_ancestry(
        10, population_size=200, sequence_length=50_000, recombination_rate=2e-6, random_seed=6
    )
    ts = msprime.sim_mutations(ancestry, 1e-5, random_seed=6)
    site = next(own for own in single_origins(ts) if own.position > 25_000)
    infer = f"clues infer --trees a.trees --position {site.position} --N 400 --cutoff 200"
    ts.dump("a.trees")
    assert "Times:   fixed" in run(infer)
    assert "Times:   integrated" in run(f"{infer} --branch-lengths integrated --precision 0.5")

    tables = ts.dump_tables()
    tables.provenances.add_row(json.dumps({"software": {"name": "tsdate"}}))
    tables.dump("a.trees")
    rate = run(f"{infer} --precision 0.5").split("mutation rate ")[1].split(")")[0]
    assert float(rate) == pytest.approx(1e-5, rel=0.1)
