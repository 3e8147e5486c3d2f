"""The shell's tables, as pandas reads them."""

import math
from pathlib import Path

import pandas as pd
import pytest


def read(path):
    return pd.read_csv(path, sep="\t")


@pytest.fixture
def panel(run, example):
    inputs = ["--vcf", example / "panel.vcf.gz", "--ages", example / "ages.tsv"]
    run("clues scan --N 10000 --generation-time 28 --out scan.tsv", *inputs)
    return read("scan.tsv")


def test_a_scan_loads_as_it_is(panel):
    lines = Path("scan.tsv").read_text().splitlines()
    assert panel.shape == (200, lines[0].count("\t") + 1) and len(lines) == 201
    numbers = {"pos", "s", "se", "lower", "upper", "log_lr", "p_value", "p_adjusted", "mc_error"}
    assert numbers <= set(panel.select_dtypes("number"))
    assert panel.model.nunique() == 1 and "n_haploid=10000" in panel.model[0]
    assert set(panel.nsmallest(2, "p_value").id) == {"sweep40", "sweep170"}


def test_peaks_are_the_sweeps_and_take_their_neighbours(run, panel):
    printed = run("clues peaks scan.tsv --out P")
    peaks = read("P_peaks.tsv")
    assert set(peaks.id[:2]) == {"sweep40", "sweep170"} and f"{len(peaks)} peak(s)" in printed
    assert peaks.sites.sum() == (panel.p_adjusted <= 0.05).sum()
    # The median of chi-squared with one degree of freedom is 0.4549.
    assert float(printed.split()[1]) == pytest.approx(2 * panel.log_lr.median() / 0.4549, abs=2e-3)

    run("clues peaks scan.tsv --threshold 1 --distance 1e7 --out P")
    peaks = read("P_peaks.tsv").sort_values("chrom")
    assert peaks[["id", "start", "end", "sites"]].values.tolist() == [
        [lead, 100_000, 10_000_000, 100] for lead in ("sweep40", "sweep170")
    ]


def test_a_correction_divides_the_statistics(run, panel):
    run("clues peaks scan.tsv --inflation 2 --out P")
    # For one degree of freedom, p = erfc(sqrt(statistic / 2)).
    expected = [math.erfc(math.sqrt(log_lr / 2)) for log_lr in panel.log_lr]
    assert list(read("P_corrected.tsv").p_corrected) == pytest.approx(expected, rel=1e-4, abs=0)

    run("clues peaks scan.tsv --out P")
    assert not Path("P_corrected.tsv").exists()
    panel[35:45].to_csv("region.tsv", sep="\t", index=False, na_rep="NA")
    assert "whole genome" in run("clues peaks region.tsv --correct", fails=True)


def test_times_in_years_are_those_in_generations(run, example):
    infer = ["--times", example / "times.txt", "--N", "20000", "--frequency", "0.75"]
    run("clues infer --cutoff 400 --breaks 100 --onset 300 --out G", *infer)
    years = "clues infer --cutoff 10ky --breaks 2500y --out Y"
    printed = run(f"{years} --generation-time 25 --onset", "7500 years", *infer)
    assert "2,500" in printed and "years" in printed
    for table in ("estimates", "test", "trajectory"):
        assert read(f"Y_{table}.tsv").equals(read(f"G_{table}.tsv"))
    assert "give the generation time" in run(years, *infer, fails=True)


def test_the_age_is_where_the_trajectory_reaches_zero(run):
    run("clues simulate --N 1000 --s 0.1 --frequency 0.7 --cutoff 400 --leaves 50 --out S")
    infer = "clues infer --times S_times.txt --N 1000 --frequency 0.7 --generation-time 25 --out P"
    run(f"{infer} --cutoff 400")
    age, trajectory = read("P_age.tsv").set_index("unit"), read("P_trajectory.tsv")
    generations, ends = age.loc["generations"], ["median", "lower", "upper"]
    for end in ends:
        assert generations[end] == trajectory.generation[trajectory[end] == 0].min()
    assert list(age.loc["years", ends]) == list(25 * generations[ends])
    truth = read("S_trajectory.tsv")
    assert generations.lower <= truth.generation[truth.frequency == 0].min() <= generations.upper

    run(f"{infer} --cutoff 20")
    age = read("P_age.tsv")
    assert age["median"].isna().all() and (age.p_older > 0.99).all()
