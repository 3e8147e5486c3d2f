//! Real data and reference values, which are kept outside the project.

use clues::formats::{self, SampleOptions};
use clues::{Averaging, Evidence, Locus, Model, Runtime, Sizes};

use crate::support::{Scratch, assert_close, numbers, rows, shared};

fn table(name: &str) -> Option<String> {
    Some(std::fs::read_to_string(shared()?.join("reference").join(name)).unwrap())
}

/// The locus that these flags of `clues infer` describe.
fn locus(flags: &str) -> Locus {
    let data = shared().unwrap().join("data");
    let (mut model, mut evidence) =
        (Model::new(Sizes::constant(1.0).unwrap()), Evidence::default());
    for (flag, value) in flags.split("--").filter_map(|flag| flag.trim().split_once(' ')) {
        match flag {
            "times" => evidence.trees = formats::read_times(&data.join(value)).unwrap(),
            "ancientSamps" | "ancientHaps" => evidence.samples.extend(
                formats::read_samples(&data.join(value), SampleOptions::default()).unwrap(),
            ),
            "N" => model.sizes = Sizes::constant(value.parse().unwrap()).unwrap(),
            "coal" => model.sizes = formats::read_coal(&data.join(value), None).unwrap(),
            "popFreq" => model.frequency = value.parse().unwrap(),
            "tCutoff" => model.cutoff = value.parse().ok(),
            "timeBins" => model.breaks = numbers(&value.replace(' ', ",")),
            "h" => model.dominance = value.parse().unwrap(),
            "sMax" => model.s_max = value.parse().unwrap(),
            _ => panic!("unknown flag {flag}"),
        }
    }
    Locus::new(model, evidence, &Runtime::default()).unwrap()
}

#[test]
fn fits() {
    let Some(table) = table("locus.tsv") else { return };
    assert!(rows(&table).len() >= 14);
    for row in rows(&table) {
        let (case, flags) = (row[0], row[1]);
        let [log_lr, s, se, interval, effective_trees] = [2, 3, 4, 5, 6].map(|i| numbers(row[i]));
        let out = Scratch::new();
        let mut command = out.command(&format!("infer {flags} --CI 0.95 --noAlleleTraj --out"));
        crate::support::succeed(
            command.arg(out.path("P")).current_dir(shared().unwrap().join("data")),
        );
        let (inference, intervals) = (out.read("P_inference.txt"), out.read("P_CI.txt"));
        let written = |table: &str| numbers(&rows(table)[0].join(","));
        let fit = locus(flags).fit().unwrap();

        assert_close(case, written(&inference)[0], log_lr[0], 0.05 + 0.003 * log_lr[0]);
        for (i, epoch) in fit.epochs.iter().enumerate() {
            assert_close(case, written(&inference)[4 + 3 * i], s[i], 0.05 * se[i]);
            assert_close(case, epoch.se.unwrap(), se[i], 0.05 * se[i]);
        }
        for (&found, expected) in written(&intervals)[1..].iter().zip(interval) {
            assert_close(case, found, expected, 0.05 * se[0]);
        }
        for expected in effective_trees {
            assert_close(case, fit.diagnostics.effective_trees.unwrap(), expected, 0.05 * expected);
        }
    }
}

#[test]
fn trajectories() {
    let Some((cases, table)) = table("locus.tsv").zip(table("trajectory.tsv")) else { return };
    assert!(rows(&table).len() >= 56);
    for points in rows(&table).chunk_by(|a, b| a[0] == b[0]) {
        let case = points[0][0];
        let flags = rows(&cases).into_iter().find(|row| row[0] == case).unwrap()[1];
        let posterior = locus(flags).trajectory(Averaging::Fixed(&numbers(points[0][1]))).unwrap();
        let (mean, band) = (posterior.mean(), posterior.band(0.95).unwrap());
        for point in points {
            let (g, expected): (usize, _) =
                (point[2].parse().unwrap(), numbers(&point[3..].join(",")));
            assert_close(case, mean[g], expected[0], 0.002);
            assert_close(case, band[g].lower, expected[1], 0.006);
            assert_close(case, band[g].upper, expected[2], 0.006);
        }
    }
}

#[test]
fn awkward_inputs() {
    let Some(scratch) = Scratch::with_shared_data() else { return };
    let with = |file: &str, flags: &str| {
        format!("infer --ancientSamps data/awkward/{file}.txt --tCutoff 350 {flags}")
    };
    let usual = "--N 20000 --popFreq 0.5";
    let clean = scratch.run(&with("clean", usual));
    for file in ["tabs", "scaled_to_max_1", "sums_off_by_rounding"] {
        assert_eq!(scratch.run(&with(file, usual)), clean);
    }
    assert_eq!(
        scratch.run(&with("clean", "--coal data/awkward/unusable_rates.coal --popFreq 0.5")),
        clean
    );
    assert!(scratch.run(&with("one_row", usual)).contains("cannot pin s down"));
    assert!(scratch.run(&with("clean", "--N 20000")).contains("log_lr"));
    scratch.fails(
        &with("ages_in_years", usual),
        &["no ancient sample is within the cutoff", "look like years"],
    );
    let two_groups = with("clean", "--coal data/relate/two_populations.coal.gz");
    scratch.fails(&two_groups, &["--coal-group", "group1", "group2"]);
    assert!(scratch.run(&format!("{two_groups} --coal-group group2")).contains("log_lr"));
}
