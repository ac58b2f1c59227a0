//! Which machines on AWS a change is about.

use std::collections::BTreeMap;

use holdshort_model::facts::{AwsTarget, Nodes};
use holdshort_model::plan::Platform;
use holdshort_model::{Facts, Gap, Plan};

use crate::detect;

/// Whether AWS is to be asked, and about which machines.
pub fn target(plan: &Plan, platform: &Result<Platform, Gap>, facts: &Facts) -> Result<AwsTarget, Gap> {
    let seen = facts.get::<Nodes>().whole();
    let on_aws = || {
        seen.iter()
            .flat_map(|nodes| nodes.iter())
            .filter_map(|node| Some((node.provider_id.as_ref()?.strip_prefix("aws://")?, node)))
    };
    let is_named = plan.cluster.aws.is_some() || *platform == Ok(Platform::Eks) || on_aws().next().is_some();
    // A Fargate node has a provider id, and no instance.
    let instances = on_aws().filter_map(|(id, node)| {
        Some((id.rsplit('/').next().filter(|id| id.starts_with("i-"))?.to_owned(), node.name.clone()))
    });
    let nodes: BTreeMap<_, _> = instances.collect();
    match seen {
        _ if is_named => Ok(AwsTarget { nodes_region: seen.ok().and_then(detect::region), nodes }),
        Err(gap) if gap.is_unknown() && !matches!(platform, Ok(Platform::Aks | Platform::AksEngine)) => {
            Err(gap)
        }
        _ => Err(Gap::not_applicable("neither the plan nor a node names AWS")),
    }
}
