use crate::support::{Scratch, assert_close, numbers, rows, succeed};

const EVIDENCE: &str =
    "infer --times @times.txt --ancientSamps @genotypes.txt --ancientHaps @haplotypes.txt";

#[test]
fn writes_the_files_of_clues2() {
    let scratch = Scratch::new();
    let model = "--N 20000 --popFreq 0.75 --tCutoff 400 --timeBins 150 --sMax 0.08 --h 0.5";
    scratch.run(&format!(
        "{EVIDENCE} {model} --CI 0.6 0.999 --df 200 --integration_points 20 --out P"
    ));
    assert_eq!(
        scratch.files(),
        [
            "P_CI.txt",
            "P_age.tsv",
            "P_estimates.tsv",
            "P_freqs.txt",
            "P_inference.txt",
            "P_post.txt",
            "P_test.tsv",
            "P_trajectory.tsv"
        ]
    );

    let inference = scratch.read("P_inference.txt");
    let header = "logLR -log10(p-value) Epoch1_start Epoch1_end SelectionMLE1 Epoch2_start Epoch2_end SelectionMLE2\n";
    assert!(inference.starts_with(&header.replace(' ', "\t")));
    let fit = numbers(&rows(&inference)[0].join(","));
    assert_eq!([fit[2], fit[3], fit[5], fit[6]], [0.0, 150.0, 150.0, 400.0]);
    assert_close("p with 2 df", fit[1], fit[0] / 10f64.ln(), 1e-3);

    let intervals = scratch.read("P_CI.txt");
    assert!(intervals.starts_with("Epoch\t60%_lower\t60%_upper\t99.9%_lower\t99.9%_upper\n1\t"));
    for (row, s) in rows(&intervals).iter().zip([fit[4], fit[7]]) {
        let ends = numbers(&row.join(","));
        assert!([ends[3], ends[1], s, ends[2], ends[4]].is_sorted());
        assert!((ends[3]..ends[4]).contains(&0.02), "the simulated s");
    }

    let frequencies = numbers(&scratch.read("P_freqs.txt").trim().replace('\n', ","));
    let posterior: Vec<_> = scratch.read("P_post.txt").lines().map(numbers).collect();
    assert_eq!((frequencies.len(), posterior.len(), posterior[0].len()), (200, 200, 399));
    assert_close(
        "frequency",
        frequencies[50],
        (std::f64::consts::PI * 50.0 / 398.0).sin().powi(2),
        1e-12,
    );
    assert_close("total", posterior.iter().map(|row| row[398]).sum(), 1.0, 1e-5);
    let mean: f64 = posterior.iter().zip(&frequencies).map(|(row, x)| row[0] * x).sum();
    assert_close("a generation ago", mean, 0.75 - 0.75 * 0.25 * fit[4] / 2.0, 5e-4);
}

#[test]
fn spellings_threads_and_instructions_give_one_answer() {
    let scratch = Scratch::new();
    let theirs = scratch.run(&format!(
        "{EVIDENCE} --N 20000 --popFreq 0.75 --tCutoff 400.0 --h -0.2 --noAlleleTraj --out P"
    ));
    assert_eq!(scratch.files(), ["P_estimates.tsv", "P_inference.txt", "P_test.tsv"]);
    let ours = "infer --times @times.txt --ancient-samps @genotypes.txt --ancient-haps @haplotypes.txt \
                --n-diploid 1e4 --pop-freq=0.75 --t-cutoff 400 --dominance -0.2 --no-allele-traj --threads 1";
    assert_eq!(scratch.run(ours), theirs);
    let portable = succeed(scratch.command(ours).env("CLUES_SIMD", "portable"));
    assert_eq!(portable, theirs.replace(clues::simd(), "portable"));
    assert!(portable.contains("portable"));
}

