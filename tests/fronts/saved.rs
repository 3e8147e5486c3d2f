//! Files that 0.1.0 wrote.

use crate::support::{Scratch, rows};

const SCAN: &str = "scan --vcf @panel.vcf.gz --ages @ages.tsv --N 10000 --generation-time 28";

fn with_saved_files() -> Scratch {
    let scratch = Scratch::new();
    for file in
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/saved/0.1.0")).unwrap()
    {
        let file = file.unwrap();
        scratch.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    scratch
}

#[test]
fn tables_merge_as_they_did() {
    let scratch = with_saved_files();
    scratch.run("merge first.tsv second.tsv --out again.tsv");
    assert_eq!(scratch.read("again.tsv"), scratch.read("merged.tsv"));
}

#[test]
fn they_do_not_merge_with_todays() {
    let scratch = with_saved_files();
    scratch.run(&format!("{SCAN} --region 2:6600000-7500000 --out new.tsv"));
    scratch.fails("merge first.tsv new.tsv --out mixed.tsv", &["columns"]);
}

#[test]
fn a_table_gives_its_peaks() {
    let scratch = with_saved_files();
    scratch.run("peaks merged.tsv --inflation 1.2 --out P");
    let peaks = scratch.read("P_peaks.tsv");
    let mut leads: Vec<&str> = rows(&peaks).iter().map(|row| row[2]).collect();
    leads.sort_unstable();
    assert_eq!(leads, ["sweep170", "sweep40"]);
    assert_eq!(rows(&scratch.read("P_corrected.tsv")).len(), 20);
}

#[test]
fn a_resume_file_is_neither_continued_nor_changed() {
    let scratch = with_saved_files();
    let saved = scratch.read("scan.tsv.partial");
    scratch.fails(&format!("{SCAN} --out scan.tsv"), &["earlier release", "--restart"]);
    scratch.fails("peaks scan.tsv.partial", &["unfinished"]);
    scratch.fails("merge scan.tsv.partial --out all.tsv", &["unfinished"]);
    assert_eq!(scratch.read("scan.tsv.partial"), saved);

    let (table, is_whole) = clues::scan::read_table(&scratch.path("scan.tsv.partial")).unwrap();
    assert_eq!((table.rows(), is_whole), (saved.matches('\n').count() - 3, false));
}
