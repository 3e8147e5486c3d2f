from pathlib import Path

import pytest
from inputs import write_vcf


@pytest.mark.parametrize(
    "flags",
    ["--ancestral AA", "--ancestry 22", *[f"--field {f}" for f in ["PL", "AD", "GP", "GT"]]],
)
def test_bcftools_encodings_give_one_table(run, scan, flags):
    write_vcf()
    expected = scan(f"--vcf a.vcf --ages ages --N 500 {flags}")
    assert sum(row["s"] != "NA" for row in expected) >= 10
    for kind in "zbu":
        # Under one name, which the table records.
        run(f"bcftools view -O{kind} -o converted a.vcf")
        Path("converted").replace("a.vcf")
        assert scan(f"--vcf a.vcf --ages ages --N 500 {flags}") == expected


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
