//! Count time series: their files, and their reference values.

use clues::Runtime;
use clues::api::{Options, SeriesJob};

use crate::support::{Scratch, assert_close, assert_refused, numbers, resaved, rows, shared};

const COUNTS: &str = "-\t-\ta\tb\tc\nchr1\t100\t5/40\t14/40\t30/40\nchr1\t900\t20/40\t0/0\t17/40\n";
const META: &str = "a\t0\tpop0\nb\t12\tpop0\nc\t30\tpop0\n";

/// Each locus's `s`, `se`, `log_lr`, p-value and neutral log-likelihood.
fn fits(scratch: &Scratch, flags: &str) -> Vec<Vec<f64>> {
    scratch.run(&format!("series {flags} --out fit"));
    rows(&scratch.read("fit_loci.tsv")).iter().map(|row| numbers(&row[2..7].join(","))).collect()
}

fn fits_of(counts: impl AsRef<[u8]>, meta: impl AsRef<[u8]>, flags: &str) -> Vec<Vec<f64>> {
    let scratch = Scratch::new();
    scratch.write("counts", counts);
    scratch.write("meta", meta);
    fits(&scratch, &format!("--counts counts --N 500 {flags}"))
}

#[test]
fn remarks_may_follow_the_samples() {
    let remarked = COUNTS.replace("\tc\n", "\tc\tRemarks\n").replace("30/40\n", "30/40\tchecked\n");
    assert_eq!(fits_of(remarked, META, "--meta meta"), fits_of(COUNTS, META, "--meta meta"));
}

#[test]
fn every_layout_gives_the_same_fits() {
    let clean = fits_of(COUNTS, META, "--meta meta");
    assert!(clean[0][0] > 0.1 && clean.len() == 2);
    for counts in resaved(COUNTS)
        .into_iter()
        .chain([",", ";", " "].map(|separator| COUNTS.replace('\t', separator).into()))
    {
        assert_eq!(fits_of(counts, META, "--meta meta"), clean);
    }
    for meta in
        resaved(META).into_iter().chain(["Pop,Sample,Generation\nx,C,130\nx,A,100\nx,B,112".into()])
    {
        assert_eq!(fits_of(COUNTS, meta, "--meta meta"), clean);
    }
    let diplo_locus =
        "ID\td1\tn1\td2\tn2\td3\tn3\nfirst\t5\t40\t14\t40\t30\t40\nsecond\t20\t40\t0\t0\t17\t40\n";
    for counts in resaved(diplo_locus) {
        assert_eq!(fits_of(counts, "", "--times 0,12,30"), clean);
    }
    let missing_first = "second\t20\t40\tNA\tNA\t17\t40\nfirst\t5\t40\t14\t40\t30\t40\n";
    assert_eq!(fits_of(missing_first, "", "--times 0,12,30"), [&clean[1][..], &clean[0]]);
    let long = "Pos,Generation,Total,Count\n900,30,40,17\n100,0,40,5\n100,12,40,14\n100,30,40,30\n900,0,40,20\n900,12,40,NA\n";
    for counts in resaved(long) {
        assert_eq!(fits_of(counts, "", ""), clean);
    }
    let sync = "chr1\t100\tA\t35:5:0:0:0:0\t26:14:0:0:0:0\t10:30:0:0:0:0\nchr1\t900\tG\t0:0:20:20:0:0\t0:0:0:0:0:0\t0:0:17:23:1:0\n";
    let pooled = fits_of(COUNTS, META, "--meta meta --pool-diploid 25");
    assert!(pooled[0][1] > clean[0][1]);
    let shuffled = "c\t30\tpop0\na\t0\tpop0\nb\t12\tpop0\n";
    for header in ["chr\tpos\tref\ta\tb\tc", "a\tb\tc"] {
        let counts = format!("{header}\n{sync}");
        assert_eq!(fits_of(counts, shuffled, "--meta meta --pool-haploid 50"), pooled);
    }
    for counts in resaved(sync) {
        assert_eq!(fits_of(counts, META, "--meta meta --pool-haploid 50"), pooled);
    }
}

