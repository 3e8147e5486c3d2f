#![no_main]

use clues::api::{Options, Value};

const FILES: [&[&str]; 3] = [&["a.vcf"], &["a.geno", "a.snp", "a.ind"], &["a.vcf", "ancestral"]];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (choice, files) = clues_fuzz::files(input, &FILES);
    let mut source = clues::source::Source::default();
    let column = |cells: [&str; 2]| cells.map(String::from).to_vec();
    let columns = vec![column(["A", "B"]), column(["5", "9"])];
    let ages = clues::formats::Table::from_columns(column(["id", "age"]), columns);
    source.assign("ages", &[Value::Table(ages)]).unwrap();
    source.set("genotypes", files[0].to_str().unwrap()).unwrap();
    if choice == 2 {
        source.set("ancestral", files[1].to_str().unwrap()).unwrap();
    } else if choice == 0 && input.len() % 3 == 0 {
        source.set("ancestral", "AA").unwrap();
    }
    if choice != 1 && input.len() % 5 == 0 {
        source.set("ancestry", "1").unwrap();
    }
    clues_fuzz::read_sites(&source);
});
