#![no_main]

use clues::formats::{self, AgeOptions, CountOptions, SampleOptions};

const FILES: [&[&str]; 9] = [
    &["samples"],
    &["ages"],
    &["coal"],
    &["times"],
    &["counts", "meta"],
    &["counts"],
    &["diplo_locus"],
    &["shard", "other_shard"],
    &["scan"],
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (choice, files) = clues_fuzz::files(input, &FILES);
    let (path, generation_time) = (&files[0], (input.len() % 2 == 0).then_some(28.0));
    let counts = CountOptions { meta: files.get(1).cloned(), ..CountOptions::default() };
    match choice {
        0 => drop(formats::read_samples(
            path,
            SampleOptions { generation_time, ..Default::default() },
        )),
        1 => {
            drop(formats::read_ages(path, &AgeOptions { generation_time, ..AgeOptions::default() }))
        }
        2 => drop(formats::read_coal(path, None)),
        3 => drop(formats::read_times(path, &clues::Runtime::default())),
        4 | 5 => drop(formats::read_counts(path, &counts)),
        6 => drop(formats::read_counts(path, &CountOptions { times: vec![0, 9], ..counts })),
        7 => drop(clues::scan::merge(&files, &path.with_file_name("merged"))),
        _ => drop(clues::scan::read_table(path).and_then(|(mut table, _)| {
            clues::scan::correct(&mut table, Some(1.5))?;
            clues::scan::peaks(&mut table, 0.05, 100.0)
        })),
    }
});
