//! C programs, compiled against the header and linked to the shared library.

use std::path::Path;
use std::process::Command;

use crate::support::{Scratch, example, rows, succeed};

fn compile(scratch: &Scratch, compiler: &str, language: &[&str], source: &str) -> Command {
    // Cargo builds the shared library beside the tests that use it.
    let library = std::env::current_exe().unwrap().with_file_name("");
    let soname = scratch.path("libclues.so.0");
    if !soname.exists() {
        std::os::unix::fs::symlink(library.join("libclues.so"), soname).unwrap();
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut cc = Command::new(compiler);
    cc.args(["-Wall", "-Wextra", "-Werror", "-pedantic"]).args(language).arg(root.join(source));
    cc.arg("-I").arg(root.join("include")).arg("-L").arg(&library).args(["-lclues", "-lm"]);
    succeed(
        cc.arg(format!("-Wl,-rpath,{}", scratch.path("").display()))
            .arg("-o")
            .arg(scratch.path("program")),
    );
    let mut program = Command::new(scratch.path("program"));
    program.env_remove("LD_LIBRARY_PATH");
    program
}

#[test]
fn the_example_agrees_with_the_shell() {
    let scratch = Scratch::new();
    scratch.write("counts", "age derived total\n50 19 30\n150 11 30\n250 5 30\n350 2 30\n");
    let flags = "--N 20000 --popFreq 0.75 --tCutoff 400 --noAlleleTraj --out P";
    let summary = scratch.run(&format!("infer --times @times.txt --ancientHaps counts {flags}"));
    let inference = scratch.read("P_inference.txt");
    let (log_lr, s) = (rows(&inference)[0][0], rows(&inference)[0][4]);

    for (compiler, language) in [("cc", ["-xc", "-std=c99"]), ("c++", ["-xc++", "-Wno-narrowing"])]
    {
        let printed = succeed(
            compile(&scratch, compiler, &language, "examples/c/ancient.c")
                .arg(example("times.txt")),
        );
        assert!(printed.starts_with(&summary), "{printed}");
        assert!(
            printed.contains(&format!("rises by {log_lr} from s = 0 to s = {s}.")),
            "{printed}"
        );
        assert!(printed.contains("generation   0: 0.750 (0.750 to 0.750)"), "{printed}");
    }
}

#[test]
fn the_contract_holds() {
    let scratch = Scratch::new();
    let times = scratch.write("times", "40;50\n60\n200,700,850\n1000,1250\n");
    let coal = scratch.write("coal", "pop\n0 100\n0 0 0.001 0.0005\n");
    let mut program = compile(&scratch, "cc", &["-std=c99"], "tests/fronts/contract.c");
    assert_eq!(
        succeed(
            program
                .current_dir(scratch.path(""))
                .args([times, coal])
                .args(["genotypes.txt", "panel.vcf.gz", "ages.tsv"].map(example))
        ),
        "ok\n"
    );
}
