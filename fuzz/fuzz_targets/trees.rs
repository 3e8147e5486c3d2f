#![no_main]

use clues::api::Options;

const FILES: [&[&str]; 7] = [
    &["a.newick", "a.sites"],
    &["a.newick", "derived"],
    &["a.anc", "a.mut"],
    &["a.timeb"],
    &["a.trees"],
    &["a_nodes_0.txt", "a_branches_0.txt", "a_muts_0.txt"],
    &["a.anc", "a.mut", "leaf_names", "leaves"],
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (choice, files) = clues_fuzz::files(input, &FILES);
    let trees = if choice == 5 { files[0].with_file_name("a") } else { files[0].clone() };
    let mut source = clues::source::Source::default();
    source.set("trees", trees.to_str().unwrap()).unwrap();
    for (name, path) in FILES[choice].iter().zip(&files).filter(|file| !file.0.contains('.')) {
        source.set(name, path.to_str().unwrap()).unwrap();
    }
    clues_fuzz::read_sites(&source);
});
