//! The check `aws/resource-gone`, which reports that a subnet, security group or KMS key of the cluster is gone.

use holdshort_engine::prelude::*;
use holdshort_model::facts::PodSubnets;

use super::layout::Layout;
use super::on_aws;
use crate::facts::{Keys, SecurityGroups, Subnets};

pub struct ResourceGone;

impl Check for ResourceGone {
    const ID: &'static str = "aws/resource-gone";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A subnet, security group or KMS key of the cluster is gone",
        trigger: "A subnet that the control plane, a pool or an ENIConfig names does not exist, or a security \
            group of the control plane does not, or the key that encrypts its Secrets is not enabled.",
        why: "A running cluster does not notice. The upgrade needs them to make new control-plane \
            instances and nodes.",
        fix: "Enable the key, or cancel its deletion. Give the cluster or the pool subnets and groups that \
            exist.",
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
        on_aws(change)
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
                .evidence(["the cluster, a pool or an ENIConfig names it"]);
        }
        for (id, _) in groups.iter().flat_map(|groups| &groups.0).filter(|(_, exists)| !**exists) {
            out.finding(
                Blocker,
                format!("SecurityGroup/{id}"),
                format!("security group {id} does not exist"),
            )
            .evidence(["the control plane names it"]);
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
