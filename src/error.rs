//! The one error type, which each front turns into its own idiom.

use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A setting is out of range. `name` is the library's; a front shows its own spelling.
    #[error("{name}: {problem}")]
    Argument { name: &'static str, problem: String },
    /// A file's content is malformed.
    #[error("{}{}: {problem}", path.display(), line.map_or(String::new(), |n| format!(", line {n}")))]
    Format { path: PathBuf, line: Option<usize>, problem: String },
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: std::io::Error },
    /// The evidence is invalid, or contradicts itself.
    #[error("{0}")]
    Evidence(String),
    /// One site cannot be analysed. A scan records why, and goes on.
    #[error("{reason}")]
    Site { fault: Fault, reason: String },
    /// The job is larger than the stated limits, or than the machine allows.
    #[error("{0}")]
    Limit(String),
    #[error("cancelled")]
    Cancelled,
}

/// Why a site cannot be analysed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    Monomorphic,
    Multiallelic,
    UnclearPloidy,
    NotMapping,
    NotCoalesced,
    UnknownAncestral,
    Malformed,
    NoData,
    Conflict,
}

impl Fault {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Monomorphic => "monomorphic",
            Self::Multiallelic => "multiallelic",
            Self::UnclearPloidy => "unclear_ploidy",
            Self::NotMapping => "not_mapping",
            Self::NotCoalesced => "not_coalesced",
            Self::UnknownAncestral => "unknown_ancestral",
            Self::Malformed => "malformed",
            Self::NoData => "no_data",
            Self::Conflict => "conflict",
        }
    }

    pub(crate) fn because(self, reason: impl Into<String>) -> Error {
        Error::Site { fault: self, reason: reason.into() }
    }
}

impl Error {
    pub fn argument(name: &'static str, problem: impl Into<String>) -> Self {
        let problem = problem.into();
        Self::Argument { name, problem }
    }

    /// The same error, about the option `to` if it was about `from`.
    pub(crate) fn renamed(self, from: &str, to: &'static str) -> Self {
        match self {
            Self::Argument { name, problem } if name == from => Self::argument(to, problem),
            other => other,
        }
    }

    pub(crate) fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}

/// An option's value, or an error that says what is `wanted`.
pub(crate) fn parse<T: std::str::FromStr>(
    name: &'static str,
    value: &str,
    wanted: &str,
    is_valid: impl Fn(&T) -> bool,
) -> Result<T> {
    value
        .trim()
        .parse()
        .ok()
        .filter(is_valid)
        .ok_or_else(|| Error::argument(name, format!("must be {wanted}, not {value:?}")))
}

/// Returns an [`Error::Argument`] unless the condition holds. NaN fails every comparison.
macro_rules! require {
    ($condition:expr, $name:expr, $($problem:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::argument($name, format!($($problem)+)));
        }
    }};
}
pub(crate) use require;