#[test]
fn bad_flags_are_named() {
    let scratch = Scratch::new();
    scratch.write("diploids.txt", "10 0 -1 -2\n");
    for (flags, phrases) in [
        ("--popFreq 98", &["--popFreq", "between 0 and 1", "0.98"][..]),
        ("--pop-freq 1", &["--pop-freq", "50/50"]),
        ("--popFreq 7/5", &["--popFreq", "k <= n"]),
        ("--popFreq nan", &["--popFreq"]),
        ("--popFreq 0.1", &["--popFreq", "opposite alleles"]),
        ("--N 0", &["--N", "positive"]),
        ("--N 1e30", &["--N", "1e10"]),
        ("--coal x.coal", &["--coal", "cannot be used with"]),
        ("--tCutoff -4", &["--tCutoff"]),
        ("--tCutoff 1e12", &["--tCutoff", "at most"]),
        ("--tCutoff 5", &["look like years"]),
        ("--tCutoff 400 --timeBins 400", &["--timeBins", "cutoff"]),
        ("--timeBins 200 100", &["--timeBins", "increase"]),
        ("--timeBins 100 100", &["--timeBins", "two"]),
        ("--sMax 0", &["--sMax"]),
        ("--sMax 2", &["--sMax", "0.9"]),
        ("--sMax 0.5 --h 4", &["--sMax", "dominance"]),
        ("--h inf", &["--h"]),
        ("--CI 95", &["--CI", "0.95"]),
        ("--df 1", &["--df"]),
        ("--integration_points 0", &["--integration_points"]),
        ("--generation-time 0", &["--generation-time"]),
        ("--times nowhere.txt", &["nowhere.txt"]),
        ("--ancientHaps diploids.txt", &["diploids.txt, line 1", "diploid"]),
        ("--out nowhere/P", &["nowhere/P_inference.txt", "folder"]),
    ] {
        scratch.fails(&format!("{EVIDENCE} --N 20000 --out P {flags}"), phrases);
    }
    scratch.fails("infer --N 100", &["no evidence"]);
    scratch.fails(EVIDENCE, &["--n-haploid"]);
}

#[test]
fn a_failed_run_leaves_earlier_results_alone() {
    let scratch = Scratch::new();
    scratch.write("P_inference.txt", "earlier");
    std::fs::create_dir(scratch.path("P_post.txt")).unwrap();
    scratch.fails("infer --times @times.txt --N 20000 --tCutoff 50 --out P", &["P_post.txt"]);
    assert_eq!(scratch.read("P_inference.txt"), "earlier");
}

#[test]
fn an_allele_that_does_not_vary_has_no_test() {
    let scratch = Scratch::new();
    scratch.write("absent.txt", "10 1 0\n20 1 0\n30 1 0.01\n");
    assert!(scratch.run("infer --ancientHaps absent.txt --N 1000 --out P").contains("monomorphic"));
    assert_eq!(rows(&scratch.read("P_inference.txt"))[0], ["0.0000", "NA", "0", "30", "NA"]);
}

#[test]
fn simulated_files_answer_every_question() {
    let scratch = Scratch::new();
    let model = "--N 5000 --popFreq 0.8 --tCutoff 200";
    let printed = scratch.run(&format!("simulate {model} --s 0.08 --onset 80 --leaves 30 --genotypes 200 --haplotypes 50 --depth 3 --age-sd 4 --out S"));
    let data = printed.split("clues infer").last().unwrap();
    let summary = scratch.run(&format!(
        "infer {data} {model} --onset fit --compare 80 --paths 2 --noAlleleTraj --out P"
    ));
    assert!(summary.contains("breaks at 80 (log_lr"), "{summary}");
    let estimates = scratch.read("P_estimates.tsv");
    for (row, truth) in rows(&estimates).iter().zip([0.08, 80.0]) {
        assert!(
            row[5].parse::<f64>().unwrap() < truth && truth < row[6].parse().unwrap(),
            "{row:?}"
        );
    }
    assert_eq!(rows(&scratch.read("P_paths.tsv"))[0], ["0", "0.8", "0.8", "0.8"]);
    assert_eq!(rows(&scratch.read("P_models.tsv")).len(), 4);

    scratch.run("simulate --N 500 --s 0.2 --start 0.1 --times 0 10 20 --pool-haploid 80 --out C");
    let summary = scratch.run("series --counts C_counts.txt --meta C_meta.txt --N 500 --out F");
    assert!(summary.contains("1:100000: s = 0."), "{summary}");
    scratch.fails("simulate --N 500 --tCutoff 10 --out X", &["--pop-freq", "start"]);
    scratch.fails("simulate --N 500 --times 0 9 --leaves 5 --out X", &["--leaves", "one locus"]);
    scratch.fails(
        &format!("infer {data} {model} --surface --out X"),
        &["--surface", "two parameters"],
    );
    scratch.write("both", "age generation age_sd genotype\n280 10 50 1\n");
    scratch.fails("infer --ancientSamps both --N 500", &["generation_sd"]);
}