#[test]
fn bad_counts_name_their_line() {
    let scratch = Scratch::new();
    scratch.write("meta", META);
    for (from, to, phrases) in [
        ("17/40", "41/40", ["line 3", "above its total"]),
        ("\tc", "\td", ["line 1", "not in the meta"]),
        ("900", "100", ["line 3", "repeats"]),
    ] {
        scratch.write("counts", COUNTS.replace(from, to));
        scratch.fails("series --counts counts --meta meta --out fit", &phrases);
    }
    for (counts, flags, phrases) in [
        ("a,about 5,40,14,40\nb,5,40,9,40", "--times 0,9", ["line 1", "not a count"]),
        ("a,5,40,14,40\nTotal,5,40,14,40", "--times 0,9", ["line 2", "totals"]),
        ("pop,gen,k,n\nx,0,1,9\n<b>x</b>,5,2,9", "", ["line 3", "HTML"]),
        ("pop,gen,k,n\nx,0,1,9\nx&nbsp;,5,2,9", "", ["line 3", "HTML"]),
        ("pop,gen,k,n\nx,0,1,9\n\x1b[31mx\x1b[0m,5,2,9", "", ["line 3", "colour code"]),
        ("pop,gen,k,n\nx,0,1,9\nx,3,1,9\nx\ty,5,2,9", "", ["line 4", "a tab"]),
        ("gen\tk\tn\tpop\n0\t1\t9\thot\n5\t2\t9\th\tot", "", ["line 3", "a tab"]),
        ("pop,gen,k,n\nx,0,1,9\nx,5,2,9\n,5,3,18", "", ["line 4", "no population"]),
        ("pop,gen,k,n\nx,0,1,9\nx,5,2,9\ny,5,3,18", "", ["fewer than 20 loci", "give them"]),
    ] {
        scratch.write("counts", counts);
        scratch.fails(&format!("series --counts counts {flags} --out fit"), &phrases);
    }
    scratch.write("counts", COUNTS);
    scratch.write("meta", META.replace("30", "1.030"));
    scratch.fails("series --counts counts --meta meta --out fit", &["line 3", "thousands"]);
    let row = |i: usize| format!("{},{},3,10\n", i % 4, i / 4 * 10);
    scratch.write(
        "counts",
        format!("pop,generation,count,total\n{}", (0..8).map(row).collect::<String>()),
    );
    scratch.fails("series --counts counts --N 100 --migration 0.01 --out fit", &["three"]);
}

#[test]
#[ignore = "it needs the data in CLUES_SHARED"]
fn one_population_meets_its_references() {
    let scratch = Scratch::with_shared_data();
    let table = std::fs::read_to_string(shared().join("reference/series.tsv")).unwrap();
    assert!(rows(&table).len() >= 5);
    for row in rows(&table) {
        let (files, locus) = (row[0], row[1]["locus".len()..].parse::<usize>().unwrap() - 1);
        let flags = format!(
            "--counts data/{files}_counts.txt --meta data/{files}_meta.txt --N {} --sMax {}",
            row[2], row[3]
        );
        let (found, expected) = (&fits(&scratch, &flags)[locus], numbers(&row[4..8].join(",")));
        assert_close(files, found[4], expected[0], 0.05 + 0.003 * expected[0].abs());
        assert_close(files, found[2], expected[1], 0.05 + 0.003 * expected[1]);
        assert_close(files, found[0], expected[2], 0.05 * expected[3]);
        assert_close(files, found[1], expected[3], 0.05 * expected[3]);
    }
}

#[test]
#[ignore = "it needs the data in CLUES_SHARED"]
fn two_populations_meet_their_references() {
    let shared = shared();
    let mut job = SeriesJob::default();
    for name in ["counts", "meta"] {
        job.set(
            name,
            shared.join(format!("data/series/two_populations_{name}.txt")).to_str().unwrap(),
        )
        .unwrap();
    }
    for option in "n_haploid pop0=200,n_haploid pop1=300,migration pop1>pop0=0.02,migration pop0>pop1=0.005,mutation 1e-4".split(',') {
        let (name, value) = option.split_once(' ').unwrap();
        job.set(name, value).unwrap();
    }
    let diffusion = job.open(&Runtime::default()).unwrap();
    let table = std::fs::read_to_string(shared.join("reference/two_populations.tsv")).unwrap();
    assert!(rows(&table).len() >= 8);
    for row in rows(&table) {
        let locus =
            diffusion.series().loci().iter().position(|locus| locus.chrom == row[0]).unwrap();
        let values = numbers(&row[1..].join(","));
        let found = diffusion.log_likelihoods(locus, &[&values[..2]]).unwrap()[0];
        assert_close(row[0], found, values[2], 0.05 + 0.003 * values[2].abs());
    }
}

