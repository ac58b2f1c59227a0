//! Finds the Terraform JSON plans in a file. A CI wrapper may add lines around a plan, and a loop over several states
//! may write several plans in a row.

use std::cell::Cell;

use holdshort_model::document::{Documents, Node};
use holdshort_model::yaml::InputError;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::readers::FileError;

/// If text outside the JSON contains one of these, it describes another change, or is an error from Terraform.
const MARKS: [&str; 7] = [
    "format_version",
    "resource_changes",
    "apiVersion",
    "holdshort:",
    "Error: ",
    " will perform the following actions",
    "PK\x03\x04",
];
/// The prefixes with which the wrapper of GitHub's setup-terraform action repeats Terraform's output.
const ECHOES: [&str; 2] = ["::debug::", "::set-output "];

/// Whether this is what `terraform show -json` prints.
pub fn is_plan(text: &str) -> bool {
    let start = if text.trim_start().starts_with('{') { Some(0) } else { text.find("\n{") };
    let json = start.and_then(|start| text.get(start..)).unwrap_or_default();
    let has = |keys: &[&str]| keys.iter().any(|key| json.contains(&format!("\"{key}\"")));
    has(&["format_version"]) && has(&["terraform_version", "resource_changes", "planned_values"])
}

pub struct Text<'a> {
    pub file: &'a str,
    whole: &'a str,
    /// The last offset that was looked up and the number of lines before it, so that lookups in file order count each
    /// line only once.
    counted: Cell<(usize, usize)>,
}

impl<'a> Text<'a> {
    pub fn new(file: &'a str, whole: &'a str) -> Self {
        Self { file, whole, counted: Cell::default() }
    }

    /// Returns the number of lines before `part`, which must be a slice of the file's text.
    fn lines_before(&self, part: &str) -> u64 {
        let offset = part.as_ptr().addr().saturating_sub(self.whole.as_ptr().addr());
        let (last, lines) = self.counted.get();
        let between = self.whole.get(last.min(offset)..last.max(offset)).unwrap_or_default();
        let between = between.matches('\n').count();
        let lines = if offset < last { lines.saturating_sub(between) } else { lines + between };
        self.counted.set((offset, lines));
        lines as u64
    }

    pub fn error(&self, part: &str, message: &str) -> FileError {
        FileError::in_file(self.file)(InputError::on_line(self.lines_before(part) + 1, message))
    }

    /// Returns the error for invalid JSON. The parser's own message could quote a secret value, so it is not included.
    pub fn json_error(&self, json: &str, error: &serde_json::Error) -> FileError {
        let what = if error.is_eof() { "is cut short" } else { "is not in the format that Terraform writes" };
        let line = self.lines_before(json) + error.line() as u64;
        FileError::in_file(self.file)(InputError::on_line(
            line,
            format!("the JSON of this Terraform plan {what}"),
        ))
    }

    pub fn tree(&self, part: &RawValue) -> Result<Option<Node>, FileError> {
        let mut documents = Documents::of(part.get(), self.lines_before(part.get()));
        documents.next().transpose().map_err(FileError::in_file(self.file))
    }

    /// Returns each JSON object in the file, together with the file's text from that object on.
    pub fn objects<T: Deserialize<'a>>(&self) -> Result<Vec<(T, &'a str)>, FileError> {
        let (mut objects, mut rest) = (Vec::new(), self.whole.trim_start());
        while !rest.is_empty() {
            let length = if rest.starts_with('{') {
                let mut stream = serde_json::Deserializer::from_str(rest).into_iter();
                let object = stream.next().transpose().map_err(|error| self.json_error(rest, &error))?;
                objects.extend(object.map(|object| (object, rest)));
                stream.byte_offset()
            } else {
                let line = rest.split('\n').next().unwrap_or(rest);
                let is_harmless = line.starts_with('#') || ECHOES.iter().any(|echo| line.starts_with(echo));
                if !is_harmless && MARKS.iter().any(|mark| line.contains(mark)) {
                    let message = "this text beside a Terraform plan may be another change, and cannot be \
                        read; give each plan a file of its own";
                    return Err(self.error(line, message));
                }
                line.len()
            };
            rest = rest.get(length..).unwrap_or_default().trim_start_matches(is_padding);
        }
        Ok(objects)
    }
}

/// Files that were joined with `cat` keep their byte order marks.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}
