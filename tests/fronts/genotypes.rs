//! VCF, EIGENSTRAT and tables of ages. BCF and bgzip are tested in `tests/python`, against bcftools.

mod ages;
mod calls;
mod ploidy;

use clues::formats::{self, AgeOptions};
use clues::source::Site;

use crate::support::{Scratch, assert_close, assert_refused, column, resaved};

/// With samples a, b, c and so on, 10, 20, 30 generations old. Rows run from ALT to the last sample.
fn vcf(rows: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    let names: Vec<String> =
        ('a'..='z').take(rows[0].split(' ').count() - 3).map(String::from).collect();
    let record = |(i, row): (usize, &&str)| {
        format!("1 {} rs{i} G {}\n", 100 + i, row.replacen(' ', " . . ", 1))
    };
    let records: String = rows.iter().enumerate().map(record).collect();
    let text = format!(
        "##fileformat=VCFv4.2\n#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT {}\n{records}",
        names.join(" ")
    );
    scratch.write("g.vcf", text.replace(' ', "\t"));
    scratch.write(
        "ages",
        names.iter().zip(1..).map(|(name, i)| format!("{name} {i}0\n")).collect::<String>(),
    );
    scratch
}

fn site(row: &str, options: &str) -> Site {
    vcf(&[row]).site(&format!("genotypes=g.vcf ages=ages {options}")).unwrap()
}

#[track_caller]
fn assert_likelihoods(site: &Site, expected: &[&[f64]]) {
    let found: Vec<&[f64]> =
        site.evidence.samples.iter().map(|sample| sample.likelihoods()).collect();
    assert!(found.iter().map(|l| l.len()).eq(expected.iter().map(|l| l.len())), "{found:?}");
    found
        .concat()
        .into_iter()
        .zip(expected.concat())
        .for_each(|(found, expected)| assert_close("likelihood", found, expected, 1e-12));
}

#[test]
fn each_field_has_its_own_scale() {
    let expected: [&[f64]; 2] = [&[0.01, 1.0, 0.1], &[1.0, 0.001]];
    for row in [
        "A . GL -3,-1,-2 0,-3",
        "A . PL 20,0,10 0,30",
        "A RAF=0.5 GP 0.0047393364928910,0.947867298578199,0.047393364928910 0.999,0.000999",
        "A,<*> . PL 20,0,10,9,9,9 0,30,9",
        "<NON_REF>,A . PL 20,9,9,0,9,10 0,9,30",
    ] {
        assert_likelihoods(&site(row, ""), &expected);
    }
    assert_likelihoods(&site("A . GP 20,0,10 0,30", "gp_prior=flat"), &expected);
    assert_likelihoods(
        &site("A . GT:AD 0/1:0,2 1:0,1", "error_rate=0.1"),
        &[&[1. / 81., 25. / 81., 1.0], &[1. / 9., 1.0]],
    );
    assert_likelihoods(&site("A . GT 0|1 1 ./. . ./0", ""), &[&[0., 1., 0.], &[0., 1.], &[1., 0.]]);
}

#[test]
fn the_best_field_is_used_and_named() {
    let row = "A . GT:GP:PL 0/1:0,1,0:0,10,20 1/1:.:. 0/0 0/1:.:0,0,0 ./.:.:.,.,.";
    let best = site(row, "");
    assert_likelihoods(&best, &[&[1.0, 0.1, 0.01], &[0., 0., 1.], &[1., 0., 0.]]);
    assert!(best.notes().concat().contains("from PL+GT: 3 samples used; 2 without a genotype."));
    assert_likelihoods(&site(row, "field=gp"), &[&[0., 1., 0.]]);
}

#[test]
fn ancestry_picks_haplotypes() {
    let picked = site("A . GT:AP 0|1:2|1 0|1:1|2 1|1:1|1 0/1:1|2 0|1:. 1/1:2|1", "ancestry=1");
    assert_likelihoods(&picked, &[&[0., 1.], &[1., 0.], &[0., 0., 1.], &[0., 1.]]);
}

