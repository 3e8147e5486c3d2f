//! Inputs and options that could give a confident, wrong answer.

use crate::support::{Scratch, assert_close, numbers, rows};

/// Counts of 40 haplotypes every 10 generations, at these frequencies from the youngest back.
fn counts(frequency: impl Fn(f64) -> f64) -> String {
    let row = |i: u8| {
        let age = 1.0 + 10.0 * f64::from(i);
        format!("{age} {} 40\n", (40.0 * frequency(age)).round())
    };
    format!("age derived total\n{}", (0..20).map(row).collect::<String>())
}

fn log_lr(scratch: &Scratch, flags: &str) -> f64 {
    scratch.run(&format!("infer --N 20000 {flags} --noAlleleTraj --out P"));
    rows(&scratch.read("P_inference.txt"))[0][0].parse().unwrap()
}

#[test]
fn summaries_say_how_the_allele_went() {
    let scratch = Scratch::new();
    scratch.write("rising", counts(|age| 1.0 / (1.0 + (0.015 * (age - 100.0)).exp())));
    let summary = scratch.run("infer --ancientHaps rising --N 20000 --popFreq 0.82");
    assert!(summary.contains("rose from 20% (191 generations ago) to 82% (today)"), "{summary}");
    scratch.write("falling", "generation count total\n5 40 50\n15 30 50\n25 10 50\n");
    let summary = scratch.run("series --counts falling --N 500 --out S");
    assert!(summary.contains("fell from 80% (generation 5) to 20% (generation 25)"), "{summary}");
}

#[test]
fn the_other_alleles_frequency_is_refused() {
    let scratch = Scratch::new();
    scratch.write("steady", counts(|_| 0.85));
    for flags in ["--popFreq 0.13", "--popFreq 13/100", "--popFreq 0.13 --timeBins 100"] {
        scratch.fails(
            &format!("infer --ancientHaps steady --N 20000 {flags}"),
            &["--popFreq", "youngest samples"],
        );
    }
    assert!(log_lr(&scratch, "--ancientHaps steady --popFreq 0.87") < 1.0);
}

#[test]
fn a_trajectory_that_turns_is_a_poor_fit_to_one_epoch() {
    let scratch = Scratch::new();
    scratch.write("turning", counts(|age| 1.0 / (1.0 + (0.03 * (age - 100.0).abs() - 1.5).exp())));
    let infer = "infer --ancientHaps turning --N 20000";
    assert!(scratch.run(infer).contains("Status:  poor_fit"));
    assert!(scratch.run(&format!("{infer} --timeBins 100")).contains("Status:  ok"));
}

#[test]
fn years_past_a_cutoff_are_refused_until_their_unit_is_given() {
    let scratch = Scratch::new();
    let row = |i: usize| format!("{} {}\n", 280 * i, ["1 0", "0 1"][i % 2]);
    scratch.write("years", (1..=30).map(row).collect::<String>());
    let infer = "infer --ancientHaps years --N 20000 --tCutoff";
    scratch.fails(&format!("{infer} 600"), &["--generation-time", "look like years"]);
    assert!(scratch.run(&format!("{infer} 600 --generation-time 1")).contains("2 used"));
    assert!(scratch.run(&format!("{infer} 3000")).contains("10 used"));
}

#[test]
fn likelihoods_are_read_in_their_own_base() {
    let scratch = Scratch::new();
    let table = |header: &str, spell: &dyn Fn(f64) -> f64| {
        let row = |i: usize| {
            let plain = [[0.1, 0.3, 0.6], [0.7, 0.29, 0.01]][usize::from(i > 10)].map(spell);
            format!("{} {} {} {}\n", 10 * i, plain[0], plain[1], plain[2])
        };
        scratch.write("samples", header.to_owned() + &(1..=20).map(row).collect::<String>());
        "--ancientSamps samples --popFreq 0.8"
    };
    let expected = log_lr(&scratch, table("", &|x| x));
    for (header, spell) in [
        ("", &f64::ln as &dyn Fn(f64) -> f64),
        ("", &f64::log10),
        ("age gl0 gl1 gl2\n", &f64::log10),
        ("age log10_0 log10_1 log10_2\n", &|x| x.log10() - 1.0),
        ("age PL0 PL1 PL2\n", &|x| -10.0 * x.log10()),
    ] {
        assert_close(header, log_lr(&scratch, table(header, spell)), expected, 1e-3);
    }
    let flags = table("age gl0 gl1 gl2\n", &|x| x.log10() - 1.0);
    scratch.fails(&format!("infer --N 20000 {flags}"), &["log10", "base"]);
}

