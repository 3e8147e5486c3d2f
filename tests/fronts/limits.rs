//! Input that is too large, damaged or awkward, and output that cannot be written.

use std::process::{Command, Stdio};

use crate::support::{Scratch, gzip, rows};

fn capped(scratch: &Scratch, kilobytes: usize, words: &str) -> std::process::Output {
    let (program, mut capped) = (scratch.command(words), Command::new("sh"));
    capped.args(["-c", &format!("ulimit -v {kilobytes}; ulimit -t 10; exec \"$0\" \"$@\"")]);
    capped.arg(program.get_program()).args(program.get_args()).current_dir(scratch.path(""));
    capped.output().unwrap()
}

#[test]
fn a_wide_panel_scans_in_little_memory_and_a_lack_of_it_is_no_conflict() {
    let (scratch, people) = (Scratch::new(), 0..50_000);
    let each = |cell: &dyn Fn(usize) -> String| people.clone().map(cell).collect::<String>();
    scratch.write("ages", format!("id\tage\n{}", each(&|i| format!("p{i}\t{}\n", 1 + i % 20))));
    let calls = each(&|i| ["\t0/0", "\t0/1", "\t1/1"][i % 7 % 3].into());
    let records: String =
        (1..=60).map(|i| format!("1\t{i}\t.\tA\tC\t.\t.\t.\tGT{calls}\n")).collect();
    let names = each(&|i| format!("\tp{i}"));
    scratch.write(
        "a.vcf",
        format!("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT{names}\n{records}"),
    );
    let scan = "scan --vcf a.vcf --ages ages --out scan.tsv";
    let output = capped(&scratch, 110_000, &format!("{scan} --N 1000 --threads 2"));
    assert!(
        output.status.success(),
        "{}: {}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    assert_eq!(rows(&scratch.read("scan.tsv")).len(), 60);

    let output = capped(&scratch, 110_000, &format!("{scan} --N 1e10 --threads 1"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("memory"));
    assert_eq!((output.status.code(), scratch.path("scan.tsv.partial").exists()), (Some(1), false));
}

/// Asserts a clean refusal with 500 MB of address space and ten seconds.
#[track_caller]
fn refused_under_caps(scratch: &Scratch, words: &str, phrase: &str) {
    let output = capped(scratch, 500_000, &format!("{words} --threads 1"));
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && message.contains(phrase),
        "{words}: {}: {message}",
        output.status
    );
}

#[test]
fn too_much_is_refused_and_never_aborts() {
    let scratch = Scratch::new();
    let bomb = |line: &str| gzip(&line.repeat(1_000_000 / line.len())).repeat(600);
    scratch.write("rows.gz", &bomb("1 0 1\n")[..]);
    scratch.write("fewer_rows.gz", gzip(&"1 0 1\n".repeat(1_000_000)).repeat(4));
    scratch.write("line.vcf.gz", bomb("A"));
    scratch.write("counts", "age derived total\n5 1 9999999\n");
    scratch.write("a.timeb", [1, 1_000_000, 10, 0, 0, i32::MAX].map(i32::to_ne_bytes).concat());
    scratch.write("a.bcf", b"BCF\x02\x02\xff\xff\xff\xff#");
    scratch.write("a.anc", "NUM_HAPLOTYPES 99999999999\nNUM_TREES 1\n0: -1:(0 0 0 0)\n");
    scratch.write("a.mut", "");
    let times = "infer --times @times.txt --popFreq 0.75";
    for (words, phrase) in [
        (format!("{times} --N 1e11"), "--N"),
        (format!("{times} --N 1000 --tCutoff 1e9"), "--tCutoff"),
        (format!("{times} --N 1000 --df 900000 --out P"), "--df"),
        (format!("{times} --N 1000 --df 200000 --out P"), "memory"),
        (format!("{times} --N 1000 --paths 45000 --out P"), "memory"),
        (format!("{times} --N 1000 --simulations 99999999"), "--simulations"),
        ("infer --N 100 --ancientHaps rows.gz".into(), "memory"),
        ("infer --N 100 --ancientHaps fewer_rows.gz".into(), "memory"),
        ("infer --N 100 --ancientHaps counts".into(), "memory"),
        ("infer --N 100 --vcf line.vcf.gz --ages @ages.tsv".into(), "too long"),
        ("infer --N 100 --trees a.timeb".into(), "a.timeb"),
        ("infer --N 100 --vcf a.bcf --ages @ages.tsv".into(), "cut short"),
        ("infer --N 100 --trees a.anc".into(), "99999999999 haplotypes"),
        ("simulate --N 100 --popFreq 0.5 --tCutoff 9 --leaves 9000000 --out S".into(), "memory"),
        ("simulate --N 100 --times 0 9 --loci 40000000 --out S".into(), "memory"),
    ] {
        refused_under_caps(&scratch, &words, phrase);
    }
}

#[test]
fn a_full_disk_and_a_closed_pipe_are_errors() {
    let scratch = Scratch::new();
    let words = "infer --times @times.txt --N 20000 --popFreq 0.75";
    let full = std::fs::File::create("/dev/full").unwrap();
    let output = scratch.command(words).stdout(full).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("standard output: No space"));

    let mut child =
        scratch.command(words).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!((output.status.code(), child.wait().unwrap().code()), (Some(1), Some(1)));

    // Files may not grow past one block, so the trajectory's cannot be written.
    let program = scratch.command(&format!("{words} --out P"));
    let mut capped = Command::new("sh");
    capped.args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" \"$@\""]).arg(program.get_program());
    let output = capped.args(program.get_args()).current_dir(scratch.path("")).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("too large"));
    assert_eq!((output.status.code(), scratch.files()), (Some(1), vec![]));
}

const HEADER: &str = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t=A%s\tB\n";

#[test]
fn awkward_names_stay_text() {
    let scratch = Scratch::new();
    scratch.write("ages", "id\tage\n=A%s\t5\nB\t9\n");
    let record = "\tA\tC\t.\t.\t.\tGT";
    scratch.write(
        "a.vcf",
        format!("{HEADER}1\t1\t=SUM(\"x\")%n{record}\t0/1\t0/0\n1\t2\t@x{record}\t7/7\t0/0\n"),
    );
    scratch.run("scan --vcf a.vcf --ages ages --N 100 --out scan.tsv");
    let table = scratch.read("scan.tsv");
    let rows = rows(&table);
    assert_eq!([rows[0][2], rows[1][2]], ["\"'=SUM(\"\"x\"\")%n\"", "'@x"]);
    assert!(rows[1].last().unwrap().contains("=A%s") && rows[0].len() == rows[1].len());
}

#[test]
fn a_vcf_cut_within_its_last_cell_is_an_error() {
    let scratch = Scratch::new();
    scratch.write("ages", "id\tage\n=A%s\t5\nB\t9\n");
    let whole = format!("{HEADER}1\t1\t.\tA\tC\t.\t.\t.\tGT\t0/1\t0/1");
    for cut in 1..=2 {
        scratch.write("a.vcf", &whole[..whole.len() - cut]);
        scratch.fails("scan --vcf a.vcf --ages ages --N 100 --out scan.tsv", &["cut short"]);
    }
}

/// Found by fuzzing.
#[test]
fn a_row_of_separators_alone_is_a_blank_row() {
    let read = |content: &str| {
        let path = Scratch::new();
        clues::formats::read_samples(&path.write("samples", content), Default::default())
    };
    assert!(read("a<|\x1b\0|\n\n1\n|\n").is_err());
    assert_eq!(read("5|0|1\n|\n9|1|0\n").unwrap(), read("5 0 1\n9 1 0\n").unwrap());
}
