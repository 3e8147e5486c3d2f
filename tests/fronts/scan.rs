use std::time::Duration;

use crate::support::{Scratch, assert_close, column, rows};

const PANEL: &str = "--vcf @panel.vcf.gz --ages @ages.tsv --generation-time 28 --N 10000";

#[test]
fn a_scan_finds_the_sweeps_as_infer_does() {
    let scratch = Scratch::new();
    let mut table = scratch.scan(&format!("{PANEL} --curve-points 3"));
    assert!(
        scratch
            .read("scan.tsv")
            .starts_with("chrom\tpos\tid\tallele\ts\tse\tlog_lr\tp_value\tstatus\t")
    );
    let number = |row: &std::collections::HashMap<String, String>, name: &str| {
        row[name].parse::<f64>().unwrap_or(1.0)
    };
    table.sort_by(|a, b| number(a, "p_value").total_cmp(&number(b, "p_value")));
    assert!(table[..2].iter().all(|row| row["id"].starts_with("sweep")) && table.len() == 200);
    let tests = table.iter().filter(|row| row["p_value"] != "NA").count() as f64;
    assert_close(
        "adjusted",
        number(&table[1], "p_adjusted") / number(&table[1], "p_value"),
        tests / 2.0,
        1e-3,
    );
    assert!(number(&table[2], "p_adjusted") > 0.05);
    assert_eq!(table[0]["log_lr_at_0"].parse::<f64>().unwrap().round(), 0.0);

    scratch.run(&format!("infer {PANEL} --position {} --noAlleleTraj --out P", table[0]["id"]));
    let inference = scratch.read("P_inference.txt");
    assert_close("s", number(&table[0], "s"), rows(&inference)[0][4].parse().unwrap(), 1e-8);
}

#[test]
fn shards_and_threads_give_the_whole_table() {
    let scratch = Scratch::new();
    scratch.run(&format!("scan {PANEL} --threads 1 --out whole"));
    for (i, region) in ["chr1:4,000,001-", "1:1-4000000", "2", "2:99000000-"].iter().enumerate() {
        scratch.run(&format!("scan {PANEL} --threads 3 --region {region} --out shard{i}"));
    }
    scratch.run("merge shard0 shard1 shard2 shard3 --out merged");
    assert_eq!(scratch.read("merged"), scratch.read("whole"));
    scratch.fails(
        &format!("scan {PANEL} --region 3 --out again"),
        &["--region", "no such chromosome"],
    );
    scratch.fails("merge shard0 whole --out again", &["overlap"]);
    scratch.fails(&format!("scan {PANEL} --region 2:9-1 --out again"), &["--region"]);
}

#[test]
fn an_interrupted_scan_resumes() {
    let scratch = Scratch::new();
    let scan = format!("scan {PANEL} --curve-points 21 --out table");
    scratch.write("table", "an earlier run's");
    let mut child = scratch.command(&format!("{scan} --threads 1")).spawn().unwrap();
    let partial = || std::fs::read_to_string(scratch.path("table.partial")).unwrap_or_default();
    while partial().lines().count() < 50 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(scratch.files(), ["table.partial", "table.previous"]);
    assert!(partial().starts_with("#clues unfinished scan, format 2\n"));

    // As if the power had failed within a row.
    let kept: Vec<_> = partial().lines().take(3 + 40).map(String::from).collect();
    scratch.write("table.partial", kept.join("\n") + "\n1\t41000");
    scratch.fails(&format!("{scan} --sMax 0.05"), &["--restart", "other settings"]);
    scratch.fails("merge table.partial --out merged", &["unfinished"]);
    assert!(scratch.run(&format!("{scan} --threads 2")).contains("resuming after 40"));
    let resumed = scratch.read("table");
    assert!(!scratch.run(&scan).contains("resuming"));
    assert_eq!((scratch.read("table"), scratch.files()), (resumed, vec!["table".to_owned()]));
}

