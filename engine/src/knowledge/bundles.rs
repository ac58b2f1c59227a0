//! The component versions that an installer ships with each Kubernetes release.

use std::cmp::Ordering;

use holdshort_model::Version;
use jiff::civil::Date;
use serde::Deserialize;

use super::Knowledge;
use super::faults::{Diagnostics, YamlLocation};
use super::table::{DataTable, Freshness, merge_rows};
use crate::platform::PlatformProfile;

#[derive(Debug, Deserialize)]
pub struct Bundles {
    as_of: Option<Date>,
    pub kubeadm: Vec<Bundle>,
    pub rke2: Vec<Bundle>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bundle {
    since: Version,
    pub through: Version,
    pub etcd: Version,
    pub coredns: Option<String>,
    pub pause: Option<String>,
}

impl Knowledge {
    /// The platform's last bundle of `version`'s minor that is not newer than `version`.
    pub fn bundle(&self, profile: &PlatformProfile, version: &Version) -> Option<&Bundle> {
        (profile.components.bundles)(self).iter().rfind(|row| {
            row.since.minor() == version.minor() && row.since.compare(version) != Ordering::Greater
        })
    }
}

impl Bundle {
    fn is_before(&self, other: &Self) -> bool {
        self.through.compare(&other.since).is_lt()
    }

    /// Whether a source confirms this bundle for `version` itself. A later patch may ship different components.
    pub fn is_confirmed_for(&self, version: &Version) -> bool {
        version.compare(&self.through) != Ordering::Greater
    }
}

impl DataTable for Bundles {
    fn check(&self, file: YamlLocation, diagnostics: &mut Diagnostics) {
        diagnostics.check_spelling(file, &["as_of"]);
        for (key, rows) in [("kubeadm", &self.kubeadm), ("rke2", &self.rke2)] {
            diagnostics.require_ascending(rows, file.key(key), Bundle::is_before);
            for (row, location) in file.key(key).items(rows) {
                diagnostics.require_kubernetes(row.since.minor(), location);
                diagnostics.require(
                    row.since.minor() == row.through.minor() && row.is_confirmed_for(&row.since),
                    location,
                    "`through` must be in the same minor as `since`, and not before it",
                );
            }
        }
    }

    /// A file with no date counts as older if its rows end before those of the built-in file.
    fn age(&self, built_in: &Self, data_date: Date) -> Freshness {
        let end = |rows: &[Bundle]| rows.last().map(|row| row.through.sort_key());
        match self.as_of {
            Some(date) => Freshness::of(date, built_in.as_of.unwrap_or(data_date)),
            None => {
                let lists = [(&self.kubeadm, &built_in.kubeadm), (&self.rke2, &built_in.rke2)];
                let ends_earlier = lists.iter().any(|(own, known)| !own.is_empty() && end(own) < end(known));
                if ends_earlier { Freshness::Older } else { Freshness::Same }
            }
        }
    }

    fn merge(&mut self, from_user: Self, age: Freshness) {
        for (rows, from_user) in [(&mut self.kubeadm, from_user.kubeadm), (&mut self.rke2, from_user.rke2)] {
            merge_rows(rows, from_user, age, |a, b| !a.is_before(b) && !b.is_before(a));
            rows.sort_by_key(|row| row.since.sort_key());
        }
    }
}
