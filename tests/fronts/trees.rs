//! Relate's formats. tskit's and SINGER's are tested in `tests/python`, against tskit itself.

use clues::EventKind::*;
use clues::GeneTree;

use crate::support::{Scratch, assert_refused, column, resaved};

/// Leaves 2 and 3 are sisters, and 3 is 30 generations old.
const NEWICK: &str = "#chrom\tchromStart\tchromEnd\tMCMC_sample\ttree\n\
    chr\t100\t200\t0\t((0:10,1:10):990,((2:100,3:70):400,4:500):500);\n\
    chr\t100\t200\t1\t((0:20,1:20):880,((2:90,3:60):310,4:400):500);\n";

const ANC: &str = "NUM_HAPLOTYPES 5 0 0 0 30 0\nNUM_TREES 1\nNUM_SAMPLES_PER_TREE 2\n\
    0: 5:(10 20 0 0 9) 5:(10 20 0 0 9) 6:(100 90 0 0 9) 6:(70 60 0 0 9) 7:(500 400 0 0 9) \
    8:(990 880 0 0 9) 7:(400 310 1 0 9) 8:(500 500 0 0 9) -1:(0 0 0 0 9) \n";

const MUT: &str = "snp;pos_of_snp;dist;rs-id;tree_index;branch_indices;is_not_mapping;is_flipped;age_begin;age_end;ancestral_allele/alternative_allele;\n\
    0;150;1;rs1;0;6;0;0;100;500;T/C;extra;\n1;160;1;.;0;6;0;1;100;500;C/T;\n2;170;1;rs3;0;0 4;1;0;0;0;A/G;\n3;180;1;rs4;0;;0;0;0;0;A/G;\n";

const SITES: &str =
    "NAMES\ta_0\ta_1\tb_0\tb_1\tc_0\t\nREGION\tchr\t100\t200\n150\tTTCCT\n155\tAAGGG\n";

fn files() -> Scratch {
    let scratch = Scratch::new();
    for (name, content) in [
        ("t.newick", NEWICK),
        ("t.anc", ANC),
        ("t.mut", MUT),
        ("t.sites", SITES),
        ("derived", "0\n0\n1\n1\n0\n"),
    ] {
        scratch.write(name, content);
    }
    scratch
}

fn trees(scratch: &Scratch, options: &str) -> Vec<GeneTree> {
    scratch.site(options).unwrap().evidence.trees
}

#[test]
fn every_format_gives_the_same_trees() {
    let scratch = files();
    scratch.run("convert --RelateSamples t.newick --DerivedFile derived --out P");
    assert_eq!(scratch.read("P_times.txt"), "30\n\n100,500\n10,1000\n90,400\n20,900\n");
    let expected =
        clues::formats::read_times(&scratch.path("P_times.txt"), &Default::default()).unwrap();
    for options in
        ["trees=t.newick position=150", "trees=t.anc position=rs1", "trees=t.anc position=160"]
    {
        let site = scratch.site(options).unwrap();
        assert_eq!(
            (&site.evidence.trees, site.variant.allele.as_str()),
            (&expected, "C"),
            "{options}"
        );
        assert_eq!(site.trees.unwrap().swapped, options.ends_with("160"));
    }
    assert_eq!(trees(&scratch, "trees=t.anc position=150 burn_in=1"), expected[1..]);
    let fit = |evidence: &str| {
        scratch
            .run(&format!("infer {evidence} --N 500"))
            .lines()
            .skip(1)
            .take(4)
            .collect::<String>()
    };
    assert_eq!(fit("--trees t.anc --position 150"), fit("--times P_times.txt"));
}

#[test]
fn files_however_saved() {
    let scratch = files();
    let options = [
        "trees=t.newick derived=derived",
        "trees=t.newick position=150",
        "trees=t.anc position=150",
    ];
    let expected = trees(&scratch, options[0]);
    let files = [
        ("t.newick", NEWICK, 0),
        ("derived", "0\n0\n1\n1\n0\n", 0),
        ("t.sites", SITES, 1),
        ("t.anc", ANC, 2),
        ("t.mut", MUT, 2),
    ];
    for (name, clean, option) in files {
        let spaced = [clean.replace('\t', " ").into_bytes(), clean.into()];
        for content in resaved(clean).into_iter().chain(spaced) {
            scratch.write(name, &content);
            let found = scratch
                .site(options[option])
                .map(|site| site.evidence.trees)
                .map_err(|error| error.to_string());
            assert_eq!(found.as_ref(), Ok(&expected), "{}", String::from_utf8_lossy(&content));
        }
    }
}

#[test]
fn timeb_has_no_join() {
    let scratch = Scratch::new();
    let mut bytes = [2, 2, 150].map(i32::to_ne_bytes).concat();
    bytes.extend(
        [
            &b"TC"[..],
            &[2, 5].map(i32::to_ne_bytes).concat(),
            &[10., 1000., 20., 900., 100., 90.].map(f32::to_ne_bytes).concat(),
        ]
        .concat(),
    );
    bytes.extend(
        [
            &160i32.to_ne_bytes()[..],
            b"AG",
            &[0, 2].map(i32::to_ne_bytes).concat(),
            &[5., 6.].map(f32::to_ne_bytes).concat(),
        ]
        .concat(),
    );
    scratch.write("t.timeb", &bytes);
    let second = &trees(&scratch, "trees=t.timeb position=150")[1];
    assert!(
        second.times(AncestralCoalescence).eq([20.0, 900.0])
            && second.times(DerivedCoalescence).eq([90.0])
    );
    assert_eq!((second.join(), second.leaves()), (None, [2, 3]));
    assert_eq!(column(&scratch.scan("--trees t.timeb --N 500"), "trees"), "2 NA");
    scratch.write("t.timeb", &bytes[..bytes.len() - 1]);
    scratch.fails("scan --trees t.timeb --N 500 --out other", &["t.timeb", "cut short"]);
}

