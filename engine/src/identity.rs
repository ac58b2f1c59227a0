//! Identifies the connected cluster by the names that its cloud, its nodes and its kubeconfig context have for it.

use holdshort_model::facts::{ClusterId, NodeLabels};
use holdshort_model::{Cause, Facts};

use crate::prelude::*;

/// What one provider knows about the identity of the connected cluster.
#[derive(Default)]
pub struct ClusterIdentity {
    /// The names that the cloud knows the cluster by, the most reliable first.
    pub names: Vec<ClusterName>,
    /// The ids, accounts and addresses that are known from both the plan and the cluster.
    pub comparisons: Vec<IdentityComparison>,
    /// The plan locates the cluster in the cloud, so its `cluster.name` is the cloud's name for it and not just a
    /// label.
    pub plan_has_cloud_name: bool,
}

impl ClusterIdentity {
    /// Combines what all providers know.
    pub fn of(change: &Change, facts: &Facts) -> Self {
        let mut all = Self::default();
        for provider in change.registry.providers() {
            let own = provider.identity(change, facts);
            all.names.extend(own.names);
            all.comparisons.extend(own.comparisons);
            all.plan_has_cloud_name |= own.plan_has_cloud_name;
        }
        all
    }

    pub fn add_name(&mut self, name: &str, source: String) {
        self.names.push(ClusterName { name: name.to_owned(), source });
    }
}

/// A comparison of one value in the plan with the same value in the cluster.
pub struct IdentityComparison {
    /// Its path in the plan, such as `cluster.id`.
    pub path: &'static str,
    pub stated: String,
    /// A clause for a message, which states the cluster's value.
    pub seen: String,
    pub is_equal: bool,
}

/// Compares the plan's `cluster.endpoint` with the address of the connected API server.
pub fn compare_endpoint(change: &Change, facts: &Facts) -> Option<IdentityComparison> {
    let stated = change.plan.cluster.endpoint.clone()?;
    let server = &facts.get::<ClusterId>().value()?.server;
    Some(IdentityComparison {
        path: "cluster.endpoint",
        is_equal: host(&stated) == host(server),
        seen: format!("the connected API server is {server}"),
        stated,
    })
}

/// The host of a URL in lower case, with its port unless that is 443.
pub fn host(address: &str) -> String {
    let authority = address.rsplit("://").next().unwrap_or(address).split('/').next().unwrap_or_default();
    authority.trim_end_matches(":443").to_ascii_lowercase()
}

pub struct ClusterName {
    pub name: String,
    /// A clause for a message, which says where this name comes from.
    pub source: String,
}

/// Returns the names that a waiver's `cluster` is matched against. Anyone who can edit a plan can write any name in it,
/// so the plan's name counts only if no live cluster is being checked.
pub fn waiver_names(change: &Change, facts: &Facts) -> Vec<String> {
    let context = change.plan.cluster.context.as_deref();
    let is_offline = facts.get::<NodeLabels>().whole().is_err_and(|gap| gap.cause == Cause::TurnedOff);
    let own = (context.is_none() || change.is_create() || is_offline).then(|| change.name());
    // kubeadm names its contexts `user@cluster`.
    let in_context = context.and_then(|context| Some(context.rsplit_once('@')?.1));
    let stated = own.into_iter().chain(context).chain(in_context).map(str::to_owned);
    stated.chain(ClusterIdentity::of(change, facts).names.into_iter().map(|it| it.name)).collect()
}

/// Returns the name of the first node that has the label, and the label's value.
pub fn node_label<'a>(facts: &'a Facts, key: &str) -> Option<(&'a String, &'a String)> {
    let mut nodes = facts.get::<NodeLabels>().value()?.0.iter();
    nodes.find_map(|(node, labels)| Some((node, labels.get(key)?)))
}