#[test]
fn scattered_copies_of_one_signal_are_one_region() {
    let (scratch, mut counts) = (Scratch::new(), String::from("pos,gen,k,n\n"));
    for (locus, t) in (0..60).flat_map(|locus| (0..8).map(move |t| (locus, t))) {
        let count =
            if locus % 10 == 0 { 20 + 8 * t + 5 * (t % 2) } else { 45 + (locus * t * t) % 11 };
        counts += &format!("{locus}000,{},{count},100\n", 10 * t);
    }
    scratch.write("counts", counts);
    scratch.run("series --counts counts --N 5000 --kappa 1 --out fit");
    let regions = scratch.read("fit_regions.tsv");
    assert_eq!(
        rows(&regions).iter().map(|row| [row[1], row[2]]).collect::<Vec<_>>(),
        [["0", "50000"]]
    );
}

#[test]
fn each_population_has_its_own_estimate() {
    let scratch = Scratch::new();
    let row = |t: i32| format!("up,{},{},100\nflat,{0},50,100\n", 10 * t, 20 + 20 * t);
    scratch.write("counts", format!("pop,gen,k,n\n{}", (0..4).map(row).collect::<String>()));
    for migration in ["none", "0.001"] {
        let own = fits(
            &scratch,
            &format!("--counts counts --N 500 --selection own --migration {migration}"),
        );
        // The log odds rise by 2.8 in 30 generations, at s / 2 in each.
        assert_close("up", own[0][0], 0.19, 0.02);
        assert_close("flat", own[1][0], 0.0, 0.01);
    }
}

#[test]
#[ignore = "it needs the data in CLUES_SHARED"]
fn threads_change_nothing_and_only_sweeps_are_called() {
    let scratch = Scratch::with_shared_data();
    let regions = [1, 2].map(|threads| {
        scratch.run(&format!("series --counts data/series/sweeps_counts.txt --meta data/series/sweeps_meta.txt --threads {threads} --out fit"));
        scratch.read("fit_regions.tsv")
    });
    assert_eq!(regions[0], regions[1]);
    let calls = rows(&regions[0]).into_iter().filter(|row| numbers(row[6])[0] <= 0.05);
    let chromosomes: Vec<usize> = calls.map(|row| row[0]["chr".len()..].parse().unwrap()).collect();
    assert!((2..=5).all(|sweep| chromosomes.contains(&sweep)), "{chromosomes:?}");
    assert!(chromosomes.iter().all(|&chromosome| chromosome <= 5), "{chromosomes:?}");
}

#[test]
fn a_few_copies_that_fall_together_are_neither_significant_nor_a_lead() {
    let scratch = Scratch::new();
    let row = |position: u32, counts: [u32; 11]| {
        (0..).zip(counts).map(move |(i, count)| format!("1 {position} {} {count} 50\n", 16 * i))
    };
    let rows_in = row(10, [3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])
        .chain(row(20, [15, 16, 19, 20, 21, 24, 26, 27, 30, 31, 33]))
        .chain(row(30, [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]));
    scratch.write(
        "counts",
        format!("chrom pos generation count total\n{}", String::from_iter(rows_in)),
    );
    let fits = fits(&scratch, "--counts counts --N 3000 --start uniform");
    assert_close("a singleton's p-value", fits[2][3].min(1.0 / 11.0), 1.0 / 11.0, 1e-6);
    assert_eq!(rows(&scratch.read("fit_regions.tsv"))[0][3], "20");
}

