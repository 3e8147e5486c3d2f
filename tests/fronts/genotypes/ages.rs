//! Which way ages run, and tables with stray quotes.

use clues::formats::{self, AgeOptions, Individual, SampleOptions};

use crate::support::{Scratch, assert_refused};

fn read(table: &str, age_column: Option<&str>) -> clues::Result<Vec<Individual>> {
    let age_column = age_column.map(String::from);
    let options = AgeOptions { generation_time: Some(10.0), age_column, ..AgeOptions::default() };
    formats::read_ages(&Scratch::new().write("ages", table), &options)
}

fn ages(table: &str, age_column: Option<&str>) -> Vec<f64> {
    read(table, age_column).unwrap().iter().map(|individual| individual.age.unwrap()).collect()
}

#[test]
fn calendar_years_are_converted() {
    for name in ["Date_BC_AD_Median", "year_CE", "Date (BCE/CE)", "calAD", "date_mean_CE", "yearce"]
    {
        let table = format!("id\tDate_BC_AD_Start\t{name}\na\t0\t-3050\nb\t0\t450\nc\t0\t2000\n");
        assert_eq!(ages(&table, None), [500.0, 150.0, 0.0], "{name}");
        assert_eq!(ages(&table, Some(name)), [500.0, 150.0, 0.0], "{name}");
    }
    for name in ["years_BCE", "calBC", "Date (B.C.E.)"] {
        assert_eq!(ages(&format!("id\t{name}\na\t3050\nb\t50\n"), None), [500.0, 200.0], "{name}");
    }
    assert_eq!(ages("id year_CE\na 1900\nb 1980\nc 2020\n", None), [12.0, 4.0, 0.0]);
    assert_refused(read("id date_BCE\na -3000\n", None), &["line 2", "year_CE"]);
    assert_refused(read("id date_BC_AD\na 3000\n", None), &["line 2", "negative"]);
}

#[test]
fn poseidon_has_its_own_words() {
    let janno = "Poseidon_ID\tDate_Type\tDate_BC_AD_Median\tGenotype_Ploidy\na\tC14\t-50\thaploid\nb\tmodern\tn/a\tdiploid\n";
    let found = read(janno, None).unwrap().into_iter().map(|row| (row.age, row.ploidy));
    assert!(found.eq([(Some(200.0), Some(1)), (Some(0.0), Some(2))]));
}

#[test]
fn a_time_that_could_run_either_way_is_refused() {
    let scratch = Scratch::new();
    for name in ["time", "T", "Date", "sampling_time"] {
        let table = format!("id {name}\na 30\nb 10\n");
        assert_refused(read(&table, None), &[name, "rename it age", "age_column"]);
        assert_eq!(ages(&table, Some(name)), [3.0, 1.0]);
        let samples = scratch.write("samples", format!("{name} derived total\n30 1 2\n0 2 2\n"));
        assert_refused(
            formats::read_samples(&samples, SampleOptions::default()),
            &["rename it age"],
        );
    }
    assert_eq!(ages("id time_BP\na 30\n", None), [3.0]);
    assert_refused(read("id year\na 1900\n", Some("year")), &["year_CE"]);
}

#[test]
fn stray_quotes_swallow_no_cells() {
    let notes = ["\"100|x", "x|\"y", "\"100|y\"", "\"a|\"b", "5\"|x", "\"a|\"b,c\""];
    let rows = notes.iter().chain(&["x|\"y,z\""; 4]).zip(0..);
    let rows: String = rows.map(|(notes, i)| format!("s{i}|{notes}|{i}0|P\n")).collect();
    for separator in ["\t", ","] {
        let table = format!("id|note|place|age|group\n{rows}").replace('|', separator);
        let found = read(&table, None).unwrap().into_iter().map(|row| (row.age, row.group));
        let expected = (0..10).map(|i| (Some(f64::from(i)), Some("P".to_owned())));
        assert_eq!(found.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
    }
}
