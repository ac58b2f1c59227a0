//! The check `aws/ebs-quota`, which reports that the new nodes' EBS volumes need more storage than the quota has left.

use holdshort_engine::detect::group_by;
use holdshort_engine::growth::{Demand, shortfall};
use holdshort_engine::prelude::*;
use holdshort_model::facts::Nodes;

use super::layout::Layout;
use super::require_aws;
use crate::facts::{AwsTarget, Ebs, EbsLimits};

pub struct EbsQuota;

impl Check for EbsQuota {
    const ID: &'static str = "aws/ebs-quota";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "The new nodes' EBS volumes need more storage than the quota has left",
        trigger: "The new nodes' gp2 or gp3 volumes exceed the region's quota for that volume type. In an \
            upgrade they are assumed to match the volumes of the pool's current nodes. In a create they are \
            assumed to be gp3 volumes of `disk_gib`, or of 20 GiB by default.",
        why: "The instance is terminated as soon as it is launched.",
        fix: "Request an increase in Service Quotas, or delete unused volumes.",
        sources: &["https://github.com/clowdhaus/eksup/blob/HEAD/docs/info/checks.md"],
    };
    type Facts<'a> = (&'a EbsLimits, &'a Ebs, Layout<'a>, Option<&'a Nodes>);

    fn applies(change: &Change) -> Result<(), Gap> {
        require_aws(change)
    }

    fn run(
        change: &Change,
        (EbsLimits(limits), ebs, layout, nodes): Self::Facts<'_>,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        let (pools, instances) = (layout.growth(change, out)?, &change.derived::<AwsTarget>()?.nodes);
        out.examined(0);
        let mut demands = Vec::new();
        for growth in pools.iter().filter(|growth| growth.nodes > 0) {
            let is_in_pool = |id: &String| {
                instances
                    .get(id)
                    .and_then(|name| nodes?.named(name))
                    .is_some_and(|node| node.group() == growth.pool.name)
            };
            let current_disks =
                ebs.of_nodes.iter().find(|(id, _)| is_in_pool(id)).map(|(_, disks)| disks.clone());
            let disks = current_disks
                .unwrap_or_else(|| vec![("gp3".into(), growth.pool.disk_gib.unwrap_or(20).into())]);
            for (kind, disks) in group_by(disks, |(kind, _)| kind.clone()) {
                demands.push((kind, Demand { growth, each: disks.iter().map(|(_, gib)| gib).sum() }));
            }
        }
        for (kind, demands) in group_by(demands, |(kind, _)| kind.clone()) {
            let unknown = || {
                Gap::new(
                    Cause::BeyondData,
                    "the quota of a volume type is not known",
                    "look in Service Quotas",
                )
                .about(&kind)
            };
            let Some(limit) = limits.get(&kind) else {
                demands.iter().for_each(|(_, demand)| out.gap(demand.growth.classify_gap(unknown())));
                continue;
            };
            out.examined(demands.len());
            let used = ebs.used.get(&kind).copied().unwrap_or(0);
            let (free, demands): (_, Vec<_>) =
                (limit.saturating_sub(used), demands.into_iter().map(|(_, demand)| demand).collect());
            if let Some(short) = shortfall(change, &demands, free) {
                out.finding(
                    short.severity,
                    format!("Quota/{kind}"),
                    format!(
                        "needs {} GiB of {kind} ({}), and the quota has {free} left",
                        short.needed, short.arithmetic
                    ),
                )
                .evidence([format!("{used} of {limit} GiB are in use")]);
            }
        }
        Ok(())
    }
}
