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
    for options in [
        "trees=t.newick position=150",
        "trees=t.anc branch_lengths=fixed position=rs1",
        "trees=t.anc branch_lengths=fixed position=160",
    ] {
        let site = scratch.site(options).unwrap();
        assert_eq!(
            (&site.evidence.trees, site.variant.allele.as_str()),
            (&expected, "C"),
            "{options}"
        );
        assert_eq!(site.trees.unwrap().swapped, options.ends_with("160"));
    }
    assert_eq!(
        trees(&scratch, "trees=t.anc branch_lengths=fixed position=150 burn_in=1"),
        expected[1..]
    );
    let fit = |evidence: &str| {
        scratch
            .run(&format!("infer {evidence} --N 500"))
            .lines()
            .skip(1)
            .take(4)
            .collect::<String>()
    };
    assert_eq!(
        fit("--trees t.anc --branch-lengths fixed --position 150"),
        fit("--times P_times.txt")
    );
}

#[test]
fn files_however_saved() {
    let scratch = files();
    let options = [
        "trees=t.newick derived=derived",
        "trees=t.newick position=150",
        "trees=t.anc branch_lengths=fixed position=150",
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
        let tree =
            &trees(&scratch, &format!("trees=t.anc branch_lengths=fixed position=150 {leaves}"))[0];
        assert_eq!((tree.leaves(), tree.join()), ([2, 2], Some(1000.0)));
        assert!(tree.times(AncestralCoalescence).eq([10.0]));
    }
    assert_refused(
        scratch.site("trees=t.anc branch_lengths=fixed position=150 leaves=2,3"),
        &["every leaf"],
    );
    assert_refused(
        scratch.site("trees=t.anc branch_lengths=fixed position=150 leaves=5"),
        &["leaves", "0 to 4"],
    );
}