#[test]
fn settings_are_checked_before_any_site() {
    let scratch = Scratch::new();
    scratch.fails(&format!("scan {PANEL} --timeBins 500 --out t"), &["--timeBins"]);
    scratch.fails(
        &format!("scan {PANEL} --generation-time 1 --tCutoff 200 --out t"),
        &["look like years"],
    );
    scratch.fails(&format!("scan {PANEL} --burn-in 2 --out t"), &["--burn-in", "trees"]);
    scratch.fails("scan --vcf @panel.vcf.gz --N 100 --out t", &["--ages"]);
    std::fs::copy(crate::support::example("ages.tsv"), scratch.path("ages")).unwrap();
    scratch.fails(&format!("scan {PANEL} --ages ages --out ages"), &["--out", "an input"]);
}

#[test]
fn modern_samples_are_the_present_count_and_names_stay_text() {
    let scratch = Scratch::new();
    scratch.write("g.vcf", "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT m n a b\n1 5 =1+1 G A . . . GT 1/1 0/1 0/0 0/1\n");
    scratch.write("ages", "m 0\nn 0\na 90\nb 20\n");
    let table = scratch.scan("--vcf g.vcf --ages ages --N 1000 --timeBins 30");
    assert_eq!(column(&table, "id"), "'=1+1");
    scratch.write("ancient", "90 1 0 0\n20 0 1 0\n");
    scratch.run(
        "infer --ancientSamps ancient --popFreq 3/4 --N 1000 --timeBins 30 --noAlleleTraj --out P",
    );
    let inference = scratch.read("P_inference.txt");
    assert_close(
        "log_lr",
        table[0]["log_lr"].parse().unwrap(),
        rows(&inference)[0][0].parse().unwrap(),
        1e-4,
    );
    assert_close(
        "s2",
        table[0]["s2"].parse().unwrap(),
        rows(&inference)[0][7].parse().unwrap(),
        1e-5,
    );
}

#[test]
fn a_second_scan_on_one_table_is_refused_at_once() {
    let scratch = Scratch::new();
    let scan = format!("scan {PANEL} --curve-points 201 --threads 1 --out table");
    let mut first = scratch.command(&scan).stdout(std::process::Stdio::null()).spawn().unwrap();
    while std::fs::read(scratch.path("table.partial")).unwrap_or_default().is_empty() {
        std::thread::sleep(Duration::from_millis(1));
    }
    scratch.fails(&scan, &["--out", "another scan"]);
    scratch.fails(&format!("{scan} --restart"), &["--out", "another scan"]);
    assert!(first.wait().unwrap().success());
    assert_eq!(rows(&scratch.read("table")).len(), 200);
}

#[test]
fn merge_refuses_other_models_and_overlaps_and_reports_gaps() {
    let scratch = Scratch::new();
    let shard =
        |name: &str, flags: &str| scratch.run(&format!("scan {PANEL} {flags} --out {name}"));
    shard("start", "--region 1:1-1000000");
    shard("end", "--region 1:9000001-10000000");
    for other in [
        "--N 5000",
        "--sMax 0.05",
        "--tCutoff 100",
        "--generation-time 25",
        "--pseudo-haploid none",
    ] {
        shard("other", &format!("--region 2:1-500000 {other}"));
        scratch.fails("merge start other --out merged", &["different models"]);
    }
    let respelt = scratch.read("start").replace("\n1\t", "\nchr1\t");
    scratch.write("respelt", respelt);
    scratch.fails("merge start respelt --out merged", &["overlap"]);

    let report = scratch.run("merge end start --out merged");
    assert!(report.contains("Gap") && report.contains("1: 1100000 to 9000000"), "{report}");
    shard("middle", "--region 1:1000001-9000000");
    assert!(!scratch.run("merge start end middle --out all").contains("Gap"));
    shard("whole", "--region 1");
    assert_eq!(scratch.read("all"), scratch.read("whole"));
}
