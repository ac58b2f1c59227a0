//! The check `aws/zone`, which reports that a zone does not exist, or EKS does not accept it.

use std::collections::BTreeSet;

use holdshort_engine::prelude::*;

use super::on_aws;
use crate::facts::{Subnets, Zones};
use crate::plan_section::Aws;
use crate::profile::EKS;

pub struct UnusableZone;

const REFUSED: [&str; 3] = ["use1-az3", "usw1-az2", "cac1-az3"];

impl Check for UnusableZone {
    const ID: &'static str = "aws/zone";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A zone does not exist, or EKS does not accept it",
        trigger: "A pool of the plan names a zone that the region lacks, or an EKS create puts its control \
            plane in use1-az3, usw1-az2 or cac1-az3. With no subnets for the control plane, a pool in one of \
            those warns.",
        why: "The create is refused and rolled back. Zone names differ from account to account, so the one \
            that fails here may work elsewhere.",
        fix: "Choose another zone.",
        sources: &[
            "https://docs.aws.amazon.com/eks/latest/userguide/network-reqs.html",
            "https://github.com/eksctl-io/eksctl/issues/817",
        ],
    };
    type Facts<'a> = (&'a Zones, Option<&'a Subnets>);

    fn applies(change: &Change) -> Result<(), Gap> {
        on_aws(change)
    }

    fn run(change: &Change, (Zones(zones), subnets): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        out.examined(0);
        for pool in change.plan.pools.iter().filter(|pool| !pool.remove) {
            out.examined(pool.zones.len());
            let unknown: Vec<_> = pool.zones.iter().filter(|zone| !zones.contains_key(*zone)).collect();
            if !unknown.is_empty() {
                out.finding(
                    Blocker,
                    format!("Pool/{}", pool.name),
                    format!("the region has no zone {}", some_of(&unknown)),
                )
                .evidence([format!("it has {}", all_of(zones.keys()))])
                .on_objects(unknown);
            }
        }
        if change.is_create() && change.profile()?.name == EKS.name {
            let section = change.plan.cluster.sections.get::<Aws>().unwrap_or_default();
            let stated = section.subnets.iter();
            // eksctl and most Terraform modules give the control plane the zones of the pools.
            let implied: BTreeSet<_> = change
                .plan
                .pools
                .iter()
                .flat_map(|pool| &pool.zones)
                .filter(|_| stated.clone().next().is_none())
                .collect();
            for (zone, id) in implied
                .into_iter()
                .filter_map(|zone| zones.get_key_value(zone))
                .filter(|(_, id)| REFUSED.contains(&id.as_str()))
            {
                out.finding(Warning, format!("Zone/{zone}"), format!("EKS runs no control plane in {zone}"))
                    .evidence([format!("in this account that is {id}")])
                    .fix("Give the control plane subnets in other zones, and name them in `cluster.aws.subnets`.");
            }
            for (id, subnet) in stated.filter_map(|id| subnets?.0.get_key_value(id)) {
                out.examined(usize::from(subnet.zone_id.is_some()));
                if let Some(zone_id) = subnet.zone_id.as_deref().filter(|zone_id| REFUSED.contains(zone_id)) {
                    out.finding(
                        Blocker,
                        format!("Subnet/{id}"),
                        format!("EKS runs no control plane in {}", subnet.zone),
                    )
                    .evidence([format!("in this account that is {zone_id}")]);
                }
            }
        }
        Ok(())
    }
}
