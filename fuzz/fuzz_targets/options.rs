#![no_main]

use clues::api::{COMMANDS, Value};

// Each line is an option's name, a space, and its value.
libfuzzer_sys::fuzz_target!(|text: &str| {
    for mut job in COMMANDS.map(|command| command.2()) {
        for (name, value) in text.lines().filter_map(|line| line.split_once(' ')) {
            drop(job.assign(name, &[Value::Text(value.into())]));
        }
    }
});
