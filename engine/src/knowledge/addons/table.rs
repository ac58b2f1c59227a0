//! Checks a user's table of an add-on, and merges it with the built-in one.

use holdshort_model::Version;
use jiff::civil::Date;

use super::{Addon, Failure, Row};
use crate::knowledge::faults::{Faults, Place};
use crate::knowledge::table::{Age, Table, merge_rows};
use crate::pitfall::names;

impl Table for Addon {
    fn name(&self) -> &str {
        &self.name
    }

    fn check(&self, file: Place, faults: &mut Faults) {
        names::check_component(&self.naming(), file.key("name"), file, faults);
        names::check_list(&self.charts, file.key("charts"), names::chart_fault, faults);
        faults.check_sources(&self.sources, file.key("sources"));
        faults.require_known_platforms(&self.other_chart_on, file.key("other_chart_on"));
        for (key, is_given) in [
            ("app_versions", !self.app_versions.is_empty()),
            ("shares_chart_version", self.shares_chart_version),
            ("other_chart_on", !self.other_chart_on.is_empty()),
        ] {
            if is_given && self.charts.is_empty() {
                faults.error(file.key(key), format!("`{key}` is about a chart; name it in `charts`"));
            }
        }
        for chart_version in self.app_versions.keys() {
            faults.require(
                chart_version.parse::<Version>().is_ok(),
                file.key("app_versions").key(chart_version),
                "each key of `app_versions` is the version of a chart, such as 3.1.0",
            );
        }
        let rows = file.key("releases");
        faults.require(
            !self.releases.is_empty() || !self.failures().is_empty(),
            rows,
            "the table says nothing; give at least one row of `releases` or `fails`",
        );
        faults.require_ascending(&self.releases, rows, |a, b| a.version.compare(&b.version).is_lt());
        for (row, place) in rows.items(&self.releases) {
            row.check(place, faults);
        }
        for (failure, place) in file.key("fails").items(self.failures()) {
            failure.check(place, faults);
        }
    }

    fn age(&self, built_in: &Self, _: Date) -> Age {
        Age::of(self.as_of, built_in.as_of)
    }

    fn merge(&mut self, mut users: Self, age: Age) {
        // No images means the add-on's name, which must not be lost when the two lists are joined.
        for addon in [&mut *self, &mut users] {
            if addon.images.is_empty() {
                addon.images.push(addon.name.clone());
            }
        }
        match age {
            // A release before the first row is known to be too old, and an older table must not excuse it.
            Age::Older => users.releases.retain(|row| {
                self.releases.first().is_none_or(|first| row.version.compare(&first.version).is_gt())
            }),
            // A file that only adds a row must not withdraw the others, so that takes an empty list.
            Age::Newer if users.fails.as_ref().is_some_and(Vec::is_empty) => self.fails = None,
            Age::Same | Age::Newer => {}
        }
        if age != Age::Older {
            (self.as_of, self.basis) = (users.as_of, users.basis);
            self.shares_chart_version |= users.shares_chart_version;
            merge_rows(&mut self.other_chart_on, users.other_chart_on, age, PartialEq::eq);
        }
        for (chart_version, version) in users.app_versions {
            if age != Age::Older || self.in_chart(&chart_version).is_none() {
                self.app_versions.insert(chart_version.trim_start_matches('v').to_owned(), version);
            }
        }
        merge_rows(&mut self.images, users.images, age, PartialEq::eq);
        merge_rows(&mut self.charts, users.charts, age, PartialEq::eq);
        merge_rows(&mut self.sources, users.sources, age, PartialEq::eq);
        merge_rows(&mut self.releases, users.releases, age, |a, b| a.version.compare(&b.version).is_eq());
        self.releases.sort_by_key(|row| row.version.sort_key());
        // Rows of `fails` do not contradict each other, so those of both tables count.
        self.fails.get_or_insert_default().extend(users.fails.into_iter().flatten());
    }
}

impl Row {
    fn check(&self, row: Place, faults: &mut Faults) {
        match (self.min, self.max) {
            (None, None) => {
                faults.error(row, "give `min`, `max` or both; this row would pass on any Kubernetes")
            }
            (Some(min), Some(max)) if min > max => {
                faults.error(row, format!("no Kubernetes is from {min} up to {max}; swap `min` and `max`"));
            }
            _ => {}
        }
        for minor in self.min.into_iter().chain(self.max) {
            faults.require_kubernetes(minor, row);
        }
        if self.release().compare(&self.version).is_ne() {
            faults
                .error(row.key("newest"), format!("{} is not a release of {}", self.release(), self.version));
        }
    }
}

impl Failure {
    fn check(&self, row: Place, faults: &mut Faults) {
        for (key, ranges) in [("versions", &self.versions), ("kubernetes", &self.kubernetes)] {
            faults.require(!ranges.is_empty(), row.key(key), "give at least one range of versions");
        }
        self.versions.check(row.key("versions"), faults);
        self.kubernetes.check_of_kubernetes(row.key("kubernetes"), faults);
        faults.check_source(&self.source, row.key("source"));
    }
}