#[test]
fn polarising_names_the_derived_allele() {
    let scratch = vcf(&["A AA=a||| GT 0 1", "A AA=G GT 0 1", "A AA=. GT 0 1"]);
    scratch.write("table", "Chr,Position,Ancestral allele\nchr1,100,A\n1.0,101,G\n");
    for ancestral in ["AA", "table"] {
        let rows =
            scratch.scan(&format!("--vcf g.vcf --ages ages --N 1000 --ancestral {ancestral}"));
        assert_eq!(
            ["allele", "polarised", "s"].map(|name| column(&rows, name)),
            ["G A A", "1 1 0", "0.1 -0.1 -0.1"]
        );
    }
}

#[test]
fn a_bad_site_gets_a_status() {
    let scratch = vcf(&[
        "AT . GT 0 1",
        "A,T . GT 0 2",
        ". . GT 0 0",
        "A . GT . .",
        "A . GT 0 0",
        "A . GT 0/0/1 0",
        "A . PL 0,x,3 0,1,2",
        "A . GT 0",
        "A . GT 0 3",
        "A . GQ 1 1",
    ]);
    let rows = scratch.scan("--vcf g.vcf --ages ages --N 1000");
    let statuses = "multiallelic monomorphic no_data monomorphic unclear_ploidy malformed malformed malformed no_data";
    assert_eq!(
        (rows[0]["allele"].as_str(), column(&rows[1..], "status").as_str()),
        ("AT", statuses)
    );
    assert!(rows[6]["note"].contains("line 9") && rows[0]["p_value"] != "NA");

    let whole = scratch.read("g.vcf");
    scratch.write("g.vcf", &whole[..whole.len() - 3]);
    scratch.fails("scan --vcf g.vcf --ages ages --N 1000 --out other", &["line 12", "cut short"]);
}

#[test]
fn sex_chromosomes_need_a_ploidy() {
    let scratch = vcf(&["A . GT 0/1 1/1", "A . GT 0/1 1"]);
    scratch.write("g.vcf", scratch.read("g.vcf").replace("\n1\t", "\nchrX\t"));
    let read =
        |position: &str| scratch.site(&format!("genotypes=g.vcf ages=ages position={position}"));
    assert_refused(read("X:100"), &["sex chromosome"]);
    assert_likelihoods(&read("101").unwrap(), &[&[0., 1., 0.], &[0., 1.]]);
    scratch.write("ages", "id age sex\na 10 F\nb 20 XY\n");
    assert_likelihoods(&read("100").unwrap(), &[&[0., 1., 0.], &[0., 1.]]);
}

#[test]
fn vcf_however_saved() {
    let scratch = vcf(&["A . GT:PL 0/1:20,0,10 1:30,0"]);
    let clean = scratch.read("g.vcf");
    for content in resaved(&clean).into_iter().chain(
        [clean.replace('\t', " "), clean.replace("1:30,0", "\"1:30,0\"")].map(String::into_bytes),
    ) {
        scratch.write("g.vcf", content);
        assert_likelihoods(
            &scratch.site("genotypes=g.vcf ages=ages").unwrap(),
            &[&[0.01, 1.0, 0.1], &[0.001, 1.0]],
        );
    }
}

