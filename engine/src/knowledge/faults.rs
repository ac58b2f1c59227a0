//! The mistakes in a user's data file that parsing does not catch, each at its line.

use holdshort_model::Minor;
use holdshort_model::document::{Documents, Node};
use holdshort_model::plan::Platform;
use holdshort_model::text::{closest, suggest};
use holdshort_model::yaml::{self, InputError};

use crate::platform::PlatformProfile;

/// A value in the file. One that the file leaves out has the line of its parent.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    node: Option<&'a Node>,
    line: u64,
}

impl<'a> Place<'a> {
    pub fn key(self, key: &str) -> Self {
        self.child(self.node.and_then(|node| node.get(key)))
    }

    pub fn item(self, index: usize) -> Self {
        self.child(self.node.and_then(|node| node.items().get(index)))
    }

    /// Pairs each value that was parsed from this list with its place.
    pub fn items<T>(self, values: &[T]) -> impl Iterator<Item = (&T, Self)> {
        values.iter().enumerate().map(move |(index, value)| (value, self.item(index)))
    }

    /// The value as it was written.
    pub fn text(self) -> Option<&'a str> {
        self.node?.text()
    }

    fn child(self, node: Option<&'a Node>) -> Self {
        Self { node, line: node.map_or(self.line, |node| node.line) }
    }
}

pub struct Faults {
    platforms: Vec<&'static str>,
    /// No command accepts a file with one of these.
    pub errors: Vec<InputError>,
    /// The file works in spite of these, so only `pitfalls lint` reports them.
    pub lint_only: Vec<InputError>,
}

impl Faults {
    /// Runs `check` on a file that has already been parsed, and gives it the top of the file.
    pub fn find(bytes: &[u8], platforms: &[&PlatformProfile], check: impl FnOnce(Place, &mut Self)) -> Self {
        let text = yaml::decode(bytes).unwrap_or_default();
        let root = Documents::of(&text, 0).next().and_then(Result::ok);
        let platforms = platforms.iter().map(|profile| profile.name).collect();
        let mut faults = Self { platforms, errors: Vec::new(), lint_only: Vec::new() };
        check(Place { node: None, line: 1 }.child(root.as_ref()), &mut faults);
        faults
    }

    /// Fails with the first error. Otherwise returns what only `pitfalls lint` reports.
    pub fn into_result(self) -> Result<Vec<InputError>, InputError> {
        self.errors.into_iter().next().map_or(Ok(self.lint_only), Err)
    }

    pub fn error(&mut self, place: Place, message: impl Into<String>) {
        self.errors.push(InputError::on_line(place.line, message));
    }

    pub fn lint(&mut self, place: Place, message: impl Into<String>) {
        self.lint_only.push(InputError::on_line(place.line, message));
    }

    pub fn require(&mut self, holds: bool, place: Place, message: &str) {
        if !holds {
            self.error(place, message);
        }
    }

    /// Reports each row that does not come strictly after the one above it.
    pub fn require_ascending<T>(&mut self, rows: &[T], list: Place, is_before: impl Fn(&T, &T) -> bool) {
        for (above, (row, place)) in rows.iter().zip(list.items(rows).skip(1)) {
            self.require(
                is_before(above, row),
                place,
                "this row overlaps the one above it, or is older; list each once, oldest first",
            );
        }
    }

    pub fn require_kubernetes(&mut self, minor: Minor, place: Place) {
        if minor.major != 1 {
            self.error(place, format!("{minor} is not a version of Kubernetes; write one such as 1.34"));
        }
    }

    pub fn require_known_platforms(&mut self, platforms: &[Platform], list: Place) {
        for (platform, place) in list.items(platforms) {
            if !self.platforms.contains(&platform.name()) {
                self.error(place, format!("unknown platform; {}", suggest(platform.name(), &self.platforms)));
            }
        }
    }

    pub fn check_sources(&mut self, sources: &[String], list: Place) {
        self.require(!sources.is_empty(), list, "give at least one source");
        for (source, place) in list.items(sources) {
            self.check_source(source, place);
        }
    }

    pub fn check_source(&mut self, source: &str, place: Place) {
        if !source.starts_with("https://") || source.contains(char::is_whitespace) {
            self.lint(place, "this source is not an https address");
        }
    }

    /// Some formats have always allowed keys of the user's own, so only a likely typo is refused.
    pub fn check_spelling(&mut self, map: Place, keys: &[&str]) {
        for (key, _) in map.node.into_iter().flat_map(Node::entries) {
            let meant = closest(key, keys.iter().copied());
            if let Some(meant) = meant.filter(|meant| map.key(meant).node.is_none()) {
                self.error(map.key(key), format!("unknown key `{key}`; did you mean `{meant}`?"));
            }
        }
    }
}
