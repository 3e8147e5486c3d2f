"""The shell, C and R give the same tables for the same jobs."""

import json
import os
import re
import shutil
from pathlib import Path

import inputs
import pandas as pd
from c_front import run_job
from conftest import ROOT
from jobs import JOBS

# The options that a front cannot have. C and R take `threads` as an argument, not as an option.
NOT_IN_JOBS = {"help", "threads"}
NOT_IN_R = {
    "out": "R gives tables, and writes no files",
    "restart": "so it has nothing to resume",
    "points": "R's trajectory always averages over as many values of s as it needs",
}
POSITIONAL = {"merge": "shards", "peaks": "scan"}


def listed(value):
    return value if isinstance(value, list) else [value]


def words(value):
    """A list of numbers is one word."""
    texts = list(map(str, listed(value)))
    return texts if isinstance(listed(value)[0], str) else [",".join(texts)]


def shell_words(command, options):
    for name, value in options.items():
        if name != POSITIONAL.get(command):
            yield "--" + name.replace("_", "-")
        if value is not True:
            yield from words(value)


def c_settings(options):
    return [(name, word) for name, value in options.items() for word in words(value)]


def r_call(prefix, command, options):
    def literal(value):
        return "TRUE" if value is True else f"c({', '.join(map(json.dumps, listed(value)))})"

    given = [
        f"{name} = {literal(value)}" for name, value in options.items() if name not in NOT_IN_R
    ]
    return f'run("{prefix}", "{command}", list({", ".join(given)}))\n'


def unused_options(run, command):
    """Those in the command's help of which no job has any spelling."""
    used = {name.replace("_", "-") for job in JOBS[command] for name in job} | NOT_IN_JOBS | {"out"}
    entries = re.split(r"\n +(?:-\w, )?(?=--)", run(f"clues {command} --help"))[1:]
    assert len(entries) >= 3
    spellings = [
        re.findall(r"--([\w-]+)", " ".join([entry.split()[0], *re.findall(r"\[alias.*", entry)]))
        for entry in entries
    ]
    return [names[0] for names in spellings if not used.intersection(names)]


def read(path):
    return pd.read_csv(path, sep="\t", na_values=".")


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def through_shell_and_c(run, command, options):
    """Asserts that they print and write the same, and returns the tables."""
    out, outcomes = dict(out="out/P_scan.tsv" if command in ("scan", "merge") else "out/P"), []
    for front in (
        lambda: run_job(command, c_settings(options | out)),
        lambda: run("clues", command, *shell_words(command, options | out)),
    ):
        shutil.rmtree("out", ignore_errors=True)
        Path("out").mkdir()
        outcomes.append((front(), files("out")))
    assert outcomes[0] == outcomes[1]

    paths = {path.stem[2:]: path for path in Path("out").glob("*.tsv")}
    tables = {name: read(path) for name, path in paths.items()}
    if command not in ("merge", "convert"):
        # Without `out`, C hands over the tables, and also a simulation's data.
        data = ["trees", "samples", "counts"] * (command == "simulate")
        unwritten = {key: options[key] for key in options.keys() - {"restart", "level"}}
        run_job(command, c_settings(unwritten), {name: f"c_{name}" for name in [*paths, *data]})
        assert all(Path(f"c_{name}").read_bytes() == paths[name].read_bytes() for name in paths)
        tables |= {name: table for name in data if len(table := read(f"c_{name}"))}
    return tables | clues2_tables(command, options)


def clues2_tables(command, options):
    """The files in CLUES2's formats that have no table of their own."""
    tables = {}
    if "level" in options:
        tables["CI"] = read("out/P_CI.txt").drop(columns="Epoch")
    if "bins" in options:
        tables["post"] = pd.read_csv("out/P_post.txt", header=None).rename(
            columns=lambda g: str(g + 1)
        )
    if command == "convert":
        times = re.findall(r"[^,;\s]+", Path("out/P_times.txt").read_text())
        tables["times"] = pd.DataFrame({"time": map(float, times)})
    return tables


def difference(path, table):
    """How R's table differs. It may add columns, and keeps more than the shell's 7 digits."""
    # CLUES2's formats have 8 decimals, or single precision.
    tolerance = dict(rtol=1e-6, atol=1e-8 if "_CI" in path or "_post" in path else 0)
    try:
        found = read(path)[table.columns]
        pd.testing.assert_frame_equal(found, table, check_dtype=False, **tolerance)
    except (AssertionError, KeyError, FileNotFoundError) as error:
        return f"{path}: {error}"


def write_inputs(run, example):
    shutil.copytree(example, ".", dirs_exist_ok=True)
    inputs.write_genotypes()
    inputs.write_trees()
    inputs.write_counts()
    Path("one.coal").write_text("only\n0 15\n0 0 0.002 0.004\n")
    rates = "0 0 0.01 0.01\n0 1 0 0\n1 0 0 0\n1 1 0.002 0.004\n"
    Path("sizes.coal").write_text(f"first second\n0 15\n{rates}")
    scan = "clues scan --vcf panel.vcf.gz --ages ages.tsv --N 10000 --generation-time 28"
    for region in "12":
        run(f"{scan} --region {region} --out {region}.tsv")
    run(f"{scan} --out whole.tsv")


def test_every_option_gives_the_same_tables_in_every_front(run, example, monkeypatch):
    commands = re.findall(r"^  (\w+)  ", run("clues --help"), re.MULTILINE)
    assert set(commands) - {"help"} == set(JOBS)
    assert {command: unused_options(run, command) for command in JOBS} == {key: [] for key in JOBS}

    write_inputs(run, example)
    script, expected = f'source("{Path(__file__).with_name("fronts.R")}")\n', {}
    for command, jobs in JOBS.items():
        for number, job in enumerate(jobs):
            options = {name: value for name, value in job.items() if value is not None}
            tables, prefix = through_shell_and_c(run, command, options), f"{command}{number}"
            assert any(map(len, tables.values())), prefix
            script += r_call(prefix, command, options)
            if "points" in options:
                del tables["trajectory"], tables["age"]
            if command == "scan" and "coal" in options:
                # R is given the sizes, so it records those and not their file.
                tables["scan"] = tables["scan"].drop(columns=["model", "source"])
            expected |= {f"{prefix}_{name}.tsv": table for name, table in tables.items()}

    Path("jobs.R").write_text(script)
    monkeypatch.setenv("R_LIBS", str(ROOT / "target/r-library"), prepend=os.pathsep)
    run("Rscript jobs.R")
    differences = [difference(path, table) for path, table in expected.items()]
    assert not any(differences), "\n".join(filter(None, differences))
