//! CLUES2's times: for each tree, a line of derived coalescences ending in the join, and one of
//! ancestral coalescences. Two lines of ancient leaves' ages, with semicolons, may come first.
//!
//! An empty line and a line of one number fit either role. So every layout is tried, and one
//! stands only if it gives valid trees with equal numbers of leaves.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::check_generations;
use crate::error::require;
use crate::formats::text::{Origin, Text, is_blank, is_comment, number, quoted, words};
use crate::formats::{Lines, Outputs};
use crate::{Event, EventKind, GeneTree, Result, Runtime};

pub fn read_times(path: &Path, runtime: &Runtime) -> Result<Vec<GeneTree>> {
    let text = Text::read(path)?;
    let lines = parse_lines(&text, runtime)?;
    let filled: Vec<&Line> = lines.iter().filter(|line| !line.times.is_empty()).collect();
    if filled.is_empty() {
        return Err(text.origin.error(None, "has no coalescence times"));
    }
    refuse_cut(path, &text.origin, &lines, &filled)?;
    // First as written, where an empty line means no times; then without any stray ones.
    let mut failure = None;
    let all: Vec<&Line> = lines.iter().collect();
    for (ages_from, drop_blanks) in [(&all, false), (&all, true), (&filled, true)] {
        let body = |lines: &[&'_ Line]| -> Vec<usize> {
            (0..lines.len()).filter(|&i| !(drop_blanks && lines[i].times.is_empty())).collect()
        };
        let read = |skip: usize| {
            let (ages, rest) = ages_from.split_at(skip);
            trees(
                &text.origin,
                ages,
                &body(rest).into_iter().map(|i| rest[i]).collect::<Vec<_>>(),
                runtime,
            )
        };
        let outcome = match starts_with_ages(ages_from) {
            Some(true) => read(2),
            Some(false) => read(0),
            None => match (read(0), read(2)) {
                (Ok(plain), Ok(dated)) if plain != dated => {
                    let problem = "the first two lines could be a tree, or ancient leaves' ages. \
                                   End them with ; if they are ages, or else add two lines of ; above them";
                    return Err(text.origin.error(Some(ages_from[0].number), problem));
                }
                (plain, dated) => dated.or(plain),
            },
        };
        match outcome {
            Ok(trees) => {
                check_generations(&trees[0]).map_err(|problem| text.origin.error(None, problem))?;
                return Ok(trees);
            }
            Err(error) => failure.get_or_insert(error),
        };
    }
    Err(failure.expect("a layout was tried"))
}

/// Refuses a file that would pass for whole trees, but shows that it was cut short. `filled` are
/// the lines that have times.
fn refuse_cut(path: &Path, origin: &Origin, lines: &[Line], filled: &[&Line]) -> Result<()> {
    // Ages have semicolons or, for a single ancient leaf, are one number and an empty line.
    let starts_at_once = lines.iter().take(2).any(|line| !line.times.is_empty());
    let has_semicolons = filled.iter().any(|line| line.separator == Some(';'));
    let is_one_age = filled[0].times.len() == 1 && lines.len() == 3 && !lines[2].times.is_empty();
    if filled.len() <= 2 && starts_at_once && (has_semicolons || is_one_age) {
        let problem = "starts like ancient leaves' ages, but no whole tree follows; is the file cut short? \
                       If this is a tree, write it as two lines of times between commas";
        return Err(origin.error(Some(filled[0].number), problem));
    }
    // A number that lost its last digits is out of order, and its line has no ending.
    let last = filled[filled.len() - 1];
    if last.times[..last.times.len() - 1].is_sorted() && !last.times.is_sorted() {
        let (mut file, mut is_terminated) = (Lines::open(path)?, true);
        while file.advance()? {
            is_terminated = file.is_terminated();
        }
        if !is_terminated {
            let problem = "stops in a number that is out of order; is the file cut short? If not, end the line";
            return Err(origin.error(Some(last.number), problem));
        }
    }
    Ok(())
}

