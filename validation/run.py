"""Runs the statistical studies: all of them, or those that are named."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import calibration
import changing_selection
import dated_trees
import demography
import design
import inferred_trees
import linked_sweeps
import neutral_panel
import sampled_trees
import scan_scaling
import simulator
from study import ROOT, Check, Skipped

STUDIES: dict[str, Callable[[Path], list[Check]]] = {
    "simulator": simulator.run,
    "false_positives": calibration.run_false_positives,
    "simulated_test": calibration.run_simulated_test,
    "coverage": calibration.bias_and_coverage([0.005, 0.01, 0.03], 1000),
    "quick_coverage": calibration.bias_and_coverage([0.02], 300),
    "power": design.run_power,
    "ancient_samples": design.run_ancient_samples,
    "changing_selection": changing_selection.run,
    "sampled_trees": sampled_trees.run,
    "dated_trees": dated_trees.run_true_model,
    "dated_relate": dated_trees.run_relate,
    "dated_500_leaves": dated_trees.other_trees(inferred_trees.relate, 500),
    "dated_tsdate": dated_trees.other_trees(inferred_trees.tsdate, 100),
    "dated_scans": dated_trees.run_scans,
    "dated_speed": dated_trees.run_speed,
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
            print(f"  {check}")
            failures += not check.passes()
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
