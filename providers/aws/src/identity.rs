//! Finds the AWS name of the connected cluster, and compares its ARN and endpoint with the plan's.

use holdshort_engine::Change;
use holdshort_engine::identity::{ClusterIdentity, IdentityComparison, compare_endpoint, host, node_label};
use holdshort_model::Facts;
use holdshort_model::facts::ClusterId;

use crate::facts::Instances;

pub fn of(change: &Change, facts: &Facts) -> ClusterIdentity {
    let mut identity = ClusterIdentity::default();
    let instances = facts.get::<Instances>().value().into_iter().flat_map(|all| &all.0);
    if let Some((id, name)) = instances.filter_map(|(id, it)| Some((id, it.cluster.as_ref()?))).next() {
        identity.add_name(name, format!("the instance {id} of one of its nodes is tagged for {name}"));
    }
    if let Some((node, name)) = node_label(facts, "alpha.eksctl.io/cluster-name") {
        identity.add_name(name, format!("node {node} has the label alpha.eksctl.io/cluster-name={name}"));
    }
    let context = change.plan.cluster.context.as_deref().unwrap_or_default();
    if let Some(name) = eks_name_in(context) {
        identity.add_name(name, format!("its context is {context}"));
    }
    identity.comparisons.extend(compare_arn(change));
    identity.comparisons.extend(compare_eks_endpoints(change, facts));
    identity
}

fn compare_arn(change: &Change) -> Option<IdentityComparison> {
    let cluster = &change.plan.cluster;
    let stated = cluster.id.clone().filter(|id| id.starts_with("arn:"))?;
    let arn = cluster.context.as_ref().filter(|context| context.starts_with("arn:"))?;
    Some(IdentityComparison {
        path: "cluster.id",
        is_equal: arn.eq_ignore_ascii_case(&stated),
        stated,
        seen: format!("the context is {arn}"),
    })
}

/// An EKS cluster has exactly one endpoint, so two different EKS endpoints mean two different clusters.
fn compare_eks_endpoints(change: &Change, facts: &Facts) -> Option<IdentityComparison> {
    let is_eks = |address: &str| {
        [".eks.amazonaws.com", ".eks.amazonaws.com.cn"].iter().any(|end| host(address).ends_with(end))
    };
    let connected_server = &facts.get::<ClusterId>().value()?.server;
    compare_endpoint(change, facts).filter(|endpoint| is_eks(&endpoint.stated) && is_eks(connected_server))
}

/// The AWS CLI names a kubeconfig context after the cluster's ARN, and eksctl names it `USER@NAME.REGION.eksctl.io`.
fn eks_name_in(context: &str) -> Option<&str> {
    if context.starts_with("arn:") {
        return Some(context.split_once(":cluster/")?.1);
    }
    context.strip_suffix(".eksctl.io")?.rsplit('@').next()?.split('.').next()
}
