//! What a cell or a line says, as the usual programs write them.

use super::{assert_likelihoods, eigenstrat, site, vcf};
use crate::support::{assert_close, assert_refused, column};

#[test]
fn no_reads_is_no_call() {
    for row in [
        "A . GT:DP 1/1:9 0/0:0",
        "A . GT:DP:AD:GQ:PL 1/1:9:.:30:. 0/0:0:0,0:1:0,3,29",
        "A . GT:GL:DP 1/1:.:9 0/0:0,-1,-3:0",
        "A . GT:GP:DP 1/1:0,0,1:9 0/0:1,0,0:0",
        "A . GT:PL:AD 1/1:.:. 0/0:0,3,29:0,0",
        "A,<NON_REF> . GT:AD 1/1:. 0/0:0,0,0",
    ] {
        assert_likelihoods(&site(row, ""), &[&[0., 0., 1.]]);
    }
    assert_likelihoods(&site("A . GT:AD 1/1:0,9 0/0:0,0", "field=GT"), &[&[0., 0., 1.]]);
    assert_likelihoods(&site("A . GT:DP 1/1:1 0/0:2", ""), &[&[0., 1.], &[1., 0., 0.]]);
}

#[test]
fn a_posterior_loses_its_prior() {
    // Likelihoods of 1, 0.5 and 0.25, and then none, under the proportions 0.64, 0.32 and 0.04.
    let informed = [0.64, 0.16, 0.01].map(|p: f64| (p / 0.81).to_string()).join(",");
    let cells = format!("GP {informed} 0,1,0{}", " 0.64,0.32,0.04".repeat(3));
    for (info, options, origin) in [
        ("AF=0.4;RAF=0.2", "", "0.200, from INFO/RAF"),
        ("RAF=0.4;EUR=0.2", "gp_prior=EUR", "INFO/EUR"),
        (".", "", "uninformed samples share"),
    ] {
        let site = site(&format!("A {info} {cells}"), options);
        let found = site.evidence.samples[0].likelihoods().iter();
        found.zip([1.0, 0.5, 0.25]).for_each(|(&found, l)| assert_close(info, found, l, 1e-9));
        assert!(site.notes().concat().contains(origin), "{:?}", site.notes());
    }
    let by_mean = site("A . GP 0.5,0.5,0 0,0,1 0.5,0.5,0 0.333,0.333,0.333", "");
    assert_likelihoods(&by_mean, &[&[1., 0.5, 0.], &[0., 0., 1.], &[1., 0.5, 0.]]);
    assert!(by_mean.notes().concat().contains("the samples' mean"));
}

#[test]
fn a_dosage_is_a_posterior() {
    let site = site("A RAF=0.25 DS 0 1 2 1.5 0.5", "");
    let expected: [&[f64]; 4] = [&[1., 0., 0.], &[0., 1., 0.], &[0., 0., 1.], &[0., 1. / 6., 1.]];
    assert_likelihoods(&site, &expected);
    assert_eq!(site.genotypes.unwrap().field(), "DS");
    let unstated = super::site("A . DS 0.5 0.5 0.5 2", "");
    assert_likelihoods(&unstated, &[&[0., 0., 1.]]);
}

#[test]
fn the_scale_of_gp_belongs_to_the_file() {
    assert_likelihoods(&site("A . GP 1.001,0,0 0,1.001,0", ""), &[&[1., 0., 0.], &[0., 1., 0.]]);
    let statuses =
        |rows: &[&str]| column(&vcf(rows).scan("--vcf g.vcf --ages ages --N 1000"), "status");
    let found =
        statuses(&["A . GP 1,0,0 1,0,0", "A . GP 1,0,0 0,30,40", "A . GP 0.2,0.2,0.2 1,0,0"]);
    assert_eq!(found, "monomorphic malformed malformed");
    assert_eq!(statuses(&["A . GP 100,0,0 0,100,0", "A . GP -1,1,1 ."]), "malformed malformed");
    let phred = vcf(&["A . GP 0,30,40 40,30,0", "A . GP 0,1,1 ."]);
    let site = phred.site("genotypes=g.vcf ages=ages gp_prior=flat position=rs1").unwrap();
    assert_likelihoods(&site, &[&[1., 10f64.powf(-0.1), 10f64.powf(-0.1)]]);
}

#[test]
fn a_spanning_deletion_is_no_allele() {
    assert_likelihoods(&site("A,* . GT 0/2 0/1 2/2", ""), &[&[1., 0.], &[0., 1., 0.]]);
    let row = "*,A . GT:PL 1/2:90,90,90,90,0,30 0/2:20,90,90,0,90,10 ./.:30,0,90,90,90,90";
    assert_likelihoods(&site(row, ""), &[&[0., 1.], &[0.01, 1., 0.1]]);
    assert_refused(vcf(&["* . GT 0/1 1/1"]).site("genotypes=g.vcf ages=ages"), &["deletion"]);
}

#[test]
fn an_ad_of_one_value_gives_way() {
    let varscan = site("A . GT:RD:AD 0/0:9:0 0/1:5:5", "");
    assert_likelihoods(&varscan, &[&[1., 0., 0.], &[0., 1., 0.]]);
    assert_eq!(varscan.genotypes.unwrap().field(), "GT");
}

