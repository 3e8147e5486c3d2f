//! Real data and reference values, which are kept outside the project.

use clues::formats::{self, SampleOptions};
use clues::{Averaging, Evidence, Locus, Model, Runtime, Sizes};

use crate::support::{Scratch, assert_close, numbers, rows, shared};

fn table(name: &str) -> String {
    std::fs::read_to_string(shared().join("reference").join(name)).unwrap()
}

/// The locus that these flags of `clues infer` describe.
fn locus(flags: &str) -> Locus {
    let data = shared().join("data");
    let (mut model, mut evidence) =
        (Model::new(Sizes::constant(1.0).unwrap()), Evidence::default());
    for (flag, value) in flags.split("--").filter_map(|flag| flag.trim().split_once(' ')) {
        match flag {
            "times" => {
                evidence.trees =
                    formats::read_times(&data.join(value), &Default::default()).unwrap()
            }
            "ancientSamps" | "ancientHaps" => evidence.samples.extend(
                formats::read_samples(&data.join(value), SampleOptions::default()).unwrap(),
            ),
            "N" => model.sizes = Sizes::constant(value.parse().unwrap()).unwrap(),
            "coal" => model.sizes = formats::read_coal(&data.join(value), None).unwrap(),
            "popFreq" => model.frequency = value.parse().unwrap(),
            "tCutoff" => model.cutoff = value.parse().ok(),
            "timeBins" => model.breaks = numbers(&value.replace(' ', ",")),
            "h" => model.dominance = clues::Setting::Fixed(value.parse().unwrap()),
            "sMax" => model.s_max = value.parse().ok(),
            _ => panic!("unknown flag {flag}"),
        }
    }
    Locus::new(model, evidence, &Runtime::default()).unwrap()
}

#[test]
#[ignore = "it needs the data in CLUES_SHARED"]
fn fits() {
    let table = table("locus.tsv");
    assert!(rows(&table).len() >= 14);
    for row in rows(&table) {
        let (case, flags) = (row[0], row[1]);
        let [log_lr, s, se, interval, effective_trees] = [2, 3, 4, 5, 6].map(|i| numbers(row[i]));
        let out = Scratch::new();
        let mut command = out.command(&format!("infer {flags} --CI 0.95 --noAlleleTraj --out"));
        crate::support::succeed(command.arg(out.path("P")).current_dir(shared().join("data")));
        let (inference, intervals) = (out.read("P_inference.txt"), out.read("P_CI.txt"));
        let written = |table: &str| numbers(&rows(table)[0].join(","));
        let fit = locus(flags).fit().unwrap();

        assert_close(case, written(&inference)[0], log_lr[0], 0.05 + 0.003 * log_lr[0]);
        for (i, epoch) in fit.estimates().enumerate() {
            assert_close(case, written(&inference)[4 + 3 * i], s[i], 0.05 * se[i]);
            assert_close(case, epoch.se.unwrap(), se[i], 0.05 * se[i]);
        }
        for (&found, expected) in
            written(&intervals).rchunks(2).next().unwrap().iter().zip(interval)
        {
            assert_close(case, found, expected, 0.05 * se[0]);
        }
        for expected in effective_trees {
            assert_close(case, fit.diagnostics.effective_trees.unwrap(), expected, 0.05 * expected);
        }
    }
}

#[test]
#[ignore = "it needs the data in CLUES_SHARED"]
fn trajectories() {
    let (cases, table) = (table("locus.tsv"), table("trajectory.tsv"));
    assert!(rows(&table).len() >= 56);
    for points in rows(&table).chunk_by(|a, b| a[0] == b[0]) {
        let case = points[0][0];
        let flags = rows(&cases).into_iter().find(|row| row[0] == case).unwrap()[1];
        let posterior = locus(flags).trajectory(Averaging::Fixed(&numbers(points[0][1]))).unwrap();
        let (mean, band) = (posterior.mean(), posterior.band(0.95).unwrap());
        for point in points {
            let (g, expected): (usize, _) =
                (point[2].parse().unwrap(), numbers(&point[3..].join(",")));
            assert_close(case, mean[g], expected[0], 0.002);
            assert_close(case, band[g].lower, expected[1], 0.006);
            assert_close(case, band[g].upper, expected[2], 0.006);
        }
    }
}