#[test]
fn samples_do_not_count_twice() {
    let twice = "--ancientHaps @haplotypes.txt --samples @../extdata/haplotypes.txt";
    Scratch::new().fails(&format!("infer --N 20000 {twice}"), &["haplotypes.txt is given twice"]);
}

#[test]
fn samples_with_no_reads_are_no_data() {
    let scratch = Scratch::new();
    scratch.write("none", "80 0 0 0\n278 0.000000 0.000000 0.000000\n");
    let summary = scratch.run("infer --ancientSamps none --N 200 --popFreq 0.005");
    assert!(summary.contains("Status:  no_data"), "{summary}");
    scratch.write("some", "9 0.2 0.8 0\n80 0 0 0\n90 1 0 0\n");
    scratch.write("same", "9 0.2 0.8 0\n90 1 0 0\n");
    assert_eq!(log_lr(&scratch, "--ancientSamps some"), log_lr(&scratch, "--ancientSamps same"));
}

#[test]
fn a_bound_that_was_not_given_widens() {
    let scratch = Scratch::new();
    scratch.write("late", counts(|age| 1.0 / (1.0 + (0.12 * age.min(30.0) - 2.4).exp())));
    let fit = |flags: &str| {
        log_lr(&scratch, &format!("--ancientHaps late --popFreq 0.92 --timeBins 30 {flags}"));
        let estimates = scratch.read("P_estimates.tsv");
        let rows = rows(&estimates);
        [rows[0][3], rows[1][8]].map(|cell| cell.parse::<f64>().unwrap())
    };
    let ([s, older_p], [wide, _], [held, held_p]) = (fit(""), fit("--sMax 0.8"), fit("--sMax 0.1"));
    assert_close("s", s, wide, 1e-3);
    assert!(s > 0.2 && older_p > 0.3 && held == 0.1 && held_p < 0.01, "{s} {older_p} {held_p}");

    scratch.write("fast", "generation count total\n0 20 400\n5 70 400\n10 170 400\n15 290 400\n");
    let series = |flags: &str| {
        scratch.run(&format!("series --counts fast --N 10000 {flags} --out S"));
        rows(&scratch.read("S_loci.tsv"))[0][2].parse::<f64>().unwrap()
    };
    assert_eq!(
        (series("") > 0.6, series(""), series("--s-max 0.5")),
        (true, series("--s-max 0.9"), 0.5)
    );
}

#[test]
fn with_sampled_trees_the_first_interval_has_their_error() {
    let scratch = Scratch::new();
    let tree = |seed: usize| {
        scratch.run(&format!("simulate --N 5000 --s 0.01 --popFreq 0.5 --tCutoff 300 --leaves 40 --seed {seed} --out T"));
        scratch.read("T_times.txt")
    };
    scratch.write("trees", (1..=8).map(tree).collect::<String>());
    log_lr(&scratch, "--times trees --popFreq 0.5 --tCutoff 300 --CI 0.95 0.5");
    let (intervals, estimates) = (scratch.read("P_CI.txt"), scratch.read("P_estimates.tsv"));
    assert!(intervals.contains("50%_upper\t95%_profile_lower"));
    let ends = numbers(&rows(&intervals)[0][1..].join(","));
    assert!(
        ends[0] < ends[4] && ends[5] < ends[1] && ends[2] < ends[6] && ends[7] < ends[3],
        "{ends:?}"
    );
    let row = numbers(&rows(&estimates)[0][5..].join(","));
    for (column, end) in [(0, 0), (1, 1), (8, 4), (9, 5)] {
        assert_close("end", row[column], ends[end], 1e-7);
    }
}

#[test]
fn an_option_that_would_do_nothing_is_refused() {
    let scratch = Scratch::new();
    scratch.write("counts", "generation count total\n0 5 50\n10 9 50\n20 20 50\n");
    for flags in [
        "--groups A",
        "--ancestral AA",
        "--error-rate 0.1",
        "--pseudo-haploid all",
        "--id-column x",
        "--region 1",
        "--migration 0.01",
        "--chains 2",
        "--kappa 1e-4 --unlinked",
        "--shared-size",
    ] {
        let flag = flags.split(' ').next().unwrap();
        scratch.fails(&format!("series --counts counts --N 500 {flags} --out S"), &[flag]);
    }
}
