//! Files as people save them give the values of clean ones, or an error that says why not.

use clues::EventKind::*;
use clues::formats::{self, SampleOptions};
use clues::{GeneTree, Result, Sample};

use crate::support::{Scratch, assert_refused, gzip, resaved};

fn samples(content: impl AsRef<[u8]>) -> Result<Vec<Sample>> {
    formats::read_samples(&Scratch::new().write("file", content), SampleOptions::default())
}

fn times(content: impl AsRef<[u8]>) -> Result<Vec<GeneTree>> {
    formats::read_times(&Scratch::new().write("file", content), &Default::default())
}

fn coal(content: impl AsRef<[u8]>, group: Option<&str>) -> Result<Vec<(f64, f64)>> {
    Ok(formats::read_coal(&Scratch::new().write("file", content), group)?.periods().to_vec())
}

#[test]
fn samples_however_saved() {
    let clean = "1.5 1 0.5 0\n20 0.25 1 0.25\n";
    let expected = [
        Sample::new(1.5, &[1.0, 0.5, 0.0]).unwrap(),
        Sample::new(20.0, &[0.25, 1.0, 0.25]).unwrap(),
    ];
    let others = [
        clean.replace(' ', "\t"),
        clean.replace(' ', ","),
        clean.replace(' ', ", "),
        clean.replace(' ', "   "),
        clean.replace(' ', ";").replace('.', ","),
        clean.replace('.', ","),
        clean.replacen(' ', "\t", 1),
        "Age,AA,Aa,aa,\n1.5,4,2.0,0,\n,,,,\n20,0.5,2,0.5,\n".into(),
        "\"\",\"age\",\"a\",\"b\",\"c\"\n\"1\",1.5,1,0.5,0\n\"2\",20,0.25,1,0.25\n".into(),
        "\"V1\" \"V2\" \"V3\" \"V4\"\n\"1\" 1.5 1 0.5 0\n\"2\" 20 0.25 1 0.25\n".into(),
        "id\tage\t0\t1\t2\tsite\nA 1\t1.5\t1\t0.5\t0\tKent\nA 2\t20\t0.25\t1\t0.25\tFife\n".into(),
        "L2,L1,L0,Generation\n0,0.5,1,1.5\nL2,L1,L0,Generation\n0.25,1,0.25,20\n".into(),
        "age hom_der het hom_anc\n1.5 0 0.5 1\n20 0.25 1 0.25\n".into(),
        "age,generation,reads,gl0,gl1,gl2,depth\n42,1.5,3,1,0.5,0,2\n560,20,3,0.25,1,0.25,9\n"
            .into(),
        clean.replacen(' ', ",", 3),
        "age derived het ancestral\n1.5 0 0.5 1\n20 0.25 1 0.25\n".into(),
    ];
    for content in resaved(clean).into_iter().chain(others.map(String::into_bytes)) {
        assert_eq!(samples(&content).unwrap(), expected, "{}", String::from_utf8_lossy(&content));
    }
}

#[test]
fn the_scale_belongs_to_the_file() {
    let read = samples("1 0 -Inf\n2 0 0\n3 \u{2212}1000 -1001\n").unwrap();
    let likelihoods: Vec<_> = read.iter().map(Sample::likelihoods).collect();
    assert_eq!(likelihoods, [[1.0, 0.0], [1.0, 1.0], [1.0, (-1f64).exp()]]);
}

#[test]
fn genotypes_counts_and_years() {
    let call =
        |age: f64, copies: usize, ploidy: usize| Sample::called(age, copies, ploidy).unwrap();
    assert_eq!(
        samples("age,genotype,ploidy\n3,1,2\n4,NA,2\n5,1,1\n").unwrap(),
        [call(3.0, 1, 2), call(5.0, 1, 1)]
    );
    assert_eq!(
        samples("age,derived,total\n3,1,3\n").unwrap(),
        [call(3.0, 1, 1), call(3.0, 0, 1), call(3.0, 0, 1)]
    );
    let scratch = Scratch::new();
    let options = SampleOptions { generation_time: Some(25.0), ..SampleOptions::default() };
    for (header, age) in [("age", 4.0), ("Years BP", 4.0), ("generations", 100.0)] {
        let path = scratch.write("file", format!("{header},genotype\n100,2\n"));
        assert_eq!(formats::read_samples(&path, options).unwrap(), [call(age, 2, 2)]);
    }
}