#[test]
fn leaves_are_flipped_or_chosen() {
    let scratch = files();
    scratch.write("stray", "1\n0\n1\n1\n1\n");
    assert!(
        scratch
            .run("convert --trees t.newick --derived stray --out P")
            .contains("Flipped 1 of the 5 leaves, to make the carriers a clade: 0.")
    );
    assert_eq!(scratch.read("P_derived.txt"), "0\n0\n1\n1\n1\n");

    scratch.write("labels", "sample population group sex\na A A 1\nb B B 2\nc NA B 1\n");
    scratch.write("list", "a\nb\n");
    for leaves in ["leaves=0-3", "leaves=3,2,1,0", "leaves=list leaf_names=labels"] {
        let tree = &trees(&scratch, &format!("trees=t.anc position=150 {leaves}"))[0];
        assert_eq!((tree.leaves(), tree.join()), ([2, 2], Some(1000.0)));
        assert!(tree.times(AncestralCoalescence).eq([10.0]));
    }
    assert_refused(scratch.site("trees=t.anc position=150 leaves=2,3"), &["every leaf"]);
    assert_refused(scratch.site("trees=t.anc position=150 leaves=5"), &["leaves", "0 to 4"]);
}

#[test]
fn sites_that_trees_cannot_place() {
    let scratch = files();
    let rows = scratch.scan("--trees t.anc --N 500");
    assert!(column(&rows, "status").ends_with("not_mapping monomorphic"));
    assert_eq!(column(&rows, "flipped_site"), "0 1 NA NA");
    // The two alleles are the root's two children.
    assert_refused(scratch.site("trees=t.newick position=155"), &["either allele"]);
    scratch.write("aa", "chrom pos ancestral\n1 155 g\n");
    assert_eq!(
        scratch.site("trees=t.newick position=155 chrom=chr1 ancestral=aa").unwrap().variant.allele,
        "A"
    );
}

#[test]
fn bad_trees() {
    let scratch = files();
    let two_blocks = NEWICK.replace("100\t200\t1", "200\t300\t0");
    for (content, phrases) in [
        (&NEWICK[..NEWICK.len() - 9], &["line 3", "cut short"][..]),
        (&NEWICK.replace("4:500", "5:500"), &["line 2", "\"5\"", "numbered from 0"]),
        (&NEWICK.replace("4:500", "3:500"), &["line 2", "twice"]),
        (&NEWICK.replace("(0:10,1:10)", "0"), &["line 2", "4 leaves"]),
        (&NEWICK.replace("1:10", "1"), &["line 2", "branch length"]),
        (&two_blocks, &["position", "100-200, 200-300"]),
    ] {
        scratch.write("bad.newick", content);
        assert_refused(scratch.site("trees=bad.newick derived=derived"), phrases);
    }
    assert_eq!(
        trees(&scratch, "trees=bad.newick derived=derived position=250")[0].join(),
        Some(400.0)
    );
    assert_refused(scratch.site("trees=t.anc position=151"), &["nearest", "150 (rs1), 160"]);
    assert_refused(scratch.site("trees=t.anc"), &["choose one site"]);
    assert_refused(scratch.site("trees=t.anc position=150 burn_in=2"), &["burn_in"]);
    scratch.write("t.anc", &ANC[..ANC.len() - 5]);
    assert_refused(scratch.site("trees=t.anc position=150"), &["line 4", "cut short"]);
}

#[test]
fn a_ladder_of_100_000_leaves() {
    const LEAVES: usize = 100_000;
    let scratch = Scratch::new();
    let rungs: String = (1..LEAVES).map(|leaf| format!(":1,{leaf}:{leaf})")).collect();
    scratch.write("ladder.newick", format!("{}0{rungs};\n", "(".repeat(LEAVES - 1)));
    scratch.write("derived", "1\n".repeat(1000) + &"0\n".repeat(LEAVES - 1000));
    let tree = &trees(&scratch, "trees=ladder.newick derived=derived")[0];
    assert_eq!((tree.modern_leaves(), tree.join()), ([1000, LEAVES - 1000], Some(1000.0)));

    scratch.write("derived", "0\n".repeat(LEAVES / 2) + &"1\n".repeat(LEAVES / 2));
    assert_refused(scratch.site("trees=ladder.newick derived=derived"), &["wrong way round"]);
}

#[test]
fn a_sample_in_trees_and_genotypes_counts_once() {
    let scratch = files();
    let header = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tb\tx\n";
    let row = |site: &str| format!("{site}\t.\t.\t.\tGT\t0/0\t1\n");
    scratch.write(
        "g.vcf",
        header.to_owned()
            + &["7\t140\t.\tA\tG", "7\t150\t.\tT\tTA", "7\t150\trs1\tC\tT"].map(row).concat(),
    );
    scratch.write("ages", "b 30\nx 40\n");
    let site = scratch.site("trees=t.newick genotypes=g.vcf ages=ages position=rs1").unwrap();
    // The trees' derived allele is this VCF's REF.
    assert_eq!(site.evidence.samples, [clues::Sample::called(40.0, 0, 1).unwrap()]);
    assert_eq!((site.evidence.trees.len(), site.genotypes.unwrap().in_trees), (2, 1));

    let rows = scratch.scan("--trees t.newick --vcf g.vcf --ages ages --N 500");
    let columns = ["chrom", "pos", "samples", "trees"].map(|name| column(&rows, name));
    assert_eq!(columns, ["7 7 7 7", "140 150 150 155", "2 2 1 NA", "NA NA 2 NA"]);
}
