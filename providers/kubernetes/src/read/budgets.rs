//! Reads PodDisruptionBudgets.

use holdshort_model::facts::{Budget, Budgets, Limit};
use holdshort_model::{Observed, quote};
use prost::Message;
use serde::Deserialize;

use super::selectors::LabelSelector;
use super::{Meta, WireCondition, or_default, text};
use crate::api::{Api, List};

/// Reads the PodDisruptionBudgets of one namespace, or of all namespaces.
pub async fn read(api: &Api<'_>, namespace: Option<&str>) -> Observed<Budgets> {
    let all = List::of("policy/v1", "poddisruptionbudgets");
    let list = match namespace {
        Some(namespace) => all.within(namespace),
        None => all,
    };
    api.fold_large(list, |all: &mut Budgets, budget: WireBudget| all.0.extend(budget.into_fact())).await
}

#[derive(Deserialize, Message)]
#[serde(default)]
struct WireBudget {
    #[prost(message, required, tag = "1")]
    metadata: Meta,
    #[prost(message, required, tag = "2")]
    spec: Spec,
    #[prost(message, required, tag = "3")]
    status: Status,
}

#[derive(Deserialize, Message)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    #[prost(message, optional, tag = "1")]
    min_available: Option<IntOrPercent>,
    #[prost(message, optional, tag = "2")]
    selector: Option<LabelSelector>,
    #[prost(message, optional, tag = "3")]
    max_unavailable: Option<IntOrPercent>,
    #[prost(string, tag = "4")]
    unhealthy_pod_eviction_policy: String,
}

#[derive(Deserialize, Message)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    #[prost(int64, tag = "1")]
    observed_generation: i64,
    #[prost(uint32, tag = "6")]
    expected_pods: u32,
    #[prost(message, repeated, tag = "7")]
    #[serde(deserialize_with = "or_default")]
    conditions: Vec<WireCondition>,
}

/// Kubernetes' `IntOrString`: either a number or a percentage.
#[derive(Deserialize, Message)]
#[serde(from = "serde_json::Value")]
struct IntOrPercent {
    #[prost(uint64, tag = "2")]
    number: u64,
    #[prost(string, tag = "3")]
    percentage: String,
}

impl From<serde_json::Value> for IntOrPercent {
    fn from(value: serde_json::Value) -> Self {
        Self {
            number: value.as_u64().unwrap_or(0),
            percentage: value.as_str().unwrap_or_default().to_owned(),
        }
    }
}

impl IntOrPercent {
    fn limit(self, of_number: fn(u32) -> Limit, of_percentage: fn(u32) -> Limit) -> Limit {
        let percent = self.percentage.trim_end_matches('%').parse();
        percent.map_or_else(|_| of_number(self.number.try_into().unwrap_or(u32::MAX)), of_percentage)
    }
}

impl WireBudget {
    fn into_fact(self) -> Option<Budget> {
        let Self { metadata, spec, status } = self;
        let min_limit =
            spec.min_available.map(|it| it.limit(Limit::MinAvailable, Limit::MinAvailablePercent));
        let max_limit =
            spec.max_unavailable.map(|it| it.limit(Limit::MaxUnavailable, Limit::MaxUnavailablePercent));
        let is_status_current = status.observed_generation >= metadata.generation.max(1);
        let failure = status.conditions.iter().find(|condition| condition.reason == "SyncFailed");
        Some(Budget {
            selector: spec.selector?.into_fact(),
            limit: max_limit.or(min_limit),
            lets_unready_go: spec.unhealthy_pod_eviction_policy == "AlwaysAllow",
            owner: metadata.owner_references.into_iter().next().map(|owner| owner.kind),
            expected: is_status_current.then_some(status.expected_pods),
            failure: failure.map(|condition| quote(&text(&condition.message))),
            namespace: metadata.namespace,
            name: metadata.name,
        })
    }
}
