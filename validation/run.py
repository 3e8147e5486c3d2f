"""Runs the statistical studies: all of them, or those that are named."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import demography
import linked_sweeps
import neutral_panel
import scan_scaling
from study import ROOT, Check, Skipped

STUDIES: dict[str, Callable[[Path], list[Check]]] = {
    "neutral_panel": neutral_panel.run,
    "scan_scaling": scan_scaling.run,
    "one_population": demography.run_one,
    "two_populations": demography.run_two,
    "three_populations": demography.run_three,
    "series_scaling": demography.run_scaling,
    "drosophila": demography.run_drosophila,
    "linked_sweeps": linked_sweeps.run,
    "neutral_genomes": linked_sweeps.run_neutral_genomes,
    "sweeplink": linked_sweeps.run_sweeplink,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", metavar="|".join(STUDIES))
    failures = 0
    for name in parser.parse_args().studies or STUDIES:
        folder = ROOT / "target/validation" / name
        folder.mkdir(parents=True, exist_ok=True)
        print(f"{name}, in {folder}", flush=True)
        try:
            checks = STUDIES[name](folder)
        except Skipped as reason:
            print(f"  skipped: {reason}")
            continue
        for check in checks:
            verdict = "ok  " if check.passes() else "FAIL"
            print(f"  {verdict} {check.name}: {check.value:.4g} ({check.least} to {check.most})")
            failures += not check.passes()
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
