//! Names that are likely one name, typed in two ways.

/// Whether two names differ at most in case, stray marks, and the Unicode form of their letters.
pub fn are_alike(a: &str, b: &str) -> bool {
    let (a, b) = (letters(a), letters(b));
    // An accented letter is one character beyond ASCII, or a plain one with the accent after it.
    let composes = |a: &[char], b: &[char]| a.len() > 1 && matches!(b, [one] if !one.is_ascii());
    a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| a == b || composes(a, b) || composes(b, a))
}

/// Each letter in lower case, with its combining accents. Marks are left out, except where they
/// part two numbers, as in `1.5`, or are the sign of one.
fn letters(name: &str) -> Vec<Vec<char>> {
    let (mut letters, mut mark) = (Vec::<Vec<char>>::new(), None);
    for c in name.chars().map(narrow).flat_map(char::to_lowercase) {
        match letters.last_mut() {
            _ if is_mark(c) => mark = Some(c),
            Some(letter) if matches!(c, '\u{300}'..='\u{36f}' | '\u{3099}' | '\u{309a}') => {
                letter.push(c)
            }
            last => {
                let counts = last.map_or(mark == Some('-'), |last| last[0].is_ascii_digit());
                if mark.take().is_some() && counts && c.is_ascii_digit() {
                    letters.push(vec!['-']);
                }
                letters.push(vec![c]);
            }
        }
    }
    letters
}

/// Spaces, punctuation and invisible characters, but not symbols that tell treatments apart.
fn is_mark(c: char) -> bool {
    c.is_whitespace()
        || c.is_control()
        || c.is_ascii_punctuation() && !"+<>".contains(c)
        || matches!(c, '\u{ad}' | '\u{2000}'..='\u{206f}' | '\u{3001}' | '\u{3002}' | '\u{feff}')
}

/// The ASCII character, for its full-width form.
fn narrow(c: char) -> char {
    match c {
        '\u{ff01}'..='\u{ff5e}' => char::from((c as u32 - 0xff01) as u8 + b'!'),
        _ => c,
    }
}