/// Many loci get narrow passes, and no likelihoods far from their peaks. A few get every one in full.
#[test]
fn loci_fit_the_same_among_many() {
    use rand::{RngExt, SeedableRng};
    let rng = &mut rand_pcg::Pcg64::seed_from_u64(1);
    // Steps from those of drift to ones that nothing explains.
    let locus = |position: i32| {
        let (mut count, step) = (rng.random_range(1..200), 2 << (position % 7));
        let row = |generation: i32| {
            count = (count + rng.random_range(-step..=step)).clamp(0, 200);
            format!("1 {position} {generation} {count} 200\n")
        };
        [0, 10, 20, 40].map(row).concat()
    };
    let (scratch, loci): (_, Vec<String>) = (Scratch::new(), (1..=280).map(locus).collect());
    let fits = |loci: &[String]| {
        scratch.write("counts", format!("chrom pos generation count total\n{}", loci.concat()));
        scratch.run("series --counts counts --N 5000 --start uniform --out fit");
        let table = scratch.read("fit_loci.tsv");
        let varying = rows(&table).into_iter().filter(|row| row[2] != "NA");
        varying.map(|row| [2, 4, 6, 11, 12].map(|i| numbers(row[i])[0])).collect::<Vec<_>>()
    };
    let apart = loci.chunks(140).flat_map(fits);
    for (among, alone) in fits(&loci).concat().into_iter().zip(apart.flatten()) {
        assert_close("a figure", among, alone, 2e-3);
    }
}

#[test]
fn columns_are_read_by_their_names() {
    let clean = fits_of(COUNTS, META, "--meta meta");
    let numbered = "sample timepoint generation\na 1 0\nb 2 12\nc 3 30";
    assert_eq!(fits_of(COUNTS, numbered, "--meta meta"), clean);
    assert_eq!(fits_of("x 5 40 14 40 30 40", "", "--times -30,-18,0"), clean[..1]);
    for (long, loci) in [
        ("chr,pos,gen,k,n\nchr1,5,0,5,40\n1,5,12,14,40\n1,5,20,3,NA\nCHR1,5,30,30,40", 1),
        ("id,gen,k,n\na,0,5,40\nb,12,14,40\nc,30,30,40", 1),
        ("snp,gen,k,n\nx,0,5,40\nx,12,14,40\nx,30,30,40\ny,0,20,40\ny,30,17,40", 2),
    ] {
        let fits = fits_of(long, "", "");
        assert_eq!(fits.len(), loci);
        for (found, expected) in fits.concat().iter().zip(clean[..loci].concat()) {
            assert_close(long, *found, expected, 1e-3);
        }
    }
    let pooled = fits_of(COUNTS, META, "--meta meta --pool-haploid 10");
    let meta = "sample gen pool_diploid\na 0 5\nb 12 5\nc 30 5";
    assert_eq!(fits_of(COUNTS, meta, "--meta meta"), pooled);
    let long = "gen k n pool_haploid\n0 5 40 10\n12 14 40 10\n30 30 40 10";
    assert_eq!(fits_of(long, "", ""), pooled[..1]);
}

#[test]
fn a_column_of_replicates_makes_replicates() {
    let rows = "1 0 10 50\n1 10 25 50\n2 0 30 50\n2 10 28 50";
    let apart = fits_of(format!("pop gen k n\n{rows}"), "", "--replicates");
    assert_eq!(fits_of(format!("replicate gen k n\n{rows}"), "", ""), apart);
    let counts = "- - a b c d\n1 5 10/50 25/50 30/50 28/50";
    let meta = "sample gen pop rep\na 0 hot 1\nb 10 hot 1\nc 0 hot 2\nd 10 hot 2";
    assert_eq!(fits_of(counts, meta, "--meta meta"), apart);
}

#[test]
fn what_is_ambiguous_is_refused() {
    let scratch = Scratch::new();
    let dated = "gen k n\n100 1 9\n140 2 9";
    for (counts, flags, phrase) in [
        ("day,count,total\n0,1,9\n5,2,9", "", "no column for generation"),
        ("pos allele gen k n\n1 A 0 1 9\n1 C 5 2 9", "", "an earlier row counts A"),
        ("pos gen k n pool_size\n1 0 1 9 20\n2 0 2 9 30", "", "a second size"),
        ("pos gen k n\n1.200 0 1 9\n1.200 5 2 9", "", "decimals or thousands"),
        ("pop gen k n\nhot 0 1 9\nHot 5 2 9", "", "only in case"),
        ("chr pos gen k n\n2 1 0 1 9\nNA 1 5 2 9", "", "not a chromosome"),
        (dated, "--N 500 1000", "a name for each"),
        (dated, "--N 0:2000,120:50", "take 100 from"),
    ] {
        scratch.write("counts", counts);
        scratch.fails(&format!("series --counts counts {flags} --out fit"), &[phrase]);
    }
}

