"""Small files of every kind that the program reads, written into the working folder."""

from pathlib import Path

import msprime
import numpy as np

HEADER = """##fileformat=VCFv4.2
##contig=<ID=unused>
##contig=<ID=chr2>
##FILTER=<ID=low,Description="Low, IDX=9">
##INFO=<ID=DP,Number=1,Type=Integer,Description="">
##INFO=<ID=AA,Number=1,Type=String,Description="">
##FORMAT=<ID=GT,Number=1,Type=String,Description="">
##FORMAT=<ID=DP,Number=1,Type=Integer,Description="">
##FORMAT=<ID=GL,Number=G,Type=Float,Description="">
##FORMAT=<ID=PL,Number=G,Type=Integer,Description="">
##FORMAT=<ID=AD,Number=R,Type=Integer,Description="">
##FORMAT=<ID=GP,Number=G,Type=Float,Description="">
##FORMAT=<ID=AP,Number=1,Type=String,Description="">
#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT"""


def write_vcf(samples=30):
    """Every field, with mixed ploidy, missing values, and integers of each width."""
    rng = np.random.default_rng(1)

    def cell(site):
        ploidy = rng.integers(1, 3)
        values = [
            "|".join(rng.choice(["0", "1", "."], ploidy)),
            "7",
            ",".join(f"{-x:.2f}" for x in 3 * rng.random(ploidy + 1)),
            ",".join(map(str, rng.integers(0, [40, 300, 40_000][site % 3], ploidy + 1))),
            ",".join(map(str, rng.integers(0, 4, 2))),
            ",".join(f"{x:.3f}" for x in rng.dirichlet([1] * (ploidy + 1))),
            "|".join(rng.choice(["1", "22"], ploidy)),
        ]
        return ":".join([values[0]] + [v if rng.random() > 0.2 else "." for v in values[1:]])

    *meta, columns = HEADER.splitlines()
    lines = [columns.split() + [f"S{i}" for i in range(samples)]]
    for site in range(12):
        fixed = f"chr2 {site + 1} {'rs' * (site + 1)} G A . low DP=500;AA={'GA'[site % 2]}"
        lines.append(
            [*fixed.split(), "GT:DP:GL:PL:AD:GP:AP"] + [cell(site) for _ in range(samples)]
        )
    Path("a.vcf").write_text("\n".join(meta + ["\t".join(line) for line in lines]) + "\n")
    Path("ages").write_text("".join(f"S{i} {i + 1}\n" for i in range(samples)))


def write_genotypes(samples=30):
    """That VCF, a packed EIGENSTRAT file with stale hashes, and ages under unusual names."""
    write_vcf(samples)
    rows = [f"S{i}\t{40 * i}\t{i % 3 * 20}\t{'abc'[i % 3]}\n" for i in range(samples)]
    Path("people").write_text("who\twhen\tgive_or_take\tculture\n" + "".join(rows))
    Path("e.ind").write_text("".join(f"S{i} U P\n" for i in range(samples)))
    Path("e.snp").write_text("".join(f"rs{i} 2 0 {i} A C\n" for i in range(1, 5)))
    packed = np.random.default_rng(1).bytes(4 * 48)
    Path("e.geno").write_bytes(f"GENO {samples} 4 1 1".encode().ljust(48, b"\0") + packed)


def write_trees():
    """A site at 10: in Relate's two formats, in samples of a posterior, and dated in years."""
    newick = "1\t1\t30\t{0}\t((0:5{0},1:5{0}):9{0},(2:7{0},3:7{0}):7{0});\n"
    header = "#chrom\tchromStart\tchromEnd\tMCMC_sample\ttree\n"
    Path("a.newick").write_text(header + "".join(map(newick.format, range(3))))
    Path("carriers").write_text("1\n1\n0\n0\n")
    branches = zip([4, 4, 5, 5, 6, 6, -1], [50, 50, 70, 70, 90, 70, 0], strict=True)
    tree = "".join(f"{parent}:({length} 1 0 0) " for parent, length in branches)
    Path("a.anc").write_text(f"NUM_HAPLOTYPES 4\nNUM_TREES 1\n0: {tree}\n")
    Path("b.mut").write_text("snp;pos\n0;10;1;rs1;0;4;0;0;50;140;A/C;\n")
    Path("b.dist").write_text("#pos dist\n10 90000\n")
    Path("names").write_text("w\nx\ny\nz\n")
    Path("alleles").write_text("chrom pos ancestral\n7 10 A\n")

    ts = msprime.sim_ancestry(10, population_size=200, sequence_length=30, random_seed=1)
    tree, tables = ts.first(), ts.dump_tables()
    node = next(node for node in tree.nodes() if 5 <= tree.num_samples(node) <= 15)
    tables.mutations.add_row(tables.sites.add_row(4, "0"), node, "1")
    Path("posterior").mkdir()
    for sample in range(4):
        tables.nodes.time *= 1.2
        tables.dump(f"posterior/run_{sample}.trees")
    tables.time_units = "years"
    tables.dump("years.trees")


def write_counts(loci=24):
    """Two populations in SweepLink's tables, and the first of them in diplo-locus's."""
    rng, times = np.random.default_rng(1), [0, 3, 6, 9]
    x, columns = rng.uniform(0.2, 0.8, (loci, 1)).repeat(2, axis=1), []
    for generation in range(10):
        columns += [rng.binomial(30, x)] * (generation in times)
        x = rng.binomial(40, x) / 40
    counts = np.hstack(columns)
    meta = [(f"{name}{time}", time, name) for time in times for name in ("hot", "cold")]
    np.savetxt("meta", meta, "%s")
    table = np.column_stack([1000 * np.arange(1, loci + 1), counts])
    header = " ".join(["-", "-", *(sample[0] for sample in meta)])
    np.savetxt("counts", table, "1 %d" + 8 * " %d/30", header=header, comments="")
    np.savetxt("diplo", table[:, [0, 1, 3, 5, 7]], "L%d" + 4 * " %d 30")
