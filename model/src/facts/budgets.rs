//! Facts about PodDisruptionBudgets.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Selector, is_default};

list_fact! {
    /// The PodDisruptionBudgets that have a selector. One without a selector covers no pods.
    Budgets(Budget) = "kubernetes/budgets"
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    pub namespace: String,
    pub name: String,
    pub selector: Selector,
    /// A PodDisruptionBudget with no limit allows no evictions.
    pub limit: Option<Limit>,
    /// Its `unhealthyPodEvictionPolicy` is `AlwaysAllow`.
    #[serde(skip_serializing_if = "is_default")]
    pub lets_unready_go: bool,
    /// The kind of the object that owns it.
    #[serde(skip_serializing_if = "is_default")]
    pub owner: Option<String>,
    /// How many pods the disruption controller expects, if it has counted since the PodDisruptionBudget last changed.
    #[serde(skip_serializing_if = "is_default")]
    pub expected: Option<u32>,
    /// Why the disruption controller cannot count the pods.
    #[serde(skip_serializing_if = "is_default")]
    pub failure: Option<String>,
}

impl Budget {
    pub fn subject(&self) -> String {
        format!("PodDisruptionBudget/{}/{}", self.namespace, self.name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    MinAvailable(u32),
    MinAvailablePercent(u32),
    MaxUnavailable(u32),
    MaxUnavailablePercent(u32),
}

impl Limit {
    /// How many of `expected` pods must stay healthy. The controller rounds each percentage up.
    pub fn desired(self, expected: u32) -> u32 {
        let share = |percent: u32| expected.saturating_mul(percent).div_ceil(100);
        match self {
            Self::MinAvailable(pods) => pods,
            Self::MinAvailablePercent(percent) => share(percent),
            Self::MaxUnavailable(pods) => expected.saturating_sub(pods),
            Self::MaxUnavailablePercent(percent) => expected.saturating_sub(share(percent)),
        }
    }

    /// Whether the expected number of pods is their controllers' desired replicas, instead of the pods that exist.
    pub fn uses_controller_scale(self) -> bool {
        !matches!(self, Self::MinAvailable(_))
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MinAvailable(pods) => write!(f, "minAvailable: {pods}"),
            Self::MinAvailablePercent(percent) => write!(f, "minAvailable: {percent}%"),
            Self::MaxUnavailable(pods) => write!(f, "maxUnavailable: {pods}"),
            Self::MaxUnavailablePercent(percent) => write!(f, "maxUnavailable: {percent}%"),
        }
    }
}
