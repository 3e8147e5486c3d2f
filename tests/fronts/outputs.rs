//! What a command may replace, and what it leaves behind.

use std::os::unix::fs::FileTypeExt;

use crate::support::{Scratch, succeed};

const SCAN: &str =
    "scan --vcf @panel.vcf.gz --ages @ages.tsv --generation-time 28 --region 1:1-300000";
const COAL: &str = "pop\n0 100\n0 0 0.0001 0.0001\n";

#[test]
fn no_command_replaces_an_input() {
    let scratch = Scratch::new();
    for (input, words) in [
        ("F", format!("{SCAN} --coal F --out F")),
        ("G.partial", format!("{SCAN} --coal G.partial --out G --restart")),
        ("H.previous", format!("{SCAN} --coal H.previous --out H")),
        ("P_test.tsv", "infer --times @times.txt --tCutoff 50 --coal P_test.tsv --out P".into()),
        ("S_truth.tsv", "simulate --coal S_truth.tsv --popFreq 0.5 --tCutoff 9 --out S".into()),
    ] {
        scratch.write(input, COAL);
        scratch.fails(&words, &["--out", "an input"]);
        assert_eq!(scratch.read(input), COAL);
    }
}

#[test]
fn only_regular_files_are_replaced_and_links_are_followed() {
    let scratch = Scratch::new();
    for name in ["pipe", "P_inference.txt"] {
        succeed(std::process::Command::new("mkfifo").arg(scratch.path(name)));
    }
    scratch.fails(&format!("{SCAN} --N 10000 --out pipe"), &["not a regular file"]);
    scratch.fails("infer --times @times.txt --N 20000 --out P", &["not a regular file"]);
    assert!(scratch.path("pipe").metadata().unwrap().file_type().is_fifo());

    std::os::unix::fs::symlink(scratch.write("real", "earlier"), scratch.path("link")).unwrap();
    scratch.run(&format!("{SCAN} --N 10000 --out link"));
    assert!(scratch.path("link").is_symlink() && scratch.read("real").starts_with("chrom"));
}

#[test]
fn a_prefix_holds_one_run() {
    let scratch = Scratch::new();
    scratch.run("simulate --N 500 --popFreq 0.5 --tCutoff 50 --leaves 9 --genotypes 9 --out P");
    scratch.run("simulate --N 500 --popFreq 0.5 --tCutoff 50 --leaves 9 --out P");
    assert_eq!(scratch.files(), ["P_times.txt", "P_trajectory.tsv", "P_truth.tsv"]);

    let (scratch, infer) =
        (Scratch::new(), "infer --times P_times.txt --N 20000 --tCutoff 50 --out P");
    std::fs::copy(crate::support::example("times.txt"), scratch.path("P_times.txt")).unwrap();
    scratch.run(&format!("{infer} --CI 0.9 --paths 1"));
    scratch.run(&format!("{infer} --noAlleleTraj"));
    assert_eq!(
        scratch.files(),
        ["P_estimates.tsv", "P_inference.txt", "P_test.tsv", "P_times.txt"]
    );

    let (scratch, series) = (Scratch::new(), "series --counts counts --N 500 --out P");
    scratch.write("counts", "generation count total\n0 5 50\n10 9 50\n20 20 50\n");
    scratch.run(&format!("{series} --mcmc 100"));
    assert!(scratch.path("P_draws.tsv").exists());
    scratch.run(series);
    assert!(!scratch.path("P_draws.tsv").exists());
}