#[test]
fn ages_however_saved() {
    let scratch = Scratch::new();
    let read = |content: &[u8], options: &AgeOptions| {
        let individuals = formats::read_ages(&scratch.write("ages", content), options)?;
        Ok(individuals
            .into_iter()
            .map(|individual| (individual.id, individual.age))
            .collect::<Vec<_>>())
    };
    let mut options = AgeOptions { generation_time: Some(25.0), ..AgeOptions::default() };
    let expected = [("a".into(), Some(2.5)), ("b".into(), None), ("c".into(), Some(0.0))];
    let others = [
        "a 62.5\nb NA\nc 0\n",
        "Site;GENID;MeanYBP\nKent, UK;a;62,5\n;;\nFife;b;\nYork;c;-20\n",
        "Libraries,Age at death,Genetic_ID,Date_mean\n\"x;y,z\",30,a,62.5\nx;y;z,40,b,..\nx;y,50,c,0\nx;y,50,c,0\n",
        "\"Genetic ID (suffices: \"\".DG\"\" is diploid)\"\tPersistent Genetic ID\tDate mean in BP in years before 1950 CE [OxCal mu]\tGroup ID\na\t1\t62.5\tX\nb\t2\t..\tX\nc\t3\t0\tY\n",
        "sample generations\na 2.5\nb .\nc 0\n",
    ];
    for content in resaved("sampleId\tsex\tage\na\tM\t62.5\nb\tF\tNA\nc\tF\t0\n")
        .into_iter()
        .chain(others.map(Vec::from))
    {
        assert_eq!(
            read(&content, &options).unwrap(),
            expected,
            "{}",
            String::from_utf8_lossy(&content)
        );
    }
    let grouped = read(b"id\tage\na\t1,250.0\nb\t1.250,0\nc\tnan\n", &options).unwrap();
    assert!(grouped.iter().map(|row| row.1).eq([Some(50.0), Some(50.0), None]));
    let unusual = b"depth,who,when\n1,a,62.5\n2,b,\n3,c,0\n";
    assert_refused(read(unusual, &options), &["id_column", "\"who\""]);
    (options.id_column, options.age_column) = (Some("Who".into()), Some("when".into()));
    assert_eq!(read(unusual, &options).unwrap(), expected);

    let plain = AgeOptions::default();
    assert_refused(
        read(b"id age\na 4000\nb 5000\n", &plain),
        &["generation_time", "look like years"],
    );
    assert_refused(read(b"id MeanYBP\na 40\n", &plain), &["generation_time"]);
    assert_refused(read(b"id age\na 4\na 5\n", &plain), &["line 3", "twice"]);
    assert_refused(read(b"id age\na 4\nb 4-5\n", &plain), &["line 3", "4-5"]);
}

#[test]
fn samples_are_matched_filtered_and_counted() {
    let scratch = vcf(&["A . GT 0 1 0 1 1"]);
    scratch.write(
        "ages",
        "id age pop\nD 0 Kent_IA\nb 20 Kent_BA\nc 30 Fife\ne NA Kent_BA\nz 9 Fife\n",
    );
    let read = |options: &str| scratch.site(&format!("genotypes=g.vcf ages=ages {options}"));
    let counts = "2 samples used; 1 without an age; 2 in other groups; 1 more with an age but not in the file.";
    assert!(read("groups=kent*").unwrap().notes().concat().ends_with(counts));
    assert_refused(read("groups=Kent"), &["groups", "Fife, Kent_BA, Kent_IA"]);
    scratch.write("ages", "id age\nS1 3\n");
    assert_refused(read(""), &["\"a\"", "\"S1\""]);
}

/// Six individuals, of whom the last three are pseudo-haploid, at 90 SNPs.
fn eigenstrat() -> (Scratch, Vec<[u8; 6]>) {
    let scratch = Scratch::new();
    let digits = |snp: u8| {
        [
            snp % 3,
            snp / 3 % 3,
            snp / 9 % 3,
            snp % 2 * 2,
            snp / 2 % 2 * 2,
            [0, 2, 9][usize::from(snp % 3)],
        ]
    };
    scratch.write("p.ind", (0..6).map(|i| format!("  I{i} U Pop\n")).collect::<String>());
    scratch.write(
        "p.snp",
        (0..90).map(|snp| format!("  rs{snp} 2 0.0 {} C T\n", snp + 1)).collect::<String>(),
    );
    scratch.write(
        "p.anno",
        "Version ID\tDate mean in BP\n".to_owned()
            + &(0..6).map(|i| format!("I{i}\t{}\n", 100 * i + 100)).collect::<String>(),
    );
    (scratch, (0..90).map(digits).collect())
}

