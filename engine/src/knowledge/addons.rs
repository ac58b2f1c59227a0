//! Which Kubernetes minors each release of an add-on is for.

mod table;

use std::collections::BTreeMap;

use holdshort_model::plan::Platform;
use holdshort_model::{Minor, Version};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::inventory::ComponentNames;
use crate::pitfall::Ranges;

/// The Kubernetes minors that each release of an add-on is for.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Addon {
    #[serde(rename = "holdshort")]
    #[schemars(with = "u32")]
    _format: IgnoredAny,
    pub name: String,
    /// How the repository of its main image ends. An empty list means in its name.
    images: Vec<String>,
    /// The Helm charts whose `appVersion` is the add-on's version.
    #[serde(default)]
    pub charts: Vec<String>,
    /// The platforms on which a chart of such a name installs another product.
    #[serde(default)]
    pub other_chart_on: Vec<Platform>,
    /// Each release of its chart has the version of the add-on that it installs.
    #[serde(default)]
    shares_chart_version: bool,
    /// The add-on's version in each release of its chart.
    #[serde(default)]
    app_versions: BTreeMap<String, Version>,
    /// The day on which the sources were read, such as 2026-08-20.
    #[schemars(with = "String", regex(pattern = "^[0-9]{4}-[0-9]{2}-[0-9]{2}"))]
    pub as_of: Date,
    pub basis: Basis,
    #[schemars(length(min = 1))]
    pub sources: Vec<String>,
    /// Oldest first.
    pub releases: Vec<Row>,
    /// The releases that are known not to work on some versions of Kubernetes.
    fails: Option<Vec<Failure>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Supported,
    /// Its makers only list what they test.
    Tested,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Row {
    /// A line, or one release.
    pub version: Version,
    /// The newest release of the line, which a route may propose.
    newest: Option<Version>,
    /// The oldest minor of Kubernetes that it is for.
    pub min: Option<Minor>,
    /// The newest minor of Kubernetes that it is for.
    pub max: Option<Minor>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Failure {
    versions: Ranges,
    kubernetes: Ranges,
    pub why: String,
    pub source: String,
}

#[derive(Clone, Copy)]
pub enum Fit<'a> {
    Within,
    Fails(&'a Failure),
    /// Kubernetes is past this minor, which is the last that it is for.
    TooOld(Minor),
    TooNew(Minor),
    /// The table has no row for it, or ends before that Kubernetes.
    BeyondTable,
}

impl Row {
    fn covers(&self, minor: Minor) -> bool {
        self.min.is_none_or(|min| min <= minor) && self.max.is_none_or(|max| minor <= max)
    }

    pub fn release(&self) -> &Version {
        self.newest.as_ref().unwrap_or(&self.version)
    }
}

impl Addon {
    pub fn naming(&self) -> ComponentNames<'_> {
        ComponentNames { name: &self.name, images: &self.images, namespace: None, charts: &[] }
    }

    /// The version that a release of its chart installs, if the data says so.
    pub fn in_chart(&self, chart_version: &str) -> Option<Version> {
        let bare = chart_version.trim_start_matches('v');
        let listed = self.app_versions.get(bare).or_else(|| self.app_versions.get(&format!("v{bare}")));
        listed.cloned().or_else(|| chart_version.parse().ok().filter(|_| self.shares_chart_version))
    }

    fn failures(&self) -> &[Failure] {
        self.fails.as_deref().unwrap_or_default()
    }

    pub fn fit(&self, version: &Version, kubernetes: &Version) -> Fit<'_> {
        let is_hit = |failure: &&Failure| {
            [failure.versions.contain(version), failure.kubernetes.contain(kubernetes)] == [Some(true); 2]
        };
        if let Some(failure) = self.failures().iter().find(is_hit) {
            return Fit::Fails(failure);
        }
        let (minor, row) =
            (kubernetes.minor(), self.releases.iter().rfind(|row| row.version.compare(version).is_eq()));
        // What is older than the table is for no later Kubernetes than its first row.
        let first = self.releases.first().filter(|first| version.compare(&first.version).is_lt());
        let is_last_line = self.releases.last().is_some_and(|last| last.version.minor() == version.minor());
        match (row.or(first).and_then(|row| row.max), row.and_then(|row| row.min)) {
            // Its makers may have widened the range since.
            (Some(max), _) if minor > max && is_last_line => Fit::BeyondTable,
            (Some(max), _) if minor > max => Fit::TooOld(max),
            (_, Some(min)) if minor < min => Fit::TooNew(min),
            _ if row.is_some() => Fit::Within,
            _ => Fit::BeyondTable,
        }
    }

    /// Of the releases that are for all of `stops` and pass `is_sound`, the newest in the line nearest to `version`.
    /// That is a later one wherever there is one.
    pub fn nearest(
        &self,
        version: &Version,
        stops: &[&Version],
        is_sound: impl Fn(&Version) -> bool,
    ) -> Option<&Version> {
        let fits = |row: &&Row| {
            is_sound(row.release())
                && stops.iter().all(|stop| {
                    row.covers(stop.minor()) && matches!(self.fit(row.release(), stop), Fit::Within)
                })
        };
        let mut fitting = self.releases.iter().filter(fits).map(Row::release);
        let line = fitting
            .clone()
            .find(|release| release.compare(version).is_ge())
            .or(fitting.clone().next_back())?
            .minor();
        fitting.rfind(|release| release.minor() == line)
    }
}
