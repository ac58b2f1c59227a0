//! The check `aws/black-hole`, which reports that a route table of the cluster's subnets has a blackhole route.

use holdshort_engine::detect::group_by;
use holdshort_engine::prelude::*;

use super::layout::Layout;
use super::require_aws;
use crate::facts::{RouteTables, Subnets};

pub struct BlackHole;

impl Check for BlackHole {
    const ID: &'static str = "aws/black-hole";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A route table of the cluster's subnets has a blackhole route",
        trigger: "The route table of one of the cluster's subnets has a route whose target no longer exists. \
            The check blocks for the default route of a subnet where nodes will be launched, and warns for \
            any other route.",
        why: "Running nodes have already pulled their images. A new node cannot reach a registry or the AWS \
            APIs, and never joins the cluster.",
        fix: "Point the route at a gateway that exists, or delete it.",
        sources: &["https://docs.aws.amazon.com/eks/latest/userguide/network-reqs.html"],
    };
    type Facts<'a> = (&'a RouteTables, &'a Subnets, Layout<'a>);

    fn applies(change: &Change) -> Result<(), Gap> {
        require_aws(change)
    }

    fn run(
        change: &Change,
        (RouteTables(tables), Subnets(subnets), layout): Self::Facts<'_>,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        let table_of = |id: &String| {
            let vpc = &subnets.get(id)?.vpc;
            tables
                .iter()
                .find(|(_, table)| table.subnets.contains(id))
                .or(tables.iter().find(|(_, table)| table.is_main && table.vpc == *vpc))
        };
        let (used, pools) = (layout.subnets(change), layout.growth(change, out)?);
        out.examined(used.iter().filter_map(table_of).count());
        let routed = used
            .iter()
            .filter_map(|subnet| Some((table_of(subnet)?, subnet)))
            .filter(|((_, table), _)| !table.black_holes.is_empty());
        for (id, served) in group_by(routed, |((id, _), _)| *id) {
            let Some(((_, table), _)) = served.first() else { continue };
            let launches = pools.iter().any(|growth| {
                growth.launches && served.iter().any(|(_, subnet)| growth.pool.subnets.contains(subnet))
            });
            let severity = if launches && table.black_holes.iter().any(|to| to == "0.0.0.0/0") {
                Blocker
            } else {
                Warning
            };
            out.finding(
                severity,
                format!("RouteTable/{id}"),
                format!("the route to {} is a blackhole", join_truncated(&table.black_holes)),
            )
            .evidence([format!(
                "the route table is used by {}",
                join_with_commas(served.iter().map(|(_, subnet)| subnet))
            )])
            .on_objects(&table.black_holes)
            .on_objects(served.iter().map(|(_, subnet)| subnet));
        }
        Ok(())
    }
}
