//! The check `aws/peering`, which reports that a peering connection of the cluster's VPC is not active, or overlaps the
//! cluster's CIDRs.

use std::collections::BTreeSet;

use holdshort_engine::detect::{self, overlap};
use holdshort_engine::prelude::*;
use holdshort_model::facts::Pods;

use super::layout::Layout;
use super::require_aws;
use crate::facts::{Subnets, VpcPeerings};

pub struct InactiveOrOverlappingPeering;

impl Check for InactiveOrOverlappingPeering {
    const ID: &'static str = "aws/peering";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "A peering connection of the cluster's VPC is not active, or overlaps the cluster's CIDRs",
        trigger: "A peering connection is pending, provisioning or failed, or the peer VPC overlaps the \
            service or pod CIDR. Deleted and rejected connections are ignored.",
        why: "New nodes may need DNS, a proxy or a registry in the peer VPC. Pods cannot reach addresses \
            there that are also in the cluster's CIDRs.",
        fix: "Accept or fix the peering connection, or make sure that nothing needs the overlapping \
            addresses.",
        sources: &["https://docs.aws.amazon.com/eks/latest/userguide/network-reqs.html"],
    };
    type Facts<'a> = (&'a VpcPeerings, &'a Subnets, Layout<'a>, Option<&'a Pods>);

    fn applies(change: &Change) -> Result<(), Gap> {
        require_aws(change)
    }

    fn run(
        change: &Change,
        (VpcPeerings(peerings), Subnets(subnets), layout, pods): Self::Facts<'_>,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        let cluster_vpcs: BTreeSet<_> =
            layout.subnets(change).iter().filter_map(|id| Some(&subnets.get(id)?.vpc)).collect();
        let networks = [change.plan.cluster.network.clone(), pods.map(detect::network).unwrap_or_default()];
        let stated =
            networks.iter().flat_map(|network| network.pod_cidrs.iter().chain(&network.service_cidrs));
        let ranges: BTreeSet<_> =
            stated.chain(layout.eks.and_then(|eks| eks.service_cidr.as_ref())).collect();
        out.examined(0);
        for (id, peering) in
            peerings.iter().filter(|(_, peering)| peering.ends.keys().any(|vpc| cluster_vpcs.contains(vpc)))
        {
            let peer_cidrs = peering
                .ends
                .iter()
                .filter(|(vpc, _)| !cluster_vpcs.contains(vpc))
                .flat_map(|(_, ranges)| ranges);
            let overlaps: Vec<_> = peer_cidrs
                .flat_map(|peer_cidr| {
                    ranges.iter().filter(|cluster_cidr| overlap(cluster_cidr, peer_cidr)).map(
                        move |cluster_cidr| format!("its {peer_cidr} overlaps the cluster's {cluster_cidr}"),
                    )
                })
                .collect();
            if ["deleted", "deleting", "rejected", "expired"].contains(&peering.status.as_str()) {
                continue;
            }
            out.examined(usize::from(peering.status != "active" || !ranges.is_empty()));
            let problem = match peering.status.as_str() {
                "active" if ranges.is_empty() => {
                    out.gap(gaps::unknown_ranges());
                    continue;
                }
                "active" if overlaps.is_empty() => continue,
                "active" => "overlaps the cluster's CIDRs".to_owned(),
                status => format!("is {status}"),
            };
            out.finding(Warning, format!("VpcPeering/{id}"), format!("the peering {id} {problem}"))
                .evidence([format!("it connects {}", join_with_commas(peering.ends.keys()))])
                .on_objects(&overlaps)
                .evidence(overlaps);
        }
        Ok(())
    }
}
