//! `include/clues.h` is what cbindgen makes of the source. `make header` rewrites it.

#[test]
fn header_is_current() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let bindings = cbindgen::Builder::new()
        .with_config(config)
        .with_src("src/capi/mod.rs")
        .generate()
        .unwrap();
    if std::env::var_os("CLUES_WRITE_HEADER").is_some() {
        bindings.write_to_file("include/clues.h");
    }
    let mut generated = Vec::new();
    bindings.write(&mut generated);
    assert!(std::fs::read("include/clues.h").unwrap() == generated, "stale: run `make header`");
}