/// Stages a file of these trees, if the format can hold them.
pub fn stage_times(outputs: &mut Outputs, path: PathBuf, trees: &[GeneTree]) -> Result<()> {
    require!(
        !trees.is_empty() && trees.iter().all(|tree| tree.join().is_some()),
        "trees",
        "times need trees with joins, which a .timeb file lacks; fit such trees as they are"
    );
    let ages = |tree: &GeneTree| {
        tree.leaves().iter().sum::<usize>() - tree.modern_leaves().iter().sum::<usize>()
    };
    require!(
        trees.iter().all(|tree| ages(tree) == ages(&trees[0])),
        "trees",
        "times list the ancient leaves once, but these trees have different ones"
    );
    outputs.stage(path, |out| write_times(out, trees))
}

/// Writes trees that have joins, and the same leaves.
pub fn write_times(out: &mut dyn Write, trees: &[GeneTree]) -> io::Result<()> {
    let list = |times: &mut dyn Iterator<Item = f64>, separator: &str| {
        times.map(|t| t.to_string()).collect::<Vec<_>>().join(separator)
    };
    // The lines of the tiniest trees look like ages, so there the ages are always marked.
    let tiny = |tree: &GeneTree| tree.leaves()[0] == 1 && tree.leaves()[1] <= 2;
    if let Some(tree) = trees
        .first()
        .filter(|tree| tree.leaves() != tree.modern_leaves() || tiny(tree) && trees.len() > 1)
    {
        for kind in [EventKind::DerivedLeaf, EventKind::AncestralLeaf] {
            writeln!(
                out,
                "{}{}",
                list(&mut tree.times(kind), ";"),
                if tiny(tree) { ";" } else { "" }
            )?;
        }
    }
    for tree in trees {
        writeln!(
            out,
            "{}",
            list(&mut tree.times(EventKind::DerivedCoalescence).chain(tree.join()), ",")
        )?;
        writeln!(out, "{}", list(&mut tree.times(EventKind::AncestralCoalescence), ","))?;
    }
    Ok(())
}

struct Line {
    number: usize,
    times: Vec<f64>,
    /// What stands between its numbers. A line of at most one can still end in a semicolon.
    separator: Option<char>,
}

fn parse_lines(text: &Text, runtime: &Runtime) -> Result<Vec<Line>> {
    fn trim(line: &str) -> &str {
        line.trim_end_matches(|c: char| c.is_whitespace() || c == ',' || c == ';').trim_start()
    }
    let is_title = |line: &str| {
        let words = words(line);
        let is_word = |word: &&str| {
            !word.starts_with(|c: char| c.is_ascii_digit() || "#-.".contains(c))
                && number(word).is_none()
        };
        words.clone().take(1).any(|word| is_word(&word))
            && 2 * words.clone().filter(is_word).count() >= words.count()
    };
    let mut lines: Vec<_> = text.lines().filter(|(_, line)| !is_comment(line)).collect();
    let titles = lines.iter().take_while(|(_, line)| is_title(line) || is_blank(line));
    let titles =
        titles.enumerate().filter(|(_, line)| !is_blank(line.1)).last().map_or(0, |(i, _)| i + 1);
    lines.drain(..titles);

    // A comma marks decimals if no point does, and another separator stands between numbers.
    let mixes = |line: &str| {
        let line = trim(line);
        line.contains(',')
            && (line.contains([';', '\t', '"']) && !line.contains(", ")
                || line.contains(' ') && !line.contains(", "))
    };
    let decimal_comma =
        !lines.iter().any(|line| line.1.contains('.')) && lines.iter().any(|line| mixes(line.1));
    let separators: &[char] =
        if decimal_comma { &[';', '\t', ' '] } else { &[',', ';', '\t', ' '] };

    let parse = |&(line, content): &(usize, &str)| {
        let error = |problem: String| text.origin.error(Some(line), problem);
        let separator = separators.iter().copied().find(|&c| trim(content).contains(c));
        let words = trim(content)
            .split(separator.unwrap_or(';'))
            .filter(|word| !(word.is_empty() && separator.is_none_or(char::is_whitespace)));
        let unusual = |word: &str| match number(word.trim().trim_matches('"')) {
            _ if word.matches('"').count() == 1 => {
                Err(error("has a comma within a number; write numbers without one".into()))
            }
            Some(time) if time.is_finite() => Ok(time),
            _ if word.trim().is_empty() => {
                Err(error("has an empty place between two separators".into()))
            }
            _ => Err(error(format!("{} is not a time in generations", quoted(word)))),
        };
        let time = |word: &str| {
            word.parse()
                .ok()
                .filter(|time: &f64| time.is_finite())
                .map_or_else(|| unusual(word), Ok)
        };
        let times = words.map(time).collect::<Result<_>>()?;
        Ok(Line {
            number: line,
            times,
            separator: separator.or(content.contains(';').then_some(';')),
        })
    };
    runtime.map(&lines, |line| Ok(parse(line)))?.into_iter().collect()
}

