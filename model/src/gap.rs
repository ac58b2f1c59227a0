//! Why something could not be seen.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::redact::scrub;

const ALSO: &str = ", and also ";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// There is nothing to see, as with the nodes of a cluster that is yet to be created.
    NotApplicable,
    /// The user asked not to look.
    TurnedOff,
    NoCluster,
    Unreachable,
    /// The login itself failed or was refused.
    Unauthenticated,
    Denied,
    TimedOut,
    Throttled,
    ServerError,
    Unparsable,
    /// The snapshot or the sources at hand do not hold it.
    NotCollected,
    /// The API does not show it.
    NotVisible,
    BeyondData,
    /// The plan does not say.
    Unsettled,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Gap {
    pub cause: Cause,
    /// What happened, as a clause with no full stop. Reports group gaps whose details are equal.
    pub detail: String,
    /// How to get it checked.
    #[serde(default)]
    pub remedy: String,
    /// Normal on a healthy cluster with an ordinary login: it spoils the verdict only under `--strict`.
    #[serde(default)]
    pub routine: bool,
    /// The things that went unseen, where it is not all that the check looks at.
    #[serde(default)]
    pub objects: BTreeSet<String>,
}

impl Gap {
    pub fn new(cause: Cause, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause, detail: detail.into(), remedy: remedy.into(), routine: false, objects: BTreeSet::new() }
    }

    pub fn not_applicable(detail: impl Into<String>) -> Self {
        Self::new(Cause::NotApplicable, detail, "")
    }

    /// What stands for each fact of the live cluster in a create.
    pub fn no_cluster_yet() -> Self {
        Self::not_applicable("a create has no running cluster")
    }

    /// For the facts of a cloud whose Cargo feature was left out of this build.
    pub fn built_without(feature: &str) -> Self {
        let detail = format!("this holdshort was built without its `{feature}` feature");
        Self::new(Cause::NotCollected, detail, "install one with the default features")
    }

    #[must_use]
    pub fn routine(self) -> Self {
        Self { routine: true, ..self }
    }

    #[must_use]
    pub fn about(mut self, object: impl fmt::Display) -> Self {
        self.objects.insert(object.to_string());
        self
    }

    /// One gap for two failed reads. It has the first one's cause and both remedies, and is routine only if both are.
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        if other.remedy != self.remedy {
            self.remedy = [self.remedy, other.remedy].join(ALSO);
        }
        self.routine &= other.routine;
        self.objects.extend(other.objects);
        self
    }

    pub fn remedies(&self) -> impl Iterator<Item = &str> {
        self.remedy.split(ALSO).filter(|remedy| !remedy.is_empty())
    }

    /// Whether the server is away or overloaded, as opposed to refusing the request. It may then answer later.
    pub fn is_transient(&self) -> bool {
        matches!(self.cause, Cause::Unreachable | Cause::TimedOut | Cause::ServerError | Cause::Throttled)
    }

    /// Whether all that `other` leaves unseen is unseen here too, and for the same reason.
    pub fn includes(&self, other: &Self) -> bool {
        let has_its_objects =
            self.objects.is_empty() || (!other.objects.is_empty() && other.objects.is_subset(&self.objects));
        self.cause == other.cause && scrub(&self.detail) == scrub(&other.detail) && has_its_objects
    }

    /// Whether holdshort should have seen this and did not.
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
            write!(f, " ({})", crate::text::some_of(&self.objects))?;
        }
        if self.remedy.is_empty() { Ok(()) } else { write!(f, ": {}", self.remedy) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_routine_gap_excuses_no_other() {
        let (denied, broken) =
            (Gap::new(Cause::Denied, "", "").routine(), Gap::new(Cause::ServerError, "", ""));
        assert!(denied.clone().and(denied.clone()).routine);
        assert!(!denied.clone().and(broken.clone()).routine && !broken.and(denied).routine);
    }
}