#[test]
fn sites_that_trees_cannot_place() {
    let scratch = files();
    let rows = scratch.scan("--trees t.anc --branch-lengths fixed --N 500");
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
    assert_refused(
        scratch.site("trees=t.anc branch_lengths=fixed position=151"),
        &["nearest", "150 (rs1), 160"],
    );
    assert_refused(scratch.site("trees=t.anc branch_lengths=fixed"), &["choose one site"]);
    assert_refused(
        scratch.site("trees=t.anc branch_lengths=fixed position=150 burn_in=2"),
        &["burn_in"],
    );
    scratch.write("t.anc", &ANC[..ANC.len() - 5]);
    assert_refused(
        scratch.site("trees=t.anc branch_lengths=fixed position=150"),
        &["line 4", "cut short"],
    );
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

/// A SINGER sample of four leaves, whose first two carry a 1 at each of these positions.
fn write_singer(scratch: &Scratch, run: &str, index: usize, positions: &[u32]) {
    let file = |kind: &str| format!("{run}_{kind}_{index}.txt");
    scratch.write(&file("nodes"), "0\n0\n0\n0\n100\n900\n5000\n");
    let branches = ["4 0", "4 1", "5 2", "5 3", "6 4", "6 5", "-1 6"];
    scratch.write(&file("branches"), branches.map(|ends| format!("0 2000 {ends}\n")).concat());
    let mutations = positions.iter().map(|position| format!("{position} 4 6 1\n"));
    scratch.write(&file("muts"), String::from_iter(mutations));
}

/// Genotypes `g.vcf` of samples with these ages, who all have each record's call.
fn write_genotypes(scratch: &Scratch, ages: &[u32], records: &[(&str, &str, &str)]) {
    let names: String = (0..ages.len()).map(|i| format!("\ts{i}")).collect();
    let row = |(site, info, call): &(&str, &str, &str)| {
        format!("7 {site} . . {info} GT{}\n", format!(" {call}").repeat(ages.len()))
            .replace(' ', "\t")
    };
    let rows: String = records.iter().map(row).collect();
    let header = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT";
    scratch.write("g.vcf", format!("{header}{names}\n{rows}"));
    scratch
        .write("ages", String::from_iter((0..).zip(ages).map(|(i, age)| format!("s{i} {age}\n"))));
}

#[test]
fn unnamed_alleles_follow_the_ancestral_one() {
    let scratch = files();
    write_singer(&scratch, "run", 0, &[150]);
    scratch.write("binary.sites", "NAMES a b c d e\n150 00110\n");
    scratch.write("table", "chrom pos ancestral\n7 150 A\n");
    for trees in ["run", "t.newick derived=derived", "t.newick derived=binary.sites"] {
        for (info, option, allele, copies) in [
            (".", "", "A", 0),
            ("AA=G", "ancestral=AA", "A", 0),
            ("AA=A", "ancestral=AA", "G", 1),
            ("AA=A", "", "G", 1),
            (".", "ancestral=table", "G", 1),
        ] {
            write_genotypes(&scratch, &[40], &[("150 rs1 G A", info, "0")]);
            let options = format!("trees={trees} genotypes=g.vcf ages=ages position=150 {option}");
            let site = scratch.site(&options).unwrap();
            assert_eq!(
                (site.variant.allele.as_str(), site.evidence.trees.is_empty()),
                (allele, false),
                "{options}"
            );
            assert_eq!(site.evidence.samples, [clues::Sample::called(40.0, copies, 1).unwrap()]);
        }
    }
}

#[test]
fn the_youngest_samples_can_rule_out_an_unnamed_allele() {
    let scratch = files();
    let rungs: String = (1..40).map(|leaf| format!(":10,{leaf}:{})", 10 * leaf)).collect();
    scratch.write("t.newick", format!("{}0{rungs};\n", "(".repeat(39)));
    let names: String = (0..40).map(|leaf| format!(" {leaf}")).collect();
    scratch.write("t.sites", format!("NAMES{names}\n150 {}0000\n", "1".repeat(36)));
    let options = "trees=t.newick genotypes=g.vcf ages=ages position=150";
    write_genotypes(&scratch, &[5; 30], &[("150 rs1 G A", ".", "0")]);
    assert_refused(scratch.site(options), &["other one", "ancestral allele"]);
    write_genotypes(&scratch, &[5; 30], &[("150 rs1 G A", ".", "1")]);
    assert_eq!(scratch.site(options).unwrap().variant.allele, "A");
}

#[test]
fn an_unnamed_site_is_the_one_snp_at_its_position() {
    let scratch = Scratch::new();
    write_singer(&scratch, "run", 0, &[10, 20, 30]);
    let sites = ["10 indel A AT", "10 snp A G", "20 lone AT A", "30 one A C", "30 two A G"];
    write_genotypes(&scratch, &[40, 50], &sites.map(|site| (site, ".", "0/1")));
    let rows = scratch.scan("--trees run --branch-lengths fixed --vcf g.vcf --ages ages --N 500");
    assert_eq!(column(&rows, "id"), "indel snp lone . one two .");
    assert_eq!(column(&rows, "trees"), "NA 1 NA 1 NA NA 1");
    for (id, count) in [("indel", 0), ("snp", 1), ("two", 1)] {
        let options = format!("trees=run genotypes=g.vcf ages=ages position={id}");
        assert_eq!(trees(&scratch, &options).len(), count, "{id}");
    }
}

#[test]
fn samples_that_may_be_unnamed_leaves_count_once() {
    let scratch = files();
    scratch.write("names", "a\nb\nc\ns2\nd\n");
    write_genotypes(&scratch, &[0, 30, 30, 50], &[("150 rs1 T C", ".", "0/1")]);
    for (option, kept, in_trees) in [("", &[3][..], 3), ("leaf_names=names", &[0, 1, 3], 1)] {
        let options = format!(
            "trees=t.anc branch_lengths=fixed genotypes=g.vcf ages=ages position=150 {option}"
        );
        let site = scratch.site(&options).unwrap();
        let report = site.genotypes.unwrap();
        assert_eq!((&report.individuals[..], report.in_trees), (kept, in_trees));
        assert_eq!(site.evidence.samples.len(), kept.len());
    }
}

#[test]
fn a_posterior_is_the_samples_of_one_run() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("out")).unwrap();
    for (run, index) in [("out/run", 0), ("out/run", 1), ("out/run_start", 0)] {
        write_singer(&scratch, run, index, &[10]);
    }
    assert_eq!(["trees=out", "trees=out/run"].map(|path| trees(&scratch, path).len()), [2, 2]);
    write_singer(&scratch, "out/run_b", 0, &[10]);
    assert_eq!(trees(&scratch, "trees=out/run").len(), 2);
    assert_refused(scratch.site("trees=out"), &["several runs (run_b, run)"]);
    write_singer(&scratch, "out/run", 1, &[20]);
    assert_refused(scratch.site("trees=out/run"), &["not samples of one posterior"]);
    scratch.write("out/run_b_branches_0.txt", "0 2000 4 0\n0 2000 4 1\n0 2000 5 2\n");
    assert_refused(scratch.site("trees=out/run_b"), &["run_b_branches_0.txt", "cut short"]);
}