#[test]
fn bad_samples() {
    for (content, phrases) in [
        ("", &["no rows"][..]),
        ("1 0 1\n2 0 x\n", &["line 2", "\"x\""]),
        ("1 0 1\n#REF! 0 1\n", &["line 2", "#REF!"]),
        ("id,when,genotype\n1,20,1\n", &["no column of ages", "when"]),
        ("age,freq,n\n50,0.55,40\n", &["line 2", "l0"]),
        ("7\n1 0 1\n2 0 1\n", &["line"]),
        ("I1 1.5 0 1\n", &["line 1", "\"I1\""]),
        ("age,genotype\n1,NA\n", &["every genotype"]),
        ("1x 0 1\n2 0 1\n", &["line 1", "\"1x\""]),
        ("1 0 1\n\n2 0 nan\n", &["line 3", "column 3"]),
        ("1 0 1 0\n2 0 1\n", &["line 2", "missing"]),
        ("1 0 1\n2 0 1 0\n", &["line 2", "4 columns"]),
        ("1 0 1\n-2 0 1\n", &["line 2", "age"]),
        ("1 0 -1\n2 -inf -inf\n", &["line 2", "zero"]),
        ("1 0 -1\n2 inf 0\n", &["line 2", "inf"]),
        ("1 0 30 255\n", &["phred"]),
        ("1,200\t0.5\t1\n", &["line 1", "thousands"]),
        ("years_bp,genotype\n100,1\n", &["generation time"]),
        ("age,derived,total\n1,5,4\n", &["line 2", "above its total"]),
        ("age,genotype\n1,3\n", &["line 2", "genotype"]),
    ] {
        assert_refused(samples(content), phrases);
    }
    let packed = gzip(&"1 0 1\n".repeat(50));
    assert_refused(samples(&packed[..packed.len() - 6]), &["file"]);
    assert_refused(samples(b"\xff\xfe1\0"), &["UTF-8"]);
}

#[test]
fn times_however_saved() {
    let clean = "200.5,700,850\n1000,1250\n170,900,1200\n50,1300\n";
    let expected = times(clean).unwrap();
    assert_eq!(
        (expected.len(), expected[0].leaves(), expected[0].join()),
        (2, [3, 3], Some(850.0))
    );
    assert!(expected[1].times(DerivedCoalescence).eq([170.0, 900.0]));
    let others = [
        clean.replace(',', "\t"),
        clean.replace(',', ", "),
        clean.replace(',', " "),
        clean.replace(',', ";"),
        clean.replace(',', ";").replace('.', ","),
        clean.replace("1250", "1250,").replace("1300", "1300,"),
        clean.replace("200.5,700,850", "850,200.5,700"),
        format!("\n\n{clean}"),
    ];
    for content in resaved(clean).into_iter().chain(others.map(String::into_bytes)) {
        assert_eq!(times(&content).unwrap(), expected, "{}", String::from_utf8_lossy(&content));
    }
}

