//! The check `aws/resource-gone`, which reports that a subnet, security group or KMS key of the cluster is missing or
//! disabled.

use holdshort_engine::prelude::*;
use holdshort_model::facts::PodSubnets;

use super::layout::Layout;
use super::require_aws;
use crate::facts::{Keys, SecurityGroups, Subnets};

pub struct ResourceGone;

impl Check for ResourceGone {
    const ID: &'static str = "aws/resource-gone";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A subnet, security group or KMS key of the cluster is missing or disabled",
        trigger: "A subnet that the control plane, a pool or an ENIConfig refers to does not exist, a \
            security group of the control plane does not exist, or the KMS key that encrypts the cluster's \
            Secrets is not enabled.",
        why: "A running cluster keeps working without them, but the upgrade needs them to create new \
            control-plane instances and nodes.",
        fix: "Enable the key, or cancel its deletion. Configure the cluster or the pool with subnets and \
            security groups that exist.",
        sources: &["https://docs.aws.amazon.com/eks/latest/userguide/update-cluster.html"],
    };
    type Facts<'a> = (
        Option<&'a Subnets>,
        Option<&'a SecurityGroups>,
        Option<&'a Keys>,
        Option<&'a PodSubnets>,
        Layout<'a>,
    );

    fn applies(change: &Change) -> Result<(), Gap> {
        require_aws(change)
    }

    fn run(
        change: &Change,
        (subnets, groups, keys, of_pods, layout): Self::Facts<'_>,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        let mut named = layout.subnets(change);
        named.extend(of_pods.into_iter().flat_map(|ids| ids.iter().cloned()));
        out.examined(subnets.map_or(0, |_| named.len()));
        out.examined(groups.map_or(0, |groups| groups.0.len()) + keys.map_or(0, |keys| keys.0.len()));
        for id in named.into_iter().filter(|id| subnets.is_some_and(|subnets| !subnets.0.contains_key(id))) {
            out.finding(Blocker, format!("Subnet/{id}"), format!("subnet {id} does not exist"))
                .evidence(["the cluster, a pool or an ENIConfig refers to it"]);
        }
        for (id, _) in groups.iter().flat_map(|groups| &groups.0).filter(|(_, exists)| !**exists) {
            out.finding(
                Blocker,
                format!("SecurityGroup/{id}"),
                format!("security group {id} does not exist"),
            )
            .evidence(["the control plane refers to it"]);
        }
        for (id, state) in keys
            .iter()
            .flat_map(|keys| &keys.0)
            .filter(|(_, state)| !["Enabled", "Updating"].contains(&state.as_str()))
        {
            out.finding(
                Blocker,
                format!("Key/{}", id.rsplit('/').next().unwrap_or(id)),
                format!("the cluster's KMS key is {state}"),
            )
            .evidence([id]);
        }
        Ok(())
    }
}
