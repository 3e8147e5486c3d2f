"""Tests of the program against the real tools that write its inputs and run its shards."""

import csv
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("CLUES_PROGRAM", ROOT / "target/release/clues"))


@pytest.fixture
def example():
    return ROOT / "r-package/inst/extdata"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command in a temporary folder, and returns what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}")

    def run(words, *more, fails=False):
        result = subprocess.run([*words.split(), *more], capture_output=True, text=True)
        assert result.returncode == int(fails), result.stderr
        return result.stderr if fails else result.stdout

    return run


@pytest.fixture
def scan(run):
    def scan(flags):
        run(f"clues scan {flags} --out scan.tsv")
        return list(csv.DictReader(Path("scan.tsv").read_text().splitlines(), delimiter="\t"))

    return scan