#[test]
fn eigenstrat_in_each_encoding() {
    let (scratch, digits) = eigenstrat();
    let pack = |digits: Vec<u8>, length: usize| {
        let mut bytes = vec![0; length];
        digits
            .iter()
            .enumerate()
            .for_each(|(i, &digit)| bytes[i / 4] |= digit.min(3) << (6 - 2 * (i % 4)));
        bytes
    };
    let header =
        |kind: &str| format!("{:\0<48}", format!("{kind}       6      90 0 0")).into_bytes();
    let text: Vec<u8> = digits
        .iter()
        .flat_map(|row| row.map(|digit| b'0' + digit).into_iter().chain([b'\n']))
        .collect();
    let by_snp = digits.iter().flat_map(|row| pack(row.to_vec(), 48));
    let by_individual = (0..6).flat_map(|i| pack(digits.iter().map(|row| row[i]).collect(), 23));
    for content in [
        text,
        header("GENO").into_iter().chain(by_snp).collect(),
        header("TGENO").into_iter().chain(by_individual).collect(),
    ] {
        scratch.write("p.geno", &content);
        let read = |options: &str| {
            scratch.site(&format!("genotypes=p generation_time=10 position=rs86 {options}"))
        };
        // The digits are 2, 1, 0, 0, 2 and 9 copies of C.
        let site = read("").unwrap();
        assert_likelihoods(
            &site,
            &[&[1., 0., 0.], &[0., 1., 0.], &[0., 0., 1.], &[0., 1.], &[1., 0.]],
        );
        assert_eq!((site.variant.allele.as_str(), site.evidence.samples[4].age()), ("T", 50.0));
        assert!(
            read("pseudo_haploid=none")
                .unwrap()
                .evidence
                .samples
                .iter()
                .all(|sample| sample.ploidy() == 2)
        );
        scratch.write("p.geno", &content[..content.len() - 7]);
        assert_refused(read(""), &["p.geno"]);
    }
}

#[test]
fn a_vcf_with_no_heterozygote_is_pseudo_haploid() {
    let ploidy = |row: &str| site(row, "").evidence.samples[0].ploidy();
    assert_eq!(ploidy(&format!("A . GT{}", " 0/0 1/1".repeat(10))), 1);
    assert_eq!(ploidy(&format!("A . GT{}", " 0/0 0/1 1/1".repeat(8))), 2);
    assert_eq!(ploidy("A . GT 0/0 1/1"), 2);
}

#[test]
fn a_suffix_counts_only_while_no_bearer_is_heterozygous() {
    let ploidies = |row: &str| {
        let scratch = vcf(&[&["A . GT 0/0 0/0 0/0"; 300][..], &[row]].concat());
        scratch.write("g.vcf", scratch.read("g.vcf").replace("\ta\tb\tc", "\ta.SG\tb.SG\tc.DG"));
        scratch.write("ages", "a.SG 1\nb.SG 2\nc.DG 3\n");
        let site = scratch.site("genotypes=g.vcf ages=ages position=rs300").unwrap();
        site.evidence.samples.iter().map(|sample| sample.ploidy()).collect::<Vec<_>>()
    };
    assert_eq!(ploidies("A . GT 1/1 0/0 1/1"), [1, 1, 2]);
    assert_eq!(ploidies("A . GT 1/1 0/1 1/1"), [2, 2, 2]);
}

#[test]
fn a_person_counts_once_and_placeholders_give_way() {
    let scratch = vcf(&["A . PL:GP 0,0,0:0,1,0 0,0,0:1,0,0 0,0,0:0,0,1 0,0,0:1,0,0"]);
    scratch.write("ages", "id,master_id,age,group\na,1,5,X\nb,1,5,X\nc,2,6,X\nd,3,7,Ignore_X\n");
    let read = || scratch.site("genotypes=g.vcf ages=ages");
    assert_likelihoods(&read().unwrap(), &[&[0., 1., 0.], &[0., 0., 1.]]);
    for header in ["year", "age_kyr"] {
        scratch.write("ages", format!("id {header}\na 5\n"));
        assert_refused(read(), &[header]);
    }
}