#[test]
fn unused_text_need_not_be_utf8() {
    let scratch = vcf(&["A NOTE=caf? GT 0/1 1"]);
    let text = format!("##source=caf?\n{}", scratch.read("g.vcf"));
    scratch
        .write("g.vcf", text.bytes().map(|b| if b == b'?' { 0xe9 } else { b }).collect::<Vec<_>>());
    scratch.write("ages", b"id\tplace\tage\na\tN\xeemes\t1\nb\tK\xf6ln\t2\n");
    let site = scratch.site("genotypes=g.vcf ages=ages").unwrap();
    assert_likelihoods(&site, &[&[0., 1., 0.], &[0., 1.]]);
}

#[test]
fn a_file_cut_in_its_last_cell_is_refused() {
    for row in ["GT:PL 0/0:0,9,90 0/1:20,0,105", "GT 1 0/0 0/1", "GT:DS 0/0:0 0/1:0.95"] {
        let scratch = vcf(&[&format!("A . {row}")]);
        let (whole, cell) = (scratch.read("g.vcf"), row.rsplit(' ').next().unwrap());
        for cut in 2..=cell.len() {
            scratch.write("g.vcf", &whole[..whole.len() - cut]);
            assert_refused(scratch.site("genotypes=g.vcf ages=ages"), &["cut short"]);
        }
    }
}

#[test]
fn eigenstrat_names_and_labels() {
    let (scratch, _) = eigenstrat();
    scratch.write("p.snp", "rs1 2 0.01 1000 A G\nrs2;rs3,4 2 0.02 2000 A G\n");
    scratch.write("p.geno", "012012\n012012\n");
    scratch.write("p.ind", scratch.read("p.ind").replacen("Pop", "Ignore", 2));
    let rows: String = (0..6).map(|i| format!("I{i}\t{i}00\tP\n")).collect();
    scratch.write("p.anno", format!("Genetic ID\tDate mean in BP\tGroup ID\n{rows}"));
    for groups in ["", "groups=P"] {
        let site = scratch.site(&format!("genotypes=p generation_time=9 position=rs2 {groups}"));
        let site = site.unwrap();
        assert_eq!(site.variant.to_string(), "2:2000 (rs2;rs3,4)");
        assert_eq!(site.evidence.samples.len(), 4);
    }
}

#[test]
fn a_packed_file_knows_its_names() {
    let scratch = vcf(&["A . GT 0 0"]);
    // a and b are 97 and 98, so their hash is 97 * 17 ^ 98; that of "r1" is 114 * 23 + 49.
    let header = format!("GENO 2 1 {:x} {:x}", (97 * 17) ^ 98, 114 * 23 + 49);
    scratch.write("p.geno", format!("{header:\0<48}{:\0<48}", '\x10'));
    let read = |ind: &str, snp: &str, options: &str| {
        scratch.write("p.ind", ind);
        scratch.write("p.snp", format!("{snp} 1 0 5 A G\n"));
        scratch.site(&format!("genotypes=p ages=ages {options}"))
    };
    let (same, sorted) = ("a U P\nb U P\n", "b U P\na U P\n");
    assert_likelihoods(&read(same, "r1", "").unwrap(), &[&[0., 0., 1.], &[0., 1., 0.]]);
    assert_refused(read(sorted, "r1", ""), &["hash_check", ".ind"]);
    assert_refused(read(same, "r2", ""), &["hash_check", ".snp"]);
    assert_eq!(read(same, "r2", "no_hash_check=true").unwrap().variant.id, "r2");
    for option in ["error_rate=0.1", "ancestral=AA", "field=PL", "ancestry=1", "gp_prior=flat"] {
        assert_refused(read(same, "r1", option), &[option.split('=').next().unwrap(), "VCF"]);
    }
}

#[test]
fn an_option_is_used_or_refused() {
    let scratch = vcf(&["A . GT:PL:AD:AP 0|1:9,0,9:1,1:1|1 1|1:9,3,0:0,1:1|1"]);
    scratch.write("ages", "id generation\na 1\nb 2\n");
    for options in [
        "error_rate=0.1",
        "gp_prior=flat",
        "pseudo_haploid=all",
        "no_hash_check=true",
        "ancestral=AA",
        "field=PL ancestry=1",
        "group_column=pop",
        "chrom_ploidy=1=triploid",
    ] {
        let refusal = scratch.site(&format!("genotypes=g.vcf ages=ages {options}"));
        assert_refused(refusal, &[options.split('=').next().unwrap()]);
    }
    scratch.write("t.newick", "((0:1,1:1):1,2:2);\n");
    for option in ["id_column=a", "group_column=a", "error_rate=0.1", "pseudo_haploid=none"] {
        let refusal = scratch.site(&format!("trees=t.newick {option}"));
        assert_refused(refusal, &[option.split('=').next().unwrap()]);
    }
    let shared = scratch.site("genotypes=g.vcf ages=ages generation_time=28");
    assert_eq!(shared.unwrap().evidence.samples[1].age(), 2.0);
}
