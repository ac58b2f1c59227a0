//! Decides whether the cluster is on AWS, and finds its EC2 instances and region.

use std::collections::BTreeMap;

use holdshort_engine::knowledge::SdkRegion;
use holdshort_engine::{Change, detect};
use holdshort_model::facts::Nodes;
use holdshort_model::plan::{Action, PlanSection};
use holdshort_model::{Cause, Facts, Gap};

use crate::facts::{AwsTarget, Regions};
use crate::plan_section::Aws;

/// Returns the cluster's instances and region, or a gap that explains why AWS should not be called.
pub fn target(change: &Change, facts: &Facts) -> Result<AwsTarget, Gap> {
    let (plan, profile) = (&change.plan, change.profile().ok());
    let seen = facts.get::<Nodes>().whole();
    let aws_nodes = || {
        seen.iter()
            .flat_map(|nodes| nodes.iter())
            .filter_map(|node| Some((node.provider_id.as_ref()?.strip_prefix("aws://")?, node)))
    };
    let runs_elsewhere = profile.is_some_and(|profile| profile.is_on_another_cloud(Aws::KEY));
    let is_on_another_cloud = runs_elsewhere || change.registry.names_another_cloud(plan, Aws::KEY);
    let is_create = plan.action == Action::Create && !is_on_another_cloud;
    let has_aws_region = plan.cluster.region.as_deref().is_some_and(is_like_aws_region);
    // The plan creates cloud instances if its platform is a cloud service that knows the cluster by name, or if a pool
    // has a `size`, which only cloud instances have.
    let creates_instances = profile.is_some_and(|profile| profile.cloud_knows_name)
        || plan.pools.iter().chain(&plan.cluster.control_plane).any(|pool| pool.size.is_some());
    let is_on_aws = plan.cluster.sections.has(Aws::KEY)
        || profile.is_some_and(|profile| profile.cloud == Some(Aws::KEY))
        || aws_nodes().next().is_some()
        || (is_create && creates_instances && has_aws_region);
    // A Fargate node has a provider id, and no instance.
    let instances = aws_nodes().filter_map(|(id, node)| {
        Some((id.rsplit('/').next().filter(|id| id.starts_with("i-"))?.to_owned(), node.name.clone()))
    });
    let nodes: BTreeMap<_, _> = instances.collect();
    match seen {
        _ if is_on_aws => Ok(AwsTarget { nodes_region: seen.ok().and_then(detect::region), nodes }),
        Err(gap) if gap.is_unknown() && !runs_elsewhere => Err(gap),
        _ if is_create && (creates_instances || has_aws_region) => {
            let turned_off = facts.get::<Regions>().whole().err().filter(|gap| gap.cause == Cause::TurnedOff);
            Err(turned_off.unwrap_or(Gap::new(
                Cause::Unsettled,
                "the plan does not say on which cloud the cluster is created",
                "set `cluster.aws: {}` or `cluster.azure` in a plan; for any other cloud, pass --skip 'aws/*'",
            )))
        }
        _ => Err(Gap::not_applicable("neither the plan nor a node names AWS")),
    }
}

/// The region to look up in the SDKs' region tables. Not applicable unless the cluster is on AWS, or in a region that
/// only AWS has.
pub fn sdk_region(change: &Change, target: &Result<AwsTarget, Gap>) -> Result<SdkRegion, Gap> {
    let is_listed = |region| change.knowledge.regions.iter().any(|table| table.first(region).is_some());
    if !change.region().is_ok_and(is_listed) {
        target.as_ref()?;
    }
    Ok(SdkRegion(change.region()?.to_owned()))
}

/// Whether the name has the form of an AWS region, such as `eu-west-1` or `us-gov-east-1`. The region need not exist.
fn is_like_aws_region(region: &str) -> bool {
    let is_word = |part: &&str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphabetic());
    match region.trim().split('-').collect::<Vec<_>>().as_slice() {
        [area, words @ .., number] => {
            area.len() == 2
                && is_word(area)
                && !words.is_empty()
                && words.iter().all(is_word)
                && number.parse::<u32>().is_ok()
        }
        _ => false,
    }
}