#[test]
#[ignore = "it needs the data in CLUES_SHARED"]
fn awkward_inputs() {
    let scratch = Scratch::with_shared_data();
    let with = |file: &str, flags: &str| {
        format!("infer --ancientSamps data/awkward/{file}.txt --tCutoff 350 {flags}")
    };
    let usual = "--N 20000 --popFreq 0.5";
    let clean = scratch.run(&with("clean", usual));
    for file in ["tabs", "scaled_to_max_1", "sums_off_by_rounding"] {
        assert_eq!(scratch.run(&with(file, usual)), clean);
    }
    assert_eq!(
        scratch.run(&with("clean", "--coal data/awkward/unusable_rates.coal --popFreq 0.5")),
        clean
    );
    assert!(scratch.run(&with("one_row", usual)).contains("cannot pin s down"));
    assert!(scratch.run(&with("clean", "--N 20000")).contains("log_lr"));
    scratch.fails(
        &with("ages_in_years", usual),
        &["no ancient sample is within the cutoff", "look like years"],
    );
    let two_groups = with("clean", "--coal data/relate/two_populations.coal.gz");
    scratch.fails(&two_groups, &["--coal-group", "group1", "group2"]);
    assert!(scratch.run(&format!("{two_groups} --coal-group group2")).contains("log_lr"));
}

#[test]
#[ignore = "it needs the data in CLUES_SHARED"]
fn awkward_trees() {
    let scratch = Scratch::with_shared_data();
    let convert = |trees: &str, derived: &str| {
        format!(
            "convert --RelateSamples data/awkward/{trees}.newick --DerivedFile data/awkward/{derived}.txt --out P"
        )
    };
    scratch.fails(&convert("five_leaves", "fixed"), &["every leaf carries"]);
    scratch.fails(&convert("two_blocks", "singleton"), &["100-200, 200-300"]);
    scratch.run(&convert("five_leaves", "singleton"));
    assert_eq!(scratch.read("P_times.txt"), "500\n10,100,1000\n");
    assert!(scratch.run("infer --times P_times.txt --N 20000").contains("log_lr"));
}

#[test]
#[ignore = "it needs the data in CLUES_SHARED"]
fn lactase_from_relate_and_from_a_vcf() {
    let scratch = Scratch::with_shared_data();
    scratch.run("convert --RelateSamples data/lactase/trees.newick.gz --DerivedFile data/lactase/derived.txt --out P");
    assert_eq!(scratch.read("P_derived.txt"), scratch.read("data/lactase/derived_after_flips.txt"));
    let lines =
        |name: &str| scratch.read(name).replace(';', ",").lines().map(numbers).collect::<Vec<_>>();
    let (found, expected) = (lines("P_times.txt"), lines("data/lactase/times.txt"));
    assert!(found.iter().map(Vec::len).eq(expected.iter().map(Vec::len)));
    found
        .concat()
        .into_iter()
        .zip(expected.concat())
        .for_each(|(a, b)| assert_close("time", a, b, 0.01));

    scratch.write(
        "swapped.vcf",
        scratch
            .read("data/lactase/imputed.vcf")
            .replace("\tG\tA\t", "\tA\tG\t")
            .replace("GT:DS:GP", "GT:YY:XX")
            .replace("\t0|0", "\t1/1")
            .replace("\t1|1", "\t0/0"),
    );
    let both = "trees=data/lactase/trees.newick.gz derived=data/lactase/derived.txt ages=data/lactase/sample_info.tsv generation_time=28";
    crate::support::assert_refused(
        scratch.site(&format!("{both} genotypes=swapped.vcf")),
        &["other one"],
    );
    assert!(scratch.site(&format!("{both} genotypes=data/lactase/imputed.vcf")).is_ok());

    let model = "--N 30000 --popFreq 0.47 --tCutoff 536";
    let from_vcf = |flags: &str| {
        scratch.run(&format!("infer --vcf data/lactase/imputed.vcf --ages data/lactase/sample_info.tsv --generation-time 28 {model} {flags}"))
    };
    for field in ["GP", "DS"] {
        let summary = from_vcf(&format!("--field {field}"));
        let after = |name: &str| {
            let rest = summary.split_once(name).unwrap().1;
            numbers(rest.split([' ', ',']).next().unwrap())[0]
        };
        assert_close(field, after(": s = "), 0.0279, 0.0002);
        assert_close(field, after("log_lr = "), 77.0, 0.5);
        assert!(summary.contains("0.161, from INFO/RAF"));
    }
    let from_vcf = from_vcf("--gp-prior flat");
    let from_text =
        scratch.run(&format!("infer --ancientSamps data/lactase/genotypes.txt {model}"));
    assert!(
        [": s = ", "log_lr = "].iter().all(|start| {
            from_vcf.contains(from_text.split_once(start).unwrap().1.lines().next().unwrap())
        }) && from_vcf.contains("GP: 1,015 samples used")
    );
}