#[test]
fn times_that_cannot_be_generations() {
    let scratch = files();
    scratch.write("t.newick", "((0:0.1,1:0.1):0.8,((2:0.2,3:0.2):0.3,4:0.5):0.4);\n");
    assert_refused(scratch.site("trees=t.newick derived=derived"), &["not generations", "Date"]);
    scratch.write("times", "0.2,0.5\n0.1,0.9\n");
    scratch.fails("infer --times times --N 500", &["not generations"]);
    write_singer(&scratch, "run", 0, &[10]);
    scratch.write("run_nodes_0.txt", "0\n0\n0\n0\n0.4\n1.5\n6\n");
    assert_refused(scratch.site("trees=run"), &["no time units", "not generations"]);
}

#[test]
fn rounded_branch_lengths_make_no_ancient_leaves() {
    let scratch = files();
    let writers: [fn(f64) -> String; 3] =
        [|x| format!("{:.6}", x as f32), |x| format!("{x:.5e}"), |x| format!("{x:.1}")];
    for write in writers {
        let (a, b, c, root) = (10.74, 1000.33, 250_000.17, 1_414_048.47);
        let [a, up_a, b, old, up_b, c, up_c] =
            [a, root - a, b, b - 30.0, c - b, c, root - c].map(write);
        let tree = format!("((0:{a},1:{a}):{up_a},((2:{b},3:{old}):{up_b},4:{c}):{up_c});\n");
        scratch.write("t.newick", &tree);
        assert_eq!(
            trees(&scratch, "trees=t.newick derived=derived")[0].modern_leaves(),
            [1, 3],
            "{tree}"
        );
    }
    let times = scratch.write("times", "0.03;30\n0.05\n100,500\n10,400000\n");
    let read = clues::formats::read_times(&times, &Default::default()).unwrap();
    assert_eq!(read[0].modern_leaves(), [1, 3]);
}

#[test]
fn files_that_show_their_cut_are_refused() {
    let scratch = files();
    for cut in [
        "40;50\n60;70;8",
        "40;50\n60\n",
        "40\n60;70\n",
        "\n60;70\n200,700,850\n",
        "40\n\n200,700,850\n",
        "\n60\n200,700,850\n",
        "200,700,850\n1000,1250\n170,900,1200\n500,13",
    ] {
        scratch.write("times", cut);
        scratch.fails("infer --times times --N 500", &["cut short"]);
    }

    let tree = ANC.lines().last().unwrap().replacen("0:", "4:", 1);
    scratch.write("t.anc", format!("{}{tree}\n", ANC.replace("NUM_TREES 1", "NUM_TREES 2")));
    assert_refused(
        scratch.site("trees=t.anc branch_lengths=fixed position=150"),
        &["t.mut", "tree 1 of", "cut short"],
    );
    let last = "4;190;1;rs5;1;6;0;0;100;500;T/C;\n";
    scratch.write("t.mut", format!("{MUT}{}", &last[..last.len() - 4]));
    assert_refused(
        scratch.site("trees=t.anc branch_lengths=fixed position=190"),
        &["line 6", "cut short"],
    );
    // Whole, and a chosen SNP alone.
    for mutations in [format!("{MUT}{last}"), MUT.lines().nth(2).unwrap().into()] {
        scratch.write("t.mut", mutations);
        assert_eq!(trees(&scratch, "trees=t.anc branch_lengths=fixed position=160").len(), 2);
    }
}

#[test]
fn ancestral_alleles_need_the_chromosome_only_among_several() {
    let scratch = files();
    let convert = "convert --trees t.newick --ancestral table --out P --position";
    scratch.write("table", "chrom pos ancestral\n1 155 G\n");
    assert!(scratch.run(&format!("{convert} 155")).contains("allele A against the ancestral G"));
    scratch.write("table", "chrom pos ancestral\n1 155 G\n2 155 A\n3 9 A\n");
    scratch.fails(&format!("{convert} 155"), &["--chrom", "1, 2, 3"]);
    for place in ["2:155", "155 --chrom chr2"] {
        assert!(scratch.run(&format!("{convert} {place}")).contains("allele G against"));
    }
    scratch.fails(&format!("{convert} 3:155"), &["list neither"]);
}
