//! Inferred trees, from their files to their times under selection.

use clues::Branch;

use crate::support::{Scratch, assert_close, example};

const MODEL: &str = "--N 20000 --frequency 0.5 --no-allele-traj";

/// A cell of the first row of one of the tables with the prefix `fit`.
fn cell(scratch: &Scratch, table: &str, column: &str) -> String {
    let text = scratch.read(&format!("fit_{table}.tsv"));
    let mut lines = text.lines().map(|line| line.split('\t'));
    let mut cells = lines.next().unwrap().zip(lines.next().unwrap());
    cells.find(|cell| cell.0 == column).unwrap().1.into()
}

fn estimates(scratch: &Scratch, flags: &str) -> [f64; 3] {
    scratch.run(&format!("infer {flags} --out fit"));
    ["estimate", "lower", "upper"].map(|name| cell(scratch, "estimates", name).parse().unwrap())
}

#[test]
fn relates_tree_holds_the_truth_only_when_it_is_dated() {
    let (scratch, tree) = (Scratch::new(), format!("--trees @sweep.anc {MODEL}"));
    let [_, lower, upper] =
        estimates(&scratch, &format!("{tree} --mutation-rate 1.25e-8 --precision 0.25"));
    assert!(lower < 0.01 && 0.015 < upper, "{lower} {upper}");
    assert_eq!(cell(&scratch, "test", "branch_lengths"), "integrated");
    assert_eq!(cell(&scratch, "estimates", "end"), "4000");

    assert!(estimates(&scratch, &format!("{tree} --branch-lengths fixed"))[2] < 0.01);
    assert_eq!(cell(&scratch, "test", "branch_lengths"), "fixed");
}

#[test]
fn what_dating_lacks_is_asked_for() {
    let scratch = Scratch::new();
    for ending in ["anc", "mut"] {
        std::fs::copy(example(&format!("sweep.{ending}")), scratch.path(&format!("a.{ending}")))
            .unwrap();
    }
    scratch.write("other.dist", (0..9000).map(|snp| format!("{snp} 1\n")).collect::<String>());
    for (flags, phrase) in [
        ("--trees @sweep.anc", "--mutation-rate"),
        ("--trees @sweep.anc --mutation-rate 1.25", "1.25e-8"),
        ("--trees a.anc --mutation-rate 1e-8", ".dist"),
        ("--trees a.anc --mutation-rate 1e-8 --dist other.dist", ".dist"),
        ("--trees a.anc --mutation-rate 1e-8 --branch-lengths fixed", "integrated"),
        ("--times @times.txt --branch-lengths integrated", "mutations on their branches"),
    ] {
        scratch.fails(&format!("infer {flags} {MODEL}"), &[phrase]);
    }
    scratch.fails("scan --trees @sweep.anc --N 20000 --out scan.tsv", &["--mutation-rate"]);
}

#[test]
fn spans_come_from_a_dist_or_a_whole_mut_and_branches_merge() {
    let scratch = Scratch::new();
    let tree = "4:(10 1 0 2) 4:(10 2 1 1) 5:(50 0 0 1) 5:(50 3 2 2) 6:(30 2 1 2) 6:(10 4 0 0) -1:(0 0 0 2)";
    scratch.write("a.anc", format!("NUM_HAPLOTYPES 4\nNUM_TREES 1\n0: {tree}\n"));
    let snps =
        "0;100;200;.;0;0;0;0;0;0;A/G;\n1;300;400;.;0;4;0;0;0;0;A/G;\n2;700;2;.;0;3;0;0;0;0;A/G;\n";
    scratch.write("a.mut", snps);
    scratch.write("one.mut", format!("{}\n", snps.lines().nth(1).unwrap()));
    scratch.write("typed", "Distances\n\npos,dist\r\n100,200\r\n300,400\r\n\r\n700,2\r\n");
    let counted = |options: &str| {
        let site = scratch.site(&format!("trees=a.anc position=300 {options}")).unwrap();
        let genealogy = site.evidence.trees[0].genealogy().unwrap();
        let own = |branch: &Branch| (branch.mutations, branch.span);
        (
            own(&genealogy.branches[genealogy.mutated]),
            genealogy.branches[1..].iter().map(own).collect::<Vec<_>>(),
        )
    };
    let whole =
        vec![(1.0, 501.0), (1.0, 601.0), (2.0, 300.0), (4.0, 100.0), (0.0, 400.0), (3.0, 201.0)];
    assert_eq!(counted(""), ((1.0, 501.0), whole));
    assert_eq!(counted("mutations=one.mut dist=typed"), counted(""));
    // Leaf 0's branch of 10 generations now runs on for the 50 that are left up to the root.
    let ((mutations, span), branches) = counted("leaves=0 leaves=2 leaves=3");
    assert_eq!((mutations, branches.len()), (2.0, 4));
    assert_close("span", span, (10.0 * 601.0 + 50.0 * 501.0) / 60.0, 1e-9);
}

#[test]
#[ignore = "needs CLUES_SHARED"]
fn a_chromosome_gives_its_mutation_rate_and_its_sweep() {
    let scratch = Scratch::with_shared_data();
    let rows = scratch.scan(
        "--trees data/relate_sweeps/sweep.anc.gz --N 20000 --region 499000-500000 --precision 0.3",
    );
    let number = |name: &str| rows.last().unwrap()[name].parse::<f64>().unwrap();
    assert_eq!(number("pos"), 500_000.0);
    assert_close("rate", number("mutation_rate"), 1.25e-8, 0.15e-8);
    assert!(number("lower") < 0.03 && 0.03 < number("upper"), "{:?}", rows.last());
    assert!(rows.iter().all(|row| row["branch_lengths"] == "integrated"));
}