#[test]
fn the_order_of_the_rows_does_not_move_migrants() {
    let mut rows = ["a 0 10 50", "a 20 41 50", "b 0 8 50", "b 20 3 50"];
    let flags = "--migration b>a=0.01 a>b=0.05";
    let forward = fits_of(format!("pop gen k n\n{}", rows.join("\n")), "", flags);
    rows.reverse();
    assert_eq!(fits_of(format!("pop gen k n\n{}", rows.join("\n")), "", flags), forward);
}

/// The first parameter, and the least q-value, of counts that are simulated and then fitted.
fn size_and_q_value(simulation: &str, flags: &str) -> [f64; 2] {
    let scratch = Scratch::new();
    scratch.run(&format!("simulate {simulation} --out x"));
    scratch.run(&format!("series --counts x_counts.txt --meta x_meta.txt {flags} --out fit"));
    [("parameters", 1), ("regions", 6)].map(|(table, column)| {
        let table = scratch.read(&format!("fit_{table}.tsv"));
        rows(&table).first().map_or(1.0, |row| numbers(row[column])[0])
    })
}

#[test]
fn a_sweep_that_ends_between_two_samples_is_called() {
    let sweep = "--N 2000 --s 0.2 --start 0.7 --times 0,50,100,150,200,250";
    assert!(size_and_q_value(sweep, "--N 2000")[1] < 0.01);
}

#[test]
fn a_tiny_size_has_a_narrow_interval() {
    let scratch = Scratch::new();
    scratch.run("simulate --N 12 --times 0,2,4,6,8 --loci 1000 --out x");
    scratch.run("series --counts x_counts.txt --meta x_meta.txt --out fit");
    for size in numbers(&rows(&scratch.read("fit_parameters.tsv"))[0][1..4].join(",")) {
        assert_close("the size, and its interval's ends", size, 12.0, 2.0);
    }
}

#[test]
fn unlinked_loci_that_look_alike_still_show_their_drift() {
    let design = "--times 0,10,20,30,40,50 --loci 1000";
    assert_close("a small size", size_and_q_value(&format!("--N 20 {design}"), "")[0], 20.0, 2.0);
    let [size, q_value] = size_and_q_value(&format!("--N 0:1000,20:30,30:1000 {design}"), "");
    assert_close("a bottleneck's harmonic mean", size, 134.0, 30.0);
    assert!(q_value > 0.05);
}

#[test]
fn the_way_that_time_runs_is_never_guessed() {
    let scratch = Scratch::new();
    scratch.write("wide", COUNTS);
    let unclear =
        ["time", "T", "Date", "timepoint", "year"].map(|name| (name, "rename it generation"));
    let ages = ["age", "YBP", "years_BP", "generations_ago"].map(|name| (name, "runs backward"));
    for (name, cure) in unclear.into_iter().chain(ages) {
        scratch.write("long", format!("{name}\tderived\ttotal\n30\t5\t40\n0\t30\t40\n"));
        scratch.fails("series --counts long --out fit", &[name, cure]);
        // A header that is wider than its rows is no title.
        for more in ["", "\tsite\tnotes"] {
            scratch.write("meta", format!("sample\t{name}\tpop{more}\n{META}"));
            scratch.fails("series --counts wide --meta meta --out fit", &[name, cure]);
        }
    }
    let both = "age gen k n\n30 0 5 40\n18 12 14 40\n0 30 30 40";
    assert_eq!(fits_of(both, "", ""), fits_of(COUNTS, META, "--meta meta")[..1]);
}

#[test]
fn populations_that_are_spelled_almost_alike_are_refused() {
    let add = |names: [&str; 2]| {
        let mut series = clues::Series::default();
        names.into_iter().try_for_each(|name| series.add_sampling(name, 0, None).map(drop))
    };
    for names in [
        ["north.", "north"],
        ["north sea", "North_Sea"],
        ["north", "north\u{a0}\u{200b}"],
        ["pop-1", "pop1"],
        ["pop1", "pop\u{ff11}"],
        ["Z\u{fc}rich", "Zu\u{308}rich"],
        ["\u{c9}vora", "\u{e9}vora"],
    ] {
        assert_refused(add(names), &["spell them alike"]);
    }
    for names in [["1_11", "11_1"], ["1.5", "15"], ["-5", "5"], ["gfp+", "gfp-"], ["北", "南"]] {
        assert!(add(names).is_ok(), "{names:?}");
    }
}
