//! The component versions that an installer ships with each Kubernetes release.

use std::cmp::Ordering;

use holdshort_model::Version;
use jiff::civil::Date;
use serde::Deserialize;

use super::Knowledge;
use super::faults::{Faults, Place};
use super::table::{Age, Table, merge_rows};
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

    /// Whether a source shows this bundle in `version` itself. A later patch may have moved on.
    pub fn is_confirmed_for(&self, version: &Version) -> bool {
        version.compare(&self.through) != Ordering::Greater
    }
}

impl Table for Bundles {
    fn check(&self, file: Place, faults: &mut Faults) {
        faults.check_spelling(file, &["as_of"]);
        for (key, rows) in [("kubeadm", &self.kubeadm), ("rke2", &self.rke2)] {
            faults.require_ascending(rows, file.key(key), Bundle::is_before);
            for (row, place) in file.key(key).items(rows) {
                faults.require_kubernetes(row.since.minor(), place);
                faults.require(
                    row.since.minor() == row.through.minor() && row.is_confirmed_for(&row.since),
                    place,
                    "`through` must be in the same minor as `since`, and not before it",
                );
            }
        }
    }

    /// A file with no date is taken for an older copy if it ends before the built-in one.
    fn age(&self, built_in: &Self, data_date: Date) -> Age {
        let end = |rows: &[Bundle]| rows.last().map(|row| row.through.sort_key());
        match self.as_of {
            Some(date) => Age::of(date, built_in.as_of.unwrap_or(data_date)),
            None => {
                let lists = [(&self.kubeadm, &built_in.kubeadm), (&self.rke2, &built_in.rke2)];
                let ends_earlier = lists.iter().any(|(own, known)| !own.is_empty() && end(own) < end(known));
                if ends_earlier { Age::Older } else { Age::Same }
            }
        }
    }

    fn merge(&mut self, users: Self, age: Age) {
        for (rows, users) in [(&mut self.kubeadm, users.kubeadm), (&mut self.rke2, users.rke2)] {
            merge_rows(rows, users, age, |a, b| !a.is_before(b) && !b.is_before(a));
            rows.sort_by_key(|row| row.since.sort_key());
        }
    }
}
