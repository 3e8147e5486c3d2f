//! Calls that are written as diploid, against the same alleles written with their true ploidy.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::support::{Scratch, assert_refused, column};

/// Even individuals are female.
const PEOPLE: usize = 60;

/// A site's chromosome, and each individual's one or two alleles.
type Row = (&'static str, Vec<Vec<u8>>);

/// Unlinked sites, the first common and every third rare. `copies` gives an individual's ploidy.
fn sites(chrom: &'static str, count: usize, copies: impl Fn(usize) -> usize) -> Vec<Row> {
    let mut random = Pcg64::seed_from_u64(count as u64);
    let site = |site: usize| {
        let x = [0.5, 0.3, 0.03][site % 3];
        let person = |i| (0..copies(i)).map(|_| u8::from(random.random_bool(x))).collect();
        (chrom, (0..PEOPLE).map(person).collect())
    };
    (0..count).map(site).collect()
}

fn x_linked(individual: usize) -> usize {
    2 - individual % 2
}

/// Writes `true.vcf`, `doubled.vcf` with haploids as homozygotes, and tables with and without sexes.
fn panel(rows: &[Row]) -> Scratch {
    let scratch = Scratch::new();
    let names: String = (0..PEOPLE).map(|i| format!("\ts{i}")).collect();
    for (file, is_doubled) in [("true.vcf", false), ("doubled.vcf", true)] {
        let mut text = format!("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT{names}\n");
        for (position, (chrom, people)) in (1..).zip(rows) {
            text += &format!("{chrom}\t{position}\t.\tA\tG\t.\t.\t.\tGT");
            for alleles in people {
                text += &match alleles[..] {
                    [only] if !is_doubled => format!("\t{only}"),
                    _ => format!("\t{}/{}", alleles[0], alleles[alleles.len() - 1]),
                };
            }
            text.push('\n');
        }
        scratch.write(file, text);
    }
    let rows = (0..PEOPLE).map(|i| format!("s{i} {} {}\n", i + 1, ["F", "M"][i % 2]));
    let rows: String = rows.collect();
    scratch.write("sexed", format!("id generation sex\n{rows}"));
    scratch.write("unsexed", format!("id generation other\n{rows}"));
    scratch
}

fn log_lrs(scratch: &Scratch, file: &str, flags: &str) -> Vec<String> {
    let rows = scratch.scan(&format!("--vcf {file}.vcf --N 1000 --ages {flags}"));
    std::fs::remove_file(scratch.path("scan.tsv")).unwrap();
    rows.iter().map(|row| format!("{} {}", row["samples"], row["log_lr"])).collect()
}

#[track_caller]
fn assert_recovered(rows: &[Row], flags: &str) {
    let scratch = panel(rows);
    let (found, truth) = (
        log_lrs(&scratch, "doubled", flags),
        log_lrs(&scratch, "true", "unsexed --chrom-ploidy 1-=diploid"),
    );
    let wrong: Vec<usize> = (0..rows.len()).filter(|&i| found[i] != truth[i]).collect();
    assert!(wrong.is_empty(), "{} {flags}: sites {wrong:?}", rows[rows.len() - 1].0);
}

#[test]
fn the_calls_show_what_a_chromosome_is() {
    for count in [1, 40] {
        for chrom in ["X", "23", "chr39", "Z"] {
            assert_recovered(&sites(chrom, count, x_linked), "sexed");
            assert_recovered(&sites(chrom, count, |i| 1 + i % 2), "sexed");
            assert_recovered(&sites(chrom, count, |_| 2), "sexed");
        }
        assert_recovered(&sites("chrX", count, |_| 2), "unsexed");
        for (chrom, ages) in [("26", "sexed"), ("MT", "unsexed"), ("W", "sexed")] {
            assert_recovered(&[sites("1", 30, |_| 2), sites(chrom, count, |_| 1)].concat(), ages);
        }
    }
}

#[test]
fn a_pseudoautosomal_region_is_diploid() {
    let x = [sites("X", 13, |_| 2), sites("X", 400, x_linked), sites("X", 10, |_| 2)].concat();
    // The last site of the one kind and the first of the other are both common.
    assert_recovered(&x, "sexed");
    assert_recovered(&[sites("X", 1, |_| 2), sites("X", 20, x_linked)].concat(), "sexed");
}

#[test]
fn without_sexes_a_long_x_shows_who_is_male() {
    let rows = [sites("1", 30, |_| 2), sites("chr9", 1, |_| 2), sites("chr9", 90, x_linked)];
    assert_recovered(&rows.concat(), "unsexed");
}

#[test]
fn an_unknown_sex_matters_only_where_the_sexes_differ() {
    let scratch = panel(&[sites("23", 1, x_linked), sites("26", 1, |_| 1)].concat());
    scratch.write("sexed", scratch.read("sexed").replacen(" M\n", " U\n", 1));
    let rows = scratch.scan("--vcf doubled.vcf --ages sexed --N 1000");
    assert_eq!(column(&rows, "samples"), "59 60");
    let notes =
        scratch.site("genotypes=doubled.vcf ages=sexed position=1").unwrap().notes().concat();
    assert!(notes.contains("haploid in males") && notes.contains("1 without a sex"), "{notes}");
}

#[test]
fn pseudo_haploids_are_found_among_diploids_and_on_x() {
    for diploids in [0, 1, 4, 58] {
        assert_recovered(&sites("1", 90, |i| 1 + usize::from(i < diploids)), "sexed");
    }
    assert_recovered(&sites("X", 4, |_| 1), "sexed");
}

#[test]
fn homozygotes_for_common_haplotypes_are_diploid() {
    // Three haplotypes, with no recombination: nearly half of the individuals are homozygous throughout.
    let mut random = Pcg64::seed_from_u64(1);
    let mut haplotype = || [0, 0, 0, 1, 2][random.random_range(0..5)];
    let pairs: Vec<[usize; 2]> = (0..PEOPLE).map(|_| [haplotype(), haplotype()]).collect();
    let site = |site: usize| {
        ("1", pairs.iter().map(|pair| pair.map(|h| u8::from(h == site % 3)).to_vec()).collect())
    };
    let rows: Vec<Row> = (0..60).map(site).collect();
    for ages in ["sexed", "unsexed"] {
        assert_recovered(&rows, ages);
    }
}

#[test]
fn a_region_and_a_site_are_read_as_in_the_whole() {
    let scratch = panel(&[sites("1", 30, |_| 2), sites("7", 300, x_linked)].concat());
    let whole = log_lrs(&scratch, "doubled", "sexed");
    assert_eq!(log_lrs(&scratch, "doubled", "sexed --region 7:291-"), whole[290..]);
    for position in [33, 327, 330] {
        let samples = |file: &str| {
            let options = format!("genotypes={file}.vcf ages=sexed position=7:{position}");
            scratch.site(&options).unwrap().evidence.samples
        };
        assert_eq!(samples("doubled"), samples("true"));
    }
}

#[test]
fn options_override_the_calls() {
    let scratch = panel(&sites("5", 20, |_| 1));
    let read = |options: &str| scratch.site(&format!("genotypes=doubled.vcf position=1 {options}"));
    let alleles = |options: &str| -> usize {
        read(options).unwrap().evidence.samples.iter().map(|sample| sample.ploidy()).sum()
    };
    assert_eq!(alleles("ages=sexed"), 60);
    let diploid = "ages=sexed pseudo_haploid=none";
    assert_eq!(alleles(diploid), 120);
    assert_eq!(alleles(&format!("{diploid} chrom_ploidy=5=X")), 90);
    assert_eq!(alleles(&format!("{diploid} chrom_ploidy=5=X chrom_ploidy=5:1-3=haploid")), 60);
    assert_refused(read("ages=unsexed pseudo_haploid=none chrom_ploidy=5=Z"), &["sexes"]);
}
