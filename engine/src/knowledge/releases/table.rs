//! Validates a user's list of releases, and merges it with the built-in one.

use jiff::civil::Date;

use super::{Line, Releases};
use crate::knowledge::KUBERNETES_PROGRAMS;
use crate::knowledge::faults::{Diagnostics, YamlLocation};
use crate::knowledge::table::{DataTable, Freshness, merge_rows};

impl DataTable for Releases {
    fn name(&self) -> &str {
        &self.name
    }

    fn check(&self, file: YamlLocation, diagnostics: &mut Diagnostics) {
        diagnostics.require(!self.name.trim().is_empty(), file.key("name"), "give the name of the component");
        diagnostics.require(
            !KUBERNETES_PROGRAMS.contains(&self.name.as_str()),
            file.key("name"),
            "this program has the releases of Kubernetes; name the list `kubernetes`",
        );
        diagnostics.check_sources(&self.sources, file.key("sources"));
        let lines = file.key("lines");
        diagnostics.require(!self.lines.is_empty(), lines, "give at least one line of releases");
        diagnostics.require_ascending(&self.lines, lines, |a, b| a.line < b.line);
        for (line, location) in lines.items(&self.lines) {
            line.check(location.key("releases"), diagnostics);
        }
    }

    fn age(&self, built_in: &Self, _: Date) -> Freshness {
        Freshness::of(self.as_of, built_in.as_of)
    }

    /// A release exists if either list has it. But a user's list that lacks a known release may lack others too, so it
    /// cannot prove that a version was never released, and it does not advance the data's date.
    fn merge(&mut self, from_user: Self, age: Freshness) {
        let is_complete = self.lines.iter().all(|known| {
            let listed = from_user.patches(known.line);
            known.releases.iter().all(|release| listed.iter().any(|it| it.sort_key() == release.sort_key()))
        });
        if is_complete && age != Freshness::Older {
            (self.as_of, self.complete_lines) = (from_user.as_of, None);
        } else if self.complete_lines.is_none() {
            self.complete_lines = Some(self.lines.clone());
        }
        merge_rows(&mut self.sources, from_user.sources, age, PartialEq::eq);
        for line in from_user.lines {
            match self.lines.iter_mut().find(|known| known.line == line.line) {
                Some(known) => known.merge(line, age),
                None => self.lines.push(line),
            }
        }
        self.lines.sort_by_key(|line| line.line);
    }
}

impl Line {
    fn check(&self, location: YamlLocation, diagnostics: &mut Diagnostics) {
        diagnostics.require(!self.releases.is_empty(), location, "give at least one release");
        for release in &self.releases {
            if release.minor() != self.line || release.patch().is_none() {
                diagnostics.error(location, format!("{release} is not a release of the line {}", self.line));
            }
        }
        for (before, release) in self.releases.iter().zip(self.releases.iter().skip(1)) {
            if before.compare(release).is_ge() {
                diagnostics
                    .error(location, format!("{release} follows {before}; list each once, oldest first"));
            }
        }
    }

    fn merge(&mut self, from_user: Self, age: Freshness) {
        if age == Freshness::Older {
            self.end_of_life = self.end_of_life.or(from_user.end_of_life);
        } else {
            (self.closed, self.end_of_life) = (from_user.closed, from_user.end_of_life.or(self.end_of_life));
        }
        self.releases.extend(from_user.releases);
        self.releases.sort_by_key(|release| release.sort_key());
        self.releases.dedup_by_key(|release| release.sort_key());
    }
}