#[test]
fn layouts_of_times() {
    let tree = "200,700,850\n1000,1250\n";
    for (ages, modern) in [
        ("40;50\n60\n", [1, 2]),
        ("40\n60\n", [2, 2]),
        ("\n60\n", [3, 2]),
        ("40\n\n", [2, 3]),
        ("\n60;70\n", [3, 1]),
        ("0.001;9\n\n", [2, 3]),
    ] {
        let read = times(format!("{ages}{tree}{tree}")).unwrap();
        assert_eq!((read.len(), read[1].modern_leaves()), (2, modern), "{ages:?}");
        let mut written = Vec::new();
        formats::write_times(&mut written, &read).unwrap();
        assert_eq!(times(written).unwrap(), read);
    }
    for content in resaved(&format!("40;50\n60\n{tree}")) {
        assert_eq!(times(&content).unwrap()[0].modern_leaves(), [1, 2]);
    }
    let leaves =
        |content: &str| times(content).unwrap().iter().map(GeneTree::leaves).collect::<Vec<_>>();
    assert_eq!(leaves("500\n10,100,1000\n"), [[1, 4]]);
    assert_eq!(leaves("500\n10,100\n400\n20,90\n"), [[1, 3]; 2]);
    assert_eq!(leaves("5,9,500\n\n6,8,400\n\n"), [[3, 1]; 2]);
    assert_eq!(leaves("5;\n1;\n600\n20\n"), [[1, 2]]);
    assert_eq!(leaves(";\n;\n5\n1\n600\n20\n"), [[1, 2]; 2]);
    assert_refused(times("5\n1\n600\n20\n"), &["line 1", "could be a tree"]);
}

#[test]
fn bad_times() {
    for (content, phrases) in [
        ("\n", &["no coalescence times"][..]),
        ("1,2,3\n", &["line 1", "cut short"]),
        ("1,2,3\n4,5\n1,2,3\n", &["line 3", "cut short"]),
        ("1,2,3\n4,5\n1,2,3\n4\n", &["line 3", "5 leaves", "6"]),
        ("1,2\n4,5\n1,2,3\n4,5\n", &["line 3", "leaves"]),
        ("1,2,3\n4,x\n", &["line 2", "\"x\""]),
        ("1,2,\"3,000.5\"\n4,5\n", &["line 1", "comma within"]),
        ("NA,2,3\n4,5\n", &["line 1", "\"NA\""]),
        ("1,,3\n4,5\n", &["line 1", "empty"]),
        ("1,2,nan\n4,5\n", &["line 1", "nan"]),
        ("-1,2,3\n4,5\n", &["line 1", "-1"]),
        ("1;2;3;4\n\n10,20,30\n40,50\n", &["line 3", "4 ages"]),
        ("280;560\n\n10,20,30\n40,50\n", &["line 3", "generations"]),
    ] {
        assert_refused(times(content), phrases);
    }
}

#[test]
fn coal_files() {
    let clean = "pop \n0 10 20 30 40 1e+07 \n0 0 0 0.25 -nan inf 0.125 0 \n";
    let others =
        [clean.replace(' ', "\t"), clean.replace(' ', ","), clean.replace("0.125 0", "0.125")];
    for content in resaved(clean).into_iter().chain(others.map(String::into_bytes)) {
        assert_eq!(coal(&content, None).unwrap(), [(0.0, 4.0), (40.0, 8.0)]);
    }
    let two = "CEU YRI\n0 10\n0 0 0.5 0.25\n0 1 0 0\n1 0 0 0\n1 1 0.1 0.01\n";
    assert_eq!(coal(two, Some("yri")).unwrap(), [(0.0, 10.0), (10.0, 100.0)]);
    assert_refused(coal(two, None), &["CEU", "YRI"]);
    assert_refused(coal(two, Some("FIN")), &["CEU", "YRI"]);
    for (content, phrases) in [
        ("0 10\n0 0 0.5 0.5\n", &["not a .coal file"][..]),
        ("pop\n0 10 20 30\n0 0 0.5\n", &["line 3", "cut short"]),
        ("pop\n0 20 10\n0 0 0.5 0.5 0.5\n", &["line 2", "increase"]),
        ("pop\n0 10\n0 0 0 nan\n", &["line 3", "no usable rate"]),
        ("pop\n0 10\n0 0 20000 5000\n", &["line 3", "one over"]),
    ] {
        assert_refused(coal(content, None), phrases);
    }
}