#[test]
#[ignore = "it needs the data in CLUES_SHARED"]
fn british_scans() {
    let scratch = Scratch::with_shared_data();
    let scan = |vcf: &str, ages: &str| {
        scratch.scan(&format!("--vcf data/britain/{vcf}.vcf --ages data/britain/{ages}.tsv --generation-time 28.1 --N 10000"))
    };
    let region = scan("lactase_region", "lactase_region_samples");
    let best = region
        .iter()
        .max_by(|a, b| numbers(&a["log_lr"]).partial_cmp(&numbers(&b["log_lr"])).unwrap())
        .unwrap();
    assert_eq!(
        (region.len(), best["id"].as_str(), best["allele"].as_str()),
        (760, "rs4988235", "A")
    );
    assert!(numbers(&best["s"])[0] > 0.0);

    // Each row's counts, against a plain reading of the file.
    let (table, vcf) = (scan("chr22", "individuals"), scratch.read("data/britain/chr22.vcf"));
    assert_eq!(table.len(), 496);
    for (row, line) in table.iter().zip(vcf.lines().filter(|line| !line.starts_with('#'))) {
        let count =
            |call: &str| line.split('\t').skip(9).filter(|&cell| cell == call).count() as f64;
        assert_eq!(numbers(&row["samples"]), [count("0") + count("1")]);
        numbers(&row["sample_frequency"])
            .iter()
            .for_each(|&x| assert_close(line, x, count("1") / (count("0") + count("1")), 1e-6));
    }
}

#[test]
#[ignore = "it needs the data in CLUES_SHARED"]
fn relate_scans() {
    let scratch = Scratch::with_shared_data();
    for (name, sites) in [("modern", 1953), ("with_ancients", 1228)] {
        let anc = format!("data/relate/{name}.anc{}", if name == "modern" { "" } else { ".gz" });
        let table = scratch.scan(&format!(
            "--trees {anc} --branch-lengths fixed --coal data/relate/{name}.coal --tCutoff 100"
        ));
        assert!(table.len() == sites && table.iter().all(|row| row["p_value"] != "NA"));
        // Relate's own ages for the two ends of each mutation's branch.
        for line in scratch.read(&format!("data/relate/{name}.mut")).lines().skip(1).step_by(25) {
            let fields: Vec<&str> = line.split(';').collect();
            let site = scratch
                .site(&format!("trees={anc} branch_lengths=fixed position={}", fields[1]))
                .unwrap();
            let (tree, [begin, end]) =
                (&site.evidence.trees[0], [8, 9].map(|i| numbers(fields[i])[0]));
            assert_eq!(
                format!("{}/{}", site.variant.other_allele, site.variant.allele),
                fields[10]
            );
            assert_close(line, tree.join().unwrap(), end, 1e-4 * end + 0.01);
            if let Some(oldest) = tree.times(clues::EventKind::DerivedCoalescence).last() {
                assert_close(line, oldest, begin, 1e-4 * begin + 0.01);
            }
        }
    }
}

#[test]
#[ignore = "it needs the data in CLUES_SHARED"]
fn other_writers_files() {
    let scratch = Scratch::with_shared_data();
    let names = "SAMPLE0 SAMPLE1 SAMPLE2 SAMPLE3 SAMPLE4 NA00001 NA00002 NA00003 12880A 12881A 12883A 12884A 12885A HG00100 HG00101 HG00102";
    scratch.write(
        "ages",
        names.split(' ').zip(1..).map(|(name, i)| format!("{name} {i}0\n")).collect::<String>(),
    );
    let first = |file: &str, options: &str| {
        let site = scratch.site(&format!("genotypes=data/{file} ages=ages {options}")).unwrap();
        site.evidence.samples[0]
            .likelihoods()
            .iter()
            .map(|l| (l.log10() * 10.0).round())
            .collect::<Vec<_>>()
    };
    let never = f64::NEG_INFINITY;
    for encoding in ["eigenstratgeno", "packedancestrymapgeno", "tgeno"] {
        let file = format!("eigenstrat/example.{encoding}");
        let table = scratch.scan(&format!("--eigenstrat data/{file} --ages ages --N 1000"));
        assert_eq!(
            crate::support::column(&table, "sample_frequency"),
            "0.7 0.4 0.5 0.5 0.6 0.7 0.4"
        );
        assert_eq!(first(&file, "position=rs1111"), [never, never, 0.0]);
    }
    for (file, sites) in [("gl", 15), ("gt_pl", 7), ("mpileup_pl_ad", 502)] {
        assert_eq!(
            scratch.scan(&format!("--vcf data/vcf/{file}.vcf --ages ages --N 1000")).len(),
            sites
        );
    }
    assert_eq!(first("vcf/gl.vcf", "position=20:126310"), [-255.0, 0.0, -132.0]);
    assert_eq!(first("vcf/gl.vcf", "position=rs62584840"), [0.0, -56.0]);
    assert_eq!(first("vcf/gt_pl.vcf", "position=testId"), [0.0, -3.0, -37.0]);
    let pileup = scratch.read("data/vcf/mpileup_pl_ad.vcf");
    let cells: Vec<&str> =
        pileup.lines().find(|line| line.contains("\tT,<*>\t")).unwrap().split('\t').collect();
    let phred = numbers(cells[9].split(':').next().unwrap());
    assert_eq!(
        first("vcf/mpileup_pl_ad.vcf", &format!("position={}", cells[1])),
        [-phred[0], -phred[1], -phred[2]]
    );
}
