//! Options' values, and the types that they become.

use std::borrow::Cow;
use std::path::PathBuf;

use crate::error::{parse, require};
use crate::formats::{Given, Table};
use crate::{Error, PresentFrequency, Result, Setting};

/// How many values an option takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arity {
    Switch,
    One,
    Many,
}

/// What a front gives for an option.
#[derive(Clone)]
pub enum Value {
    Text(String),
    Number(f64),
    Table(Table),
}

/// What stands for a table among settings that are text.
pub(super) const TABLE: &str = "(a data frame)";

impl Value {
    pub(super) fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => text.into(),
            Self::Number(x) => x.to_string().into(),
            Self::Table(_) => TABLE.into(),
        }
    }
}

/// The type of one value.
pub(super) trait Parse: Sized {
    const ARITY: Arity = Arity::One;
    /// Whether a list of these can be written with commas, and is always given whole.
    const IS_NUMBER: bool = false;

    fn parse(name: &'static str, value: &Value) -> Result<Self>;

    /// Text that parses to the same value.
    fn text(&self) -> String;
}

/// Where an option is kept: one value, one or none, or a list.
pub(super) trait Target {
    const ARITY: Arity;

    fn take(&mut self, name: &'static str, values: &[Value]) -> Result<()>;

    fn texts(&self) -> Vec<String>;
}

fn one<T: Parse>(name: &'static str, values: &[Value]) -> Result<T> {
    require!(values.len() == 1, name, "must have one value, not {}", values.len());
    T::parse(name, &values[0])
}

impl<T: Parse> Target for T {
    const ARITY: Arity = <T as Parse>::ARITY;

    fn take(&mut self, name: &'static str, values: &[Value]) -> Result<()> {
        one(name, values).map(|value| *self = value)
    }

    fn texts(&self) -> Vec<String> {
        vec![self.text()]
    }
}

impl<T: Parse> Target for Option<T> {
    const ARITY: Arity = <T as Parse>::ARITY;

    fn take(&mut self, name: &'static str, values: &[Value]) -> Result<()> {
        one(name, values).map(|value| *self = Some(value))
    }

    fn texts(&self) -> Vec<String> {
        self.iter().map(T::text).collect()
    }
}

impl<T: Parse> Target for Vec<T> {
    const ARITY: Arity = Arity::Many;

    fn take(&mut self, name: &'static str, values: &[Value]) -> Result<()> {
        let words = |value: &Value| match value {
            Value::Text(list) if T::IS_NUMBER => {
                list.split(',').map(|word| Value::Text(word.into())).collect()
            }
            _ => vec![value.clone()],
        };
        let parsed = values.iter().flat_map(words).map(|value| T::parse(name, &value));
        let parsed: Vec<T> = parsed.collect::<Result<_>>()?;
        self.truncate(if T::IS_NUMBER { 0 } else { self.len() });
        self.extend(parsed);
        Ok(())
    }

    fn texts(&self) -> Vec<String> {
        let texts: Vec<String> = self.iter().map(T::text).collect();
        if T::IS_NUMBER && texts.len() > 1 { vec![texts.join(",")] } else { texts }
    }
}

impl Parse for f64 {
    const IS_NUMBER: bool = true;

    fn parse(name: &'static str, value: &Value) -> Result<Self> {
        match value {
            Value::Number(x) if x.is_finite() => Ok(*x),
            _ => parse(name, &value.text(), "a finite number", |x: &f64| x.is_finite()),
        }
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

impl Parse for u64 {
    const IS_NUMBER: bool = true;

    fn parse(name: &'static str, value: &Value) -> Result<Self> {
        let is_whole = |x: &f64| x.fract() == 0.0 && (0.0..=2f64.powi(53)).contains(x);
        let written_otherwise =
            |_| parse(name, &value.text(), "a whole number, 0 or more", is_whole).map(|x| x as u64);
        value.text().trim().parse().or_else(written_otherwise)
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

impl Parse for usize {
    const IS_NUMBER: bool = true;

    fn parse(name: &'static str, value: &Value) -> Result<Self> {
        u64::parse(name, value).map(|count| count.try_into().unwrap_or(usize::MAX))
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

impl Parse for bool {
    const ARITY: Arity = Arity::Switch;

    fn parse(name: &'static str, value: &Value) -> Result<Self> {
        let word = value.text().to_ascii_lowercase();
        let word = [("1", "true"), ("0", "false")]
            .iter()
            .find(|pair| pair.0 == word)
            .map_or(&word[..], |pair| pair.1);
        parse(name, word, "true or false", |_| true)
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

impl Parse for String {
    fn parse(name: &'static str, value: &Value) -> Result<Self> {
        match value {
            Value::Table(_) => Err(Error::argument(name, "cannot be a table")),
            _ => Ok(value.text().into_owned()),
        }
    }

    fn text(&self) -> String {
        self.clone()
    }
}

impl Parse for PathBuf {
    fn parse(name: &'static str, value: &Value) -> Result<Self> {
        <String as Parse>::parse(name, value).map(Self::from)
    }

    fn text(&self) -> String {
        // Through its folder, since a link's own name may be what its companions share.
        let absolute = std::path::absolute(self).unwrap_or_else(|_| self.clone());
        let folder = absolute.parent().and_then(|folder| folder.canonicalize().ok());
        let resolved = folder.zip(absolute.file_name()).map(|(folder, name)| folder.join(name));
        resolved.unwrap_or(absolute).display().to_string()
    }
}

impl Parse for Given {
    fn parse(name: &'static str, value: &Value) -> Result<Self> {
        match value {
            Value::Table(table) => Ok(Self::Table(table.clone().passed_as(name))),
            _ => PathBuf::parse(name, value).map(Self::File),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::File(path) => path.text(),
            Self::Table(_) => TABLE.into(),
        }
    }
}

impl Parse for Setting {
    fn parse(name: &'static str, value: &Value) -> Result<Self> {
        match value.text().trim().to_ascii_lowercase().as_str() {
            "fit" | "fitted" | "estimate" => Ok(Self::Fitted),
            text => parse(name, text, "a number, or fit", |x: &f64| !x.is_nan()).map(Self::Fixed),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Fixed(value) => value.to_string(),
            Self::Fitted => "fit".into(),
        }
    }
}

/// For types that read themselves, each with the function that writes it.
macro_rules! parse_from_str {
    ($($type:ty: $text:expr),+) => {$(
        impl Parse for $type {
            fn parse(_: &'static str, value: &Value) -> Result<Self> {
                value.text().parse()
            }

            fn text(&self) -> String {
                $text(self)
            }
        }
    )+};
}
pub(super) use parse_from_str;

parse_from_str!(PresentFrequency: PresentFrequency::to_string);

/// For types whose values are words: their variants' names, in any letter case.
macro_rules! parse_words {
    ($type:ty: $($variant:ident),+) => {
        impl Parse for $type {
            fn parse(name: &'static str, value: &Value) -> Result<Self> {
                let (all, word) = ([$(Self::$variant),+], value.text().trim().to_lowercase());
                let wanted = || format!("must be {}, not {word:?}", all.map(|own| own.text()).join(" or "));
                let found = all.into_iter().find(|own| own.text() == word);
                found.ok_or_else(|| $crate::Error::argument(name, wanted()))
            }

            fn text(&self) -> String {
                format!("{self:?}").to_lowercase()
            }
        }
    };
}
pub(super) use parse_words;

parse_words!(crate::Accuracy: Default, Reference);