/// Whether the first two lines are leaves' ages, if their separators tell.
fn starts_with_ages(lines: &[&Line]) -> Option<bool> {
    if lines.len() < 4 {
        return Some(false);
    }
    let (head, body) = lines.split_at(2);
    let in_body = |separator: char| {
        body.iter().any(|line| line.times.len() > 1 && line.separator == Some(separator))
    };
    let mut listed =
        head.iter().filter(|line| line.times.len() > 1).filter_map(|line| line.separator);
    if listed.any(|separator| separator == ',' || in_body(separator)) {
        return Some(false);
    }
    (head.iter().any(|line| line.separator == Some(';')) && !in_body(';')).then_some(true)
}

fn trees(
    origin: &Origin,
    ages: &[&Line],
    lines: &[&Line],
    runtime: &Runtime,
) -> Result<Vec<GeneTree>> {
    let used = lines.iter().rposition(|line| !line.times.is_empty()).map_or(0, |last| last + 1);
    if used == 0 {
        return Err(origin.error(None, "has leaves' ages, but no trees"));
    }
    let pairs: Vec<_> = lines[..used.next_multiple_of(2).min(lines.len())].chunks(2).collect();
    let leaves_in = |pair: &[&Line]| pair.iter().map(|line| line.times.len()).sum::<usize>() + 1;
    let tree = |pair: &[&Line]| {
        let error = |problem: String| origin.error(Some(pair[0].number), problem);
        let [derived, ancestral] = pair else {
            return Err(error("these derived times have no line of ancestral times after them; is the file cut short?".into()));
        };
        let Some(join) =
            (0..derived.times.len()).max_by(|&a, &b| derived.times[a].total_cmp(&derived.times[b]))
        else {
            return Err(error(
                "is empty, but should hold a tree's derived times, ending with the join".into(),
            ));
        };
        let (leaves, first) = (leaves_in(pair), leaves_in(pairs[0]));
        if leaves != first {
            return Err(error(format!(
                "this line and the next make a tree of {leaves} leaves, but the first tree has {first}. \
                 Is a line cut short, or do ancient leaves' ages lack their semicolons?"
            )));
        }
        let derived = derived.times.iter().enumerate().map(|(i, &time)| Event {
            time,
            kind: if i == join { EventKind::Join } else { EventKind::DerivedCoalescence },
        });
        let others = ages
            .iter()
            .zip([EventKind::DerivedLeaf, EventKind::AncestralLeaf])
            .chain([(ancestral, EventKind::AncestralCoalescence)]);
        let others = others
            .flat_map(|(line, kind)| line.times.iter().map(move |&time| Event { time, kind }));
        GeneTree::new(derived.chain(others))
            .map_err(|e| error(format!("in the tree on this line and the next, {e}")))
    };
    runtime.map(&pairs, |pair| Ok(tree(pair)))?.into_iter().collect()
}
