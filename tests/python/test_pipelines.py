from pathlib import Path

import numpy as np
import pytest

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


@pytest.mark.parametrize(
    "flags",
    ["--ancestral AA", "--ancestry 22", *[f"--field {f}" for f in ["PL", "AD", "GP", "GT"]]],
)
def test_bcftools_encodings_give_one_table(run, scan, flags):
    write_vcf()
    expected = scan(f"--vcf a.vcf --ages ages --N 500 {flags}")
    assert sum(row["s"] != "NA" for row in expected) >= 10
    for kind in "zbu":
        run(f"bcftools view -O{kind} -o converted a.vcf")
        assert scan(f"--vcf converted --ages ages --N 500 {flags}") == expected


@pytest.mark.parametrize("kind", "zb")
def test_a_file_cut_between_blocks_is_refused(run, kind):
    write_vcf()
    run(f"bcftools view -O{kind} -o whole a.vcf")
    Path("cut").write_bytes(Path("whole").read_bytes()[:-28])
    assert "cut short" in run("clues scan --vcf cut --ages ages --N 500 --out t", fails=True)


def test_the_snakemake_workflow_gives_the_whole_table(run, example):
    vcf, ages = example / "panel.vcf.gz", example / "ages.tsv"
    config = [f"vcf={vcf}", f"ages={ages}", "regions=1:1-5000000,1:5000001-,2"]
    workflow = example.parents[2] / "examples/Snakefile"
    run("snakemake --cores 2 --snakefile", workflow, "--config", *config)
    run("clues scan --N 10000 --generation-time 28 --out whole --vcf", vcf, "--ages", ages)
    assert Path("scan.tsv").read_text() == Path("whole").read_text()
    assert len(list(Path("shards").iterdir())) == 3
