//! The APIs that each release of Kubernetes removed.

use std::collections::BTreeSet;

use holdshort_model::facts::{RemovableApi, RemovableApis};
use holdshort_model::{Minor, Version};
use jiff::civil::Date;
use serde::Deserialize;

use super::faults::{Diagnostics, YamlLocation};
use super::table::{DataTable, Freshness, merge_rows};

#[derive(Deserialize)]
pub struct Apis {
    as_of: Option<Date>,
    /// The newest minor that the table is complete for.
    pub through: Minor,
    pub removals: Vec<Removal>,
    /// APIs that a release of an operator removes, independently of the Kubernetes version.
    #[serde(default)]
    pub of_operators: Vec<OperatorApi>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Removal {
    pub api: String,
    pub kind: String,
    pub resource: String,
    pub removed: Version,
    pub replacement: Option<String>,
    /// The minor that first serves the replacement.
    pub since: Option<Minor>,
    note: Option<String>,
    /// The release is not out yet, so the removal may be postponed.
    #[serde(default)]
    pub planned: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OperatorApi {
    pub apis: Vec<String>,
    pub removed_by: String,
    pub replacement: String,
    pub source: String,
}

impl Apis {
    pub fn removal(&self, api: &str, kind: &str) -> Option<&Removal> {
        self.removals.iter().find(|removal| removal.kind.eq_ignore_ascii_case(kind) && removal.api == api)
    }

    pub(crate) fn questions(&self) -> RemovableApis {
        let question = |removal: &Removal| RemovableApi {
            api: removal.api.clone(),
            kind: removal.kind.clone(),
            resource: removal.resource.clone(),
            replacement: removal.replacement.clone(),
        };
        RemovableApis(self.removals.iter().map(question).collect())
    }
}

impl Removal {
    pub fn is_gone_in(&self, minor: Minor) -> bool {
        self.removed.minor() <= minor
    }

    /// New beta APIs have been off by default since 1.24, and 1.32 removed the last of those that were on.
    pub fn is_on_by_default(&self) -> bool {
        self.api.contains("beta") && self.is_gone_in(Minor::new(1, 32))
    }

    /// Returns advice, in full sentences, on what to use instead.
    pub fn advice(&self) -> String {
        let instead = match (&self.replacement, self.since) {
            (Some(api), Some(since)) => format!("Use {api}, which is served from {since} on."),
            (Some(api), None) => format!("Use {api}."),
            (None, _) => "No API takes its place.".to_owned(),
        };
        self.note.iter().fold(instead, |advice, note| format!("{advice} {note}"))
    }
}

impl DataTable for Apis {
    fn check(&self, file: YamlLocation, diagnostics: &mut Diagnostics) {
        diagnostics.check_spelling(file, &["as_of"]);
        diagnostics.require_kubernetes(self.through, file.key("through"));
        let is_word = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric());
        let mut seen = BTreeSet::new();
        for (removal, row) in file.key("removals").items(&self.removals) {
            check_api_version(&removal.api, row.key("api"), diagnostics);
            diagnostics.require(is_word(&removal.kind), row.key("kind"), "expected a kind, such as CronJob");
            diagnostics.require(
                is_word(&removal.resource) && !removal.resource.contains(char::is_uppercase),
                row.key("resource"),
                "expected a resource in lower case and with no group, such as cronjobs",
            );
            diagnostics.require_kubernetes(removal.removed.minor(), row.key("removed"));
            if let Some(since) = removal.since {
                diagnostics.require_kubernetes(since, row.key("since"));
            }
            diagnostics.require(
                seen.insert((&removal.api, removal.kind.to_ascii_lowercase())),
                row,
                "an earlier row has this `api` and `kind`; give them once",
            );
        }
        for (operator, row) in file.key("of_operators").items(&self.of_operators) {
            diagnostics.require(!operator.apis.is_empty(), row.key("apis"), "give at least one API version");
            for (api, location) in row.key("apis").items(&operator.apis) {
                check_api_version(api, location, diagnostics);
            }
            diagnostics.check_source(&operator.source, row.key("source"));
        }
    }

    fn age(&self, built_in: &Self, _: Date) -> Freshness {
        Freshness::by_coverage((self.through, self.as_of), (built_in.through, built_in.as_of))
    }

    fn merge(&mut self, from_user: Self, age: Freshness) {
        self.through = self.through.max(from_user.through);
        merge_rows(&mut self.removals, from_user.removals, age, |a, b| {
            a.api == b.api && a.kind.eq_ignore_ascii_case(&b.kind)
        });
        // Rows that share only some APIs are both kept. The first to name an API is the one that is used.
        merge_rows(&mut self.of_operators, from_user.of_operators, age, |a, b| a.apis == b.apis);
    }
}

pub(super) fn check_api_version(api: &str, location: YamlLocation, diagnostics: &mut Diagnostics) {
    let is_name = |part: &str| {
        !part.is_empty()
            && part.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || ".-".contains(c))
    };
    let is_valid =
        api.split_once('/').map_or(api == "v1", |(group, version)| is_name(group) && is_name(version));
    diagnostics.require(is_valid, location, "expected an apiVersion, such as batch/v1beta1");
}
