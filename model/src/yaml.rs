//! Reads users' YAML and JSON within fixed limits. Errors name a line and never repeat a value from it,
//! because the line may hold a secret.

use std::borrow::Cow;
use std::fmt;

use serde::de::DeserializeOwned;
pub use serde_saphyr::Spanned;
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{Error, Location, MessageFormatter, UserMessageFormatter};

use crate::text::suggest;

pub const MAX_BYTES: usize = 1 << 20;
pub const MAX_DEPTH: usize = 32;
/// Counted after aliases are expanded.
pub const MAX_VALUES: usize = 100_000;

/// An error in a user's file. It prints as `:line:column: message`, to follow the file's name.
#[derive(Debug, thiserror::Error)]
pub struct InputError {
    line: Option<u64>,
    column: Option<u64>,
    message: String,
}

impl InputError {
    pub fn new(message: impl Into<String>) -> Self {
        Self { line: None, column: None, message: message.into() }
    }

    pub fn on_line(line: u64, message: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::new(message) }
    }

    pub fn at<T>(value: &Spanned<T>, message: impl Into<String>) -> Self {
        Self::at_position(Some(position(value.referenced)), message)
    }

    fn at_position(position: Option<(u64, u64)>, message: impl Into<String>) -> Self {
        let (line, column) = position.unzip();
        Self { line, column, message: message.into() }
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.line.iter().chain(&self.column).try_for_each(|number| write!(f, ":{number}"))?;
        write!(f, ": {}", self.message)
    }
}

/// A whole number, with or without quotes: templates often add them.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct WholeNumber(pub u32);

impl TryFrom<String> for WholeNumber {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.trim().parse().map(Self).map_err(|_| "expected a whole number, zero or more")
    }
}

fn position(location: Location) -> (u64, u64) {
    (location.line(), location.column())
}

/// Decodes UTF-8, or UTF-16 that has a byte order mark.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, InputError> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text),
        _ => Err(InputError::new("this is not UTF-8 text; save the file as UTF-8")),
    }
}

/// Parses a file that has exactly one document. Empty documents around it are ignored.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, InputError> {
    if bytes.len() > MAX_BYTES {
        return Err(InputError::new(format!("the file is over the limit of {} MiB", MAX_BYTES >> 20)));
    }
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: MAX_VALUES,
            max_total_scalar_bytes: 4 * MAX_BYTES,
            enforce_alias_anchor_ratio: false,
        },
        with_snippet: false,
    };
    let text = decode(bytes)?;
    let documents: Vec<T> = serde_saphyr::from_multiple_with_options(&text, options).map_err(|error| {
        let position = error.location().map(position);
        let line =
            position.and_then(|(line, _)| text.lines().nth(usize::try_from(line).ok()?.checked_sub(1)?));
        // Text copied from a web page can contain no-break spaces, which look like ordinary spaces.
        let hint = if line.is_some_and(|line| line.contains('\u{a0}')) {
            " (this line has a no-break space)"
        } else {
            ""
        };
        InputError::at_position(position, format!("{}{hint}", describe(&error)))
    })?;
    let mut documents = documents.into_iter();
    match (documents.next(), documents.next()) {
        (Some(document), None) => Ok(document),
        (None, _) => Err(InputError::new("the file is empty")),
        _ => Err(InputError::new("the file holds several documents; give each a file of its own")),
    }
}

/// Checks the format version in the `holdshort:` key, and returns whether that key is present. It reads nothing else,
/// so that a file of a later format gets a version error instead of errors about its new keys.
pub fn check_format(bytes: &[u8], current: u32) -> Result<bool, InputError> {
    #[derive(serde::Deserialize)]
    struct Header {
        holdshort: Option<Spanned<WholeNumber>>,
    }
    match parse::<Header>(bytes)?.holdshort {
        Some(stated) if stated.value.0 != current => {
            let advice = if stated.value.0 > current { "upgrade holdshort" } else { "correct the number" };
            Err(InputError::at(
                &stated,
                format!("this is format {}, and this holdshort reads {current}; {advice}", stated.value.0),
            ))
        }
        stated => Ok(stated.is_some()),
    }
}

pub fn require_format(bytes: &[u8], current: u32) -> Result<(), InputError> {
    let message = format!(
        "the key `holdshort` is missing; a file of holdshort's own begins `holdshort: {current}`, and a snapshot goes after --snapshot"
    );
    check_format(bytes, current)?.then_some(()).ok_or(InputError::at_position(Some((1, 1)), message))
}

fn describe(error: &Error) -> String {
    match error.original_error() {
        Error::SerdeUnknownField { field, expected, .. } => unknown_key(field, expected),
        Error::SerdeUnknownVariant { variant, expected, .. } => {
            format!("unknown value{}; {}", quoted_if_safe(variant), suggest(variant, expected))
        }
        Error::SerdeMissingField { field, .. } => format!("`{field}` is missing"),
        Error::SerdeInvalidType { expected, .. } | Error::SerdeInvalidValue { expected, .. } => {
            format!("expected {expected}")
        }
        Error::Unexpected { expected, .. } if expected.contains("mapping") => {
            "expected `key: value` pairs".into()
        }
        Error::Unexpected { expected, .. } if expected.contains("sequence") => "expected a list".into(),
        Error::Unexpected { expected, .. } if expected.contains("scalar") => {
            "expected a single value; quote text that starts with { or [".into()
        }
        Error::InvalidScalar { ty, .. } if ty.contains("bool") => "expected true or false".into(),
        Error::InvalidScalar { .. } => "expected a whole number, zero or more".into(),
        Error::Budget { breach: BudgetBreach::Depth { .. }, .. } => {
            format!("nested deeper than the limit of {MAX_DEPTH} levels")
        }
        Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => format!(
            "over the limit of {MAX_VALUES} values or {} MiB once aliases are expanded",
            (4 * MAX_BYTES) >> 20
        ),
        other => UserMessageFormatter.format_message(other).into_owned(),
    }
}

/// The message for a key that is not one of the `expected` ones.
pub fn unknown_key(key: &str, expected: &[&str]) -> String {
    format!("unknown key{}; {}", quoted_if_safe(key), suggest(key, expected))
}

/// Only a plain word is repeated in a message, because anything else may be a secret that was pasted in.
fn quoted_if_safe(text: &str) -> String {
    let is_word = text.len() <= 40 && text.chars().all(|c| c.is_alphanumeric() || "_- ".contains(c));
    if is_word { format!(" `{text}`") } else { String::new() }
}
