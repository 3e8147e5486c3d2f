"""What every study shares: running the program, and reporting against thresholds."""

import csv
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = os.environ.get("CLUES_PROGRAM", str(ROOT / "target/release/clues"))


@dataclass
class Check:
    """A measured figure, and the range in which it must lie. With none, it is only reported."""

    name: str
    value: float
    most: float | None = None
    least: float = 0.0

    def passes(self) -> bool:
        return self.most is None or self.least <= self.value <= self.most

    def __str__(self) -> str:
        figure = f"{self.name}: {self.value:.4g}"
        if self.most is None:
            return f"     {figure}"
        return (
            f"{'ok  ' if self.passes() else 'FAIL'} {figure} ({self.least:.4g} to {self.most:.4g})"
        )


class Skipped(Exception):
    """The study lacks something that is kept outside the project."""


def shared(path: str) -> Path:
    if "CLUES_SHARED" not in os.environ:
        raise Skipped("CLUES_SHARED is not set")
    return Path(os.environ["CLUES_SHARED"]) / path


def clues(*arguments: object) -> tuple[float, float]:
    """Runs the program, and returns its CPU seconds and its peak memory in megabytes."""
    # A child's peak memory starts from its parent's, so GNU time stands in between.
    command = ["time", "--format=%U %S %M", PROGRAM, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(result.stderr)
    user, system, kilobytes = map(float, result.stderr.split()[-3:])
    return user + system, kilobytes / 1024


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))
