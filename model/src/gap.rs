//! A gap: something that holdshort could not read or check, with the cause and how to fix it.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::redact::scrub;

const REMEDY_SEPARATOR: &str = ", and also ";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// There is nothing to read, as with the nodes of a cluster that has not been created yet.
    NotApplicable,
    /// The user turned this read or check off.
    TurnedOff,
    NoCluster,
    Unreachable,
    /// The credentials could not be obtained, or were rejected.
    Unauthenticated,
    Denied,
    TimedOut,
    Throttled,
    ServerError,
    Unparsable,
    /// The snapshot does not contain it, or no available source collects it.
    NotCollected,
    /// The API does not expose it.
    NotVisible,
    BeyondData,
    /// The plan does not state the value.
    Unsettled,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Gap {
    pub cause: Cause,
    /// What happened, as a clause with no full stop. Reports group gaps whose details are equal.
    pub detail: String,
    /// What the user can do so that it gets checked.
    #[serde(default)]
    pub remedy: String,
    /// The gap is expected on a healthy cluster with ordinary credentials. It affects the verdict only under
    /// `--strict`.
    #[serde(default, rename = "routine")]
    pub strict_only: bool,
    /// The objects that could not be read. Empty if the gap applies to everything that the check examines.
    #[serde(default)]
    pub objects: BTreeSet<String>,
}

impl Gap {
    pub fn new(cause: Cause, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            cause,
            detail: detail.into(),
            remedy: remedy.into(),
            strict_only: false,
            objects: BTreeSet::new(),
        }
    }

    pub fn not_applicable(detail: impl Into<String>) -> Self {
        Self::new(Cause::NotApplicable, detail, "")
    }

    /// The gap that replaces each fact about the live cluster when the plan creates the cluster.
    pub fn no_cluster_yet() -> Self {
        Self::not_applicable("a create has no running cluster")
    }

    /// For the facts of a cloud whose Cargo feature was left out of this build.
    pub fn built_without(feature: &str) -> Self {
        let detail = format!("this holdshort was built without its `{feature}` feature");
        Self::new(Cause::NotCollected, detail, "install one with the default features")
    }

    #[must_use]
    pub fn strict_only(self) -> Self {
        Self { strict_only: true, ..self }
    }

    #[must_use]
    pub fn about(mut self, object: impl fmt::Display) -> Self {
        self.objects.insert(object.to_string());
        self
    }

    /// Merges the gaps of two failed reads. The result has the first gap's cause and both remedies, and stays strict-only only
    /// if both gaps are.
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        if other.remedy != self.remedy {
            self.remedy = [self.remedy, other.remedy].join(REMEDY_SEPARATOR);
        }
        self.strict_only &= other.strict_only;
        self.objects.extend(other.objects);
        self
    }

    pub fn remedies(&self) -> impl Iterator<Item = &str> {
        self.remedy.split(REMEDY_SEPARATOR).filter(|remedy| !remedy.is_empty())
    }

    /// Whether the server is down or overloaded, as opposed to refusing the request. If so, a retry may succeed.
    pub fn is_transient(&self) -> bool {
        matches!(self.cause, Cause::Unreachable | Cause::TimedOut | Cause::ServerError | Cause::Throttled)
    }

    /// Whether this gap covers everything that `other` does, and for the same reason.
    pub fn includes(&self, other: &Self) -> bool {
        let has_its_objects =
            self.objects.is_empty() || (!other.objects.is_empty() && other.objects.is_subset(&self.objects));
        self.cause == other.cause && scrub(&self.detail) == scrub(&other.detail) && has_its_objects
    }

    /// Whether holdshort needed this and could not get it, as opposed to it being turned off or not applicable.
    pub fn is_unknown(&self) -> bool {
        !matches!(self.cause, Cause::NotApplicable | Cause::TurnedOff)
    }
}

impl From<&Gap> for Gap {
    fn from(gap: &Gap) -> Self {
        gap.clone()
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.detail)?;
        if !self.objects.is_empty() {
            write!(f, " ({})", crate::text::join_truncated(&self.objects))?;
        }
        if self.remedy.is_empty() { Ok(()) } else { write!(f, ": {}", self.remedy) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merged_gap_is_routine_only_if_both_are() {
        let (denied, broken) =
            (Gap::new(Cause::Denied, "", "").strict_only(), Gap::new(Cause::ServerError, "", ""));
        assert!(denied.clone().and(denied.clone()).strict_only);
        assert!(!denied.clone().and(broken.clone()).strict_only && !broken.and(denied).strict_only);
    }
}
