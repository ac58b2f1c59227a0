//! The check `aws/ebs-quota`, which reports that the new nodes' disks need more storage than the quota has left.

use holdshort_engine::detect::group_by;
use holdshort_engine::growth::{Demand, shortfall};
use holdshort_engine::prelude::*;
use holdshort_model::facts::Nodes;

use super::layout::Layout;
use super::on_aws;
use crate::facts::{AwsTarget, Ebs, EbsLimits};

pub struct EbsQuota;

impl Check for EbsQuota {
    const ID: &'static str = "aws/ebs-quota";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "The new nodes' disks need more storage than the quota has left",
        trigger: "The new nodes' own gp2 or gp3 volumes exceed the region's quota for that type. In an upgrade \
            they are taken to be like those of the pool's present nodes; in a create, to be gp3 of \
            `disk_gib`, or of 20 GiB.",
        why: "The instance is terminated as soon as it is launched.",
        fix: "Ask for more in Service Quotas, or delete volumes that nothing uses.",
        sources: &["https://github.com/clowdhaus/eksup/blob/HEAD/docs/info/checks.md"],
    };
    type Facts<'a> = (&'a EbsLimits, &'a Ebs, Layout<'a>, Option<&'a Nodes>);

    fn applies(change: &Change) -> Result<(), Gap> {
        on_aws(change)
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
            let like_now = ebs.of_nodes.iter().find(|(id, _)| is_in_pool(id)).map(|(_, disks)| disks.clone());
            let disks =
                like_now.unwrap_or_else(|| vec![("gp3".into(), growth.pool.disk_gib.unwrap_or(20).into())]);
            for (kind, disks) in group_by(disks, |(kind, _)| kind.clone()) {
                demands.push((kind, Demand { growth, each: disks.iter().map(|(_, gib)| gib).sum() }));
            }
        }
        for (kind, demands) in group_by(demands, |(kind, _)| kind.clone()) {
            let unknown = || {
                Gap::new(
                    Cause::BeyondData,
                    "the quota of a type of volume is not known",
                    "look in Service Quotas",
                )
                .about(&kind)
            };
            let Some(limit) = limits.get(&kind) else {
                demands.iter().for_each(|(_, demand)| out.gap(demand.growth.excuse(unknown())));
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
