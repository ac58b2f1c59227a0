//! The check `aws/control-plane-subnets`, which reports that the subnets of an EKS control plane have too few free IP
//! addresses.

use std::collections::BTreeSet;

use holdshort_engine::prelude::*;

use super::{control_plane_subnets, require_control_plane_change};
use crate::facts::{EksCluster, Subnets};

pub struct ControlPlaneSubnets;

impl Check for ControlPlaneSubnets {
    const ID: &'static str = "aws/control-plane-subnets";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "The subnets of an EKS control plane have too few free IP addresses",
        trigger: "For a create, a subnet has fewer than 6 free addresses, or the subnets are all in one \
            zone. For an upgrade, the subnets have fewer than 5 free addresses in total, or fewer than two \
            zones have 2 each. An upgrade gets a warning if fewer than two zones have 5 each.",
        why: "An upgrade creates new network interfaces for the control plane before it deletes the old \
            ones.",
        fix: "Free IP addresses in those subnets, or add subnets to the cluster.",
        sources: &[
            "https://docs.aws.amazon.com/eks/latest/userguide/update-cluster.html",
            "https://docs.aws.amazon.com/eks/latest/userguide/network-reqs.html",
            "https://github.com/clowdhaus/eksup/blob/HEAD/docs/info/checks.md",
        ],
    };
    type Facts<'a> = (&'a Subnets, Option<&'a EksCluster>);

    fn applies(change: &Change) -> Result<(), Gap> {
        require_control_plane_change(change)
    }

    fn run(change: &Change, (Subnets(subnets), eks): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        // A subnet that does not exist is reported by `aws/resource-gone`.
        let found: Vec<_> = control_plane_subnets(change, eks)
            .iter()
            .filter_map(|id| subnets.get_key_value(id))
            .map(|(id, subnet)| (id, &subnet.zone, subnet.free.unwrap_or(0)))
            .collect();
        out.examined(found.len());
        if found.is_empty() {
            return if change.is_create() {
                Err(Gap::not_applicable("the plan names no existing subnet for the control plane"))
            } else {
                Ok(())
            };
        }
        let zones_with_free = |minimum| {
            found
                .iter()
                .filter(|(.., free)| *free >= minimum)
                .map(|(_, zone, _)| zone)
                .collect::<BTreeSet<_>>()
                .len()
        };
        let total: u64 = found.iter().map(|(.., free)| free).sum();
        let (severity, message) = match change.is_create() {
            true if found.iter().any(|(.., free)| *free < 6) => {
                (Blocker, "a new cluster needs 6 free addresses in each subnet".to_owned())
            }
            true if zones_with_free(0) < 2 && found.len() == control_plane_subnets(change, eks).len() => {
                (Blocker, "a new cluster needs subnets in two zones".to_owned())
            }
            false if total < 5 => {
                (Blocker, format!("the control plane needs up to 5 addresses, and its subnets have {total}"))
            }
            false if zones_with_free(2) < 2 => {
                (Blocker, "fewer than two zones have 2 free addresses for the control plane".to_owned())
            }
            false if zones_with_free(5) < 2 => {
                (Warning, "fewer than two zones have 5 free addresses for the control plane".to_owned())
            }
            _ => return Ok(()),
        };
        out.finding(severity, change.subject(), message)
            .evidence(found.iter().map(|(id, zone, free)| format!("{id} in {zone} has {free}")));
        Ok(())
    }
}
