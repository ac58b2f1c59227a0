//! Records the file and line that each value of a plan came from, as a reader reads it.

use std::fmt::Display;

use holdshort_model::plan::{Origin, Provenance, Unsettled};
use holdshort_model::redact::scrub;
use holdshort_model::yaml::{InputError, Spanned};

pub type Text = Spanned<String>;

/// The values that a cluster or a flag can fill in. When one is null, the plan says why.
pub const FILLABLE: [&str; 6] = [
    "cluster.name",
    "cluster.platform",
    "cluster.region",
    "cluster.context",
    "kubernetes.from",
    "kubernetes.to",
];

pub struct Recorder<'a> {
    file: &'a str,
    pub provenance: Provenance,
}

impl<'a> Recorder<'a> {
    pub fn new(file: &'a str) -> Self {
        Self { file, provenance: Provenance::default() }
    }

    pub fn value<T: Clone>(&mut self, path: &str, value: &Spanned<T>) -> T {
        self.provenance
            .settle(path, Origin::File { file: self.file.to_owned(), line: value.referenced.line() });
        value.value.clone()
    }

    pub fn optional<T: Clone>(&mut self, path: &str, value: Option<&Spanned<T>>) -> Option<T> {
        value.map(|value| self.value(path, value))
    }

    pub fn unsettled(&mut self, path: &str, why: Unsettled) {
        self.provenance.unsettled.insert(path.to_owned(), why);
    }

    /// Reads text, with secrets scrubbed. Returns `None` if it is omitted, blank, or an unexpanded variable.
    pub fn text(&mut self, path: &str, text: Option<&Text>) -> Option<String> {
        self.with_secrets(path, text).map(|text| scrub(&text).into_owned())
    }

    fn with_secrets(&mut self, path: &str, text: Option<&Text>) -> Option<String> {
        let value = self.value(path, text.filter(|text| !text.value.trim().is_empty())?);
        if is_unexpanded(&value) {
            self.unsettled(path, Unsettled::UnexpandedVariable);
            return None;
        }
        Some(value.trim().to_owned())
    }

    /// Like [`Recorder::text`], but also parses the value. `parse` receives the text without scrubbing, which a URL
    /// needs.
    pub fn parsed<T, E: Display>(
        &mut self,
        path: &str,
        text: Option<&Text>,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>, InputError> {
        let Some((value, location)) = self.with_secrets(path, text).zip(text) else { return Ok(None) };
        parse(&value).map(Some).map_err(|error| InputError::at(location, error.to_string()))
    }

    pub fn list(&mut self, path: &str, items: &[Text]) -> Result<Vec<String>, InputError> {
        each(path, items, |path, item| self.required(path, item))
    }

    /// Reads text that the plan must have.
    pub fn required(&mut self, path: &str, text: &Text) -> Result<String, InputError> {
        self.text(path, Some(text))
            .ok_or_else(|| InputError::at(text, format!("`{path}` is empty or an unexpanded variable")))
    }
}

pub fn each<T, U>(
    path: &str,
    items: &[T],
    mut read: impl FnMut(&str, &T) -> Result<U, InputError>,
) -> Result<Vec<U>, InputError> {
    items.iter().enumerate().map(|(index, item)| read(&format!("{path}[{index}]"), item)).collect()
}

/// Whether the text contains a variable in the syntax of envsubst, make, Helm, Jinja or a CI template.
pub fn is_unexpanded(text: &str) -> bool {
    text.trim_start().starts_with('$') || ["${", "$(", "{{"].iter().any(|mark| text.contains(mark))
}
