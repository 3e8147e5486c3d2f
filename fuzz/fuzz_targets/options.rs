#![no_main]

// Each line is an option's name, a space, and its value.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let (mut series, mut simulation): (clues::source::SeriesJob, clues::simulate::Simulation) =
        Default::default();
    for (name, value) in text.lines().filter_map(|line| line.split_once(' ')) {
        drop(series.set(name, value));
        drop(simulation.set(name, value));
        drop(value.parse::<clues::PresentFrequency>());
    }
});
