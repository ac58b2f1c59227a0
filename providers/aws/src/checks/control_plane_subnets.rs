//! The check `aws/control-plane-subnets`, which reports that the subnets of an EKS control plane have no room.

use std::collections::BTreeSet;

use holdshort_engine::prelude::*;

use super::{control_plane_subnets, on_moving_control_plane};
use crate::facts::{EksCluster, Subnets};

pub struct ControlPlaneSubnets;

impl Check for ControlPlaneSubnets {
    const ID: &'static str = "aws/control-plane-subnets";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "The subnets of an EKS control plane have no room",
        trigger: "A create has a subnet with under 6 free addresses, or subnets in only one zone. An upgrade \
            has under 5 free in all of them together, or fewer than two zones with 2 each; with fewer than \
            two that have 5 each, it warns.",
        why: "An upgrade makes new network interfaces for the control plane before it removes the old \
            ones.",
        fix: "Free addresses there, or add subnets to the cluster.",
        sources: &[
            "https://docs.aws.amazon.com/eks/latest/userguide/update-cluster.html",
            "https://docs.aws.amazon.com/eks/latest/userguide/network-reqs.html",
            "https://github.com/clowdhaus/eksup/blob/HEAD/docs/info/checks.md",
        ],
    };
    type Facts<'a> = (&'a Subnets, Option<&'a EksCluster>);

    fn applies(change: &Change) -> Result<(), Gap> {
        on_moving_control_plane(change)
    }

    fn run(change: &Change, (Subnets(subnets), eks): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        // One that does not exist has its own check.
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
        let zones_with = |least| {
            found
                .iter()
                .filter(|(.., free)| *free >= least)
                .map(|(_, zone, _)| zone)
                .collect::<BTreeSet<_>>()
                .len()
        };
        let total: u64 = found.iter().map(|(.., free)| free).sum();
        let (severity, message) = match change.is_create() {
            true if found.iter().any(|(.., free)| *free < 6) => {
                (Blocker, "a create needs 6 free addresses in each subnet".to_owned())
            }
            true if zones_with(0) < 2 && found.len() == control_plane_subnets(change, eks).len() => {
                (Blocker, "a create needs subnets in two zones".to_owned())
            }
            false if total < 5 => {
                (Blocker, format!("the control plane needs up to 5 addresses, and its subnets have {total}"))
            }
            false if zones_with(2) < 2 => {
                (Blocker, "fewer than two zones have 2 free addresses for the control plane".to_owned())
            }
            false if zones_with(5) < 2 => {
                (Warning, "fewer than two zones have 5 free addresses for the control plane".to_owned())
            }
            _ => return Ok(()),
        };
        out.finding(severity, change.subject(), message)
            .evidence(found.iter().map(|(id, zone, free)| format!("{id} in {zone} has {free}")));
        Ok(())
    }
}
