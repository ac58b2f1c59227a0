//! The check `aws/peering`, which reports that a peering of the cluster's VPC is not active, or overlaps its ranges.

use std::collections::BTreeSet;

use holdshort_engine::detect::{self, overlap};
use holdshort_engine::prelude::*;
use holdshort_model::facts::Pods;

use super::layout::Layout;
use super::on_aws;
use crate::facts::{Subnets, VpcPeerings};

pub struct UnsoundPeering;

impl Check for UnsoundPeering {
    const ID: &'static str = "aws/peering";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "A peering of the cluster's VPC is not active, or overlaps its ranges",
        trigger: "A peering is waiting, provisioning or failed, or the VPC at its other end overlaps the \
            service or pod range. One that was deleted or rejected is passed over.",
        why: "New nodes may need DNS, a proxy or a registry in the other VPC. Pods cannot reach addresses \
            that the cluster takes for its own.",
        fix: "Accept or fix the peering, or make sure that nothing needs the overlapping part.",
        sources: &["https://docs.aws.amazon.com/eks/latest/userguide/network-reqs.html"],
    };
    type Facts<'a> = (&'a VpcPeerings, &'a Subnets, Layout<'a>, Option<&'a Pods>);

    fn applies(change: &Change) -> Result<(), Gap> {
        on_aws(change)
    }

    fn run(
        change: &Change,
        (VpcPeerings(peerings), Subnets(subnets), layout, pods): Self::Facts<'_>,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        let ours: BTreeSet<_> =
            layout.subnets(change).iter().filter_map(|id| Some(&subnets.get(id)?.vpc)).collect();
        let networks = [change.plan.cluster.network.clone(), pods.map(detect::network).unwrap_or_default()];
        let stated =
            networks.iter().flat_map(|network| network.pod_cidrs.iter().chain(&network.service_cidrs));
        let ranges: BTreeSet<_> =
            stated.chain(layout.eks.and_then(|eks| eks.service_cidr.as_ref())).collect();
        out.examined(0);
        for (id, peering) in
            peerings.iter().filter(|(_, peering)| peering.ends.keys().any(|vpc| ours.contains(vpc)))
        {
            let theirs =
                peering.ends.iter().filter(|(vpc, _)| !ours.contains(vpc)).flat_map(|(_, ranges)| ranges);
            let clashes: Vec<_> = theirs
                .flat_map(|theirs| {
                    ranges
                        .iter()
                        .filter(|ours| overlap(ours, theirs))
                        .map(move |ours| format!("its {theirs} overlaps the cluster's {ours}"))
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
                "active" if clashes.is_empty() => continue,
                "active" => "leads to addresses that the cluster uses".to_owned(),
                status => format!("is {status}"),
            };
            out.finding(Warning, format!("VpcPeering/{id}"), format!("the peering {id} {problem}"))
                .evidence([format!("it joins {}", all_of(peering.ends.keys()))])
                .on_objects(&clashes)
                .evidence(clashes);
        }
        Ok(())
    }
}
