//! How a command declares its options, so that one list gives their names, help, parsing and checks.

use super::values::{Arity, Target, Value};
use crate::{Error, Result};

/// An option, as the fronts see it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Spec {
    /// In R and C. Errors use it too.
    pub name: &'static str,
    /// The shell's spellings, if the name with hyphens is not the usual one.
    pub flags: &'static [&'static str],
    /// What its value is, such as `FILE`.
    pub placeholder: &'static str,
    /// Empty for an option that only a front itself sets.
    pub help: &'static str,
    pub heading: &'static str,
    pub arity: Arity,
    /// Its value in the shell, if its flag has none.
    pub implied: Option<&'static str>,
    /// Whether the shell needs it, and whether it takes it without a flag.
    pub is_required: bool,
    pub is_positional: bool,
    /// Its present values, as text that sets them again.
    pub values: Vec<String>,
}

impl Spec {
    /// Whether its value names a file, or may.
    pub fn is_file(&self) -> bool {
        self.placeholder.split('|').any(|kind| ["FILE", "PATH", "PREFIX"].contains(&kind))
    }
}

/// Collects the options that are declared to it, and sets one of them on the way.
#[derive(Default)]
pub struct Declarations<'a> {
    specs: Vec<Spec>,
    heading: &'static str,
    assignment: Option<(&'a str, &'a [Value])>,
    outcome: Option<Result<()>>,
}

impl Declarations<'_> {
    /// Of the options that follow.
    pub(super) fn heading(&mut self, heading: &'static str) {
        self.heading = heading;
    }

    /// An option, whose value is kept in `target`.
    pub(super) fn add<T: Target>(
        &mut self,
        name: &'static str,
        placeholder: &'static str,
        help: &'static str,
        target: &mut T,
    ) -> &mut Self {
        if let Some((_, values)) = self.assignment.filter(|assignment| assignment.0 == name) {
            self.outcome = Some(target.take(name, values));
        }
        self.specs.push(Spec {
            name,
            flags: &[],
            placeholder,
            help,
            heading: self.heading,
            arity: T::ARITY,
            implied: None,
            is_required: false,
            is_positional: false,
            values: target.texts(),
        });
        self
    }

    fn last(&mut self) -> &mut Spec {
        self.specs.last_mut().expect("an option was added")
    }

    pub(super) fn flags(&mut self, flags: &'static [&'static str]) -> &mut Self {
        self.last().flags = flags;
        self
    }

    pub(super) fn implied(&mut self, value: &'static str) -> &mut Self {
        self.last().implied = Some(value);
        self
    }

    pub(super) fn required(&mut self) -> &mut Self {
        self.last().is_required = true;
        self
    }

    pub(super) fn positional(&mut self) -> &mut Self {
        self.last().is_positional = true;
        self.required()
    }

    /// Refuses the value that was just given, unless it `holds`.
    pub(super) fn must(&mut self, holds: bool, be: &str) -> &mut Self {
        let name = self.last().name;
        if let Some((_, values)) = self.assignment.filter(|given| given.0 == name && !holds) {
            let given = values.iter().map(Value::text).collect::<Vec<_>>().join(",");
            let refusal = Error::argument(name, format!("must be {be}, not {given}"));
            self.outcome = self.outcome.take().map(|outcome| outcome.and(Err(refusal)));
        }
        self
    }
}

/// Anything with options.
pub trait Options {
    /// Lists every option.
    fn declare(&mut self, options: &mut Declarations);

    fn specs(&mut self) -> Vec<Spec> {
        let mut options = Declarations::default();
        self.declare(&mut options);
        options.specs
    }

    /// Sets an option. Lists of numbers are replaced, and other lists are added to. After an error
    /// the option may hold the bad value.
    fn assign(&mut self, name: &str, values: &[Value]) -> Result<()> {
        let mut options = Declarations { assignment: Some((name, values)), ..Default::default() };
        self.declare(&mut options);
        options
            .outcome
            .unwrap_or_else(|| Err(Error::argument("option", format!("{name:?} is unknown"))))
    }

    /// Sets an option from text, or changes nothing.
    fn set(&mut self, name: &str, value: &str) -> Result<&mut Self>
    where
        Self: Default,
    {
        let values = [Value::Text(value.to_owned())];
        Self::default().assign(name, &values)?;
        self.assign(name, &values).map(|()| self)
    }

    /// The options that are not at their defaults.
    fn given(&self) -> Vec<Spec>
    where
        Self: Clone + Default,
    {
        let pairs = self.clone().specs().into_iter().zip(Self::default().specs());
        pairs.filter(|(own, usual)| own.values != usual.values).map(|pair| pair.0).collect()
    }
}
