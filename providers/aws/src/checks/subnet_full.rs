//! The check `aws/subnet-full`, which reports that subnets have no room for the new nodes or their pods.

use std::collections::BTreeSet;

use holdshort_engine::detect::group_by;
use holdshort_engine::growth::{Demand, shortfall, unstated};
use holdshort_engine::prelude::*;
use holdshort_model::facts::{PodSubnets, Pods};
use holdshort_model::{Settings, is_on};

use super::layout::Layout;
use super::on_aws;
use crate::facts::{
    CUSTOM_NETWORKING, InstanceType, InstanceTypes, MINIMUM_IP_TARGET, PREFIX_DELEGATION, SUBNET_DISCOVERY,
    Subnet, Subnets, WARM_IP_TARGET, vpc_cni,
};
use crate::profile::EKS;

pub struct SubnetFull;

impl Check for SubnetFull {
    const ID: &'static str = "aws/subnet-full";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "Subnets have no room for the new nodes or their pods",
        trigger: "The new nodes need more addresses than their subnets have free together, or a zone of the \
            pool has no room for one node. With the VPC CNI each takes one full network interface at start, \
            or its warm or minimum target, or 17 with prefix delegation; with custom networking that comes \
            from the ENIConfigs' subnets, and subnets tagged for discovery count too. An upgrade blocks when \
            one pool's surge does not fit, and warns when only all of them together do not. A full zone \
            blocks only a managed node group, and Karpenter's pools only warn.",
        why: "A node that gets no addresses starts no pod, and the update fails. This is the least that a \
            node takes: one that runs pods takes about twice as many.",
        fix: "Free addresses, add subnets, or lower the surge.",
        sources: &[
            "https://docs.aws.amazon.com/eks/latest/userguide/managed-node-update-behavior.html",
            "https://docs.aws.amazon.com/eks/latest/userguide/cni-custom-network.html",
            "https://docs.aws.amazon.com/eks/latest/userguide/cni-increase-ip-addresses.html",
        ],
    };
    type Facts<'a> = (&'a Subnets, &'a InstanceTypes, Layout<'a>, Option<(&'a Pods, &'a PodSubnets)>);

    fn applies(change: &Change) -> Result<(), Gap> {
        on_aws(change)
    }

    fn run(
        change: &Change,
        (Subnets(subnets), InstanceTypes(types), layout, cluster): Self::Facts<'_>,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        let defaults = Default::default();
        let cni = match cluster {
            _ if layout.eks.is_some_and(|eks| eks.is_ipv6) => None,
            Some((pods, _)) => vpc_cni(pods),
            None => (change.is_create() && change.profile()?.name == EKS.name).then_some(&defaults),
        };
        let pod_subnets: Option<BTreeSet<_>> = cluster
            .filter(|_| cni.is_some_and(|env| is_on(env, CUSTOM_NETWORKING)))
            .map(|(_, subnets)| subnets.iter().collect());
        if pod_subnets.as_ref().is_some_and(BTreeSet::is_empty) {
            out.gap(Gap::new(
                Cause::NotVisible,
                "custom networking is on, and no ENIConfig names a subnet",
                "create one for each zone",
            ));
        }
        let discovers = pod_subnets.is_none()
            && cni.is_some_and(|env| is_on(env, SUBNET_DISCOVERY) || !env.contains_key(SUBNET_DISCOVERY));

        let pools = layout.growth(change, out)?;
        out.examined(0);
        let mut demands: Vec<(BTreeSet<&String>, Demand)> = Vec::new();
        for growth in pools.iter().filter(|growth| growth.nodes > 0) {
            let size = growth.pool.size.as_ref().and_then(|size| types.get(size));
            if cni.is_some() && growth.pool.size.is_none() {
                out.gap(unstated("size", &growth.pool));
            }
            if growth.pool.subnets.is_empty() && !change.is_create() {
                out.gap(growth.excuse(unstated("subnets", &growth.pool)));
            }
            let interface = cni.map_or(1, |env| at_start(env, size));
            let is_beside = |subnet: &Subnet| {
                growth
                    .pool
                    .subnets
                    .iter()
                    .filter_map(|id| subnets.get(id))
                    .any(|own| (&own.vpc, &own.zone) == (&subnet.vpc, &subnet.zone))
            };
            let discovered =
                subnets.iter().filter(|(_, subnet)| discovers && subnet.for_pods && is_beside(subnet));
            demands.push((
                growth.pool.subnets.iter().chain(discovered.map(|(id, _)| id)).collect(),
                Demand { growth, each: if pod_subnets.is_some() { 1 } else { interface } },
            ));
            demands.extend(pod_subnets.clone().map(|subnets| (subnets, Demand { growth, each: interface })));
        }
        for (ids, demands) in group_by(demands, |(ids, _)| ids.clone()) {
            // A create with no subnets makes its own, one that is gone has its own check, and IPv6 does not run out.
            let counted: Option<Vec<_>> = ids
                .iter()
                .filter_map(|id| subnets.get_key_value(*id))
                .map(|(id, subnet)| Some((id, subnet.free?)))
                .collect();
            let Some(counted) = counted else { continue };
            let Some((first, _)) = counted.first() else { continue };
            let free = counted.iter().map(|(_, free)| free).sum();
            let demands: Vec<_> = demands.into_iter().map(|(_, demand)| demand).collect();
            out.examined(counted.len());
            let short = shortfall(change, &demands, free);
            if let Some(short) = &short {
                out.finding(
                    short.severity,
                    format!("Subnet/{first}"),
                    format!(
                        "needs {} addresses ({}), and the subnets have {free}",
                        short.needed, short.arithmetic
                    ),
                )
                .evidence(counted.iter().map(|(id, free)| format!("{id} has {free}")))
                .aspect(all_of(&ids));
            }
            if short.is_some_and(|short| short.severity == Blocker) {
                continue;
            }
            for (zone, here) in group_by(&counted, |(id, _)| subnets.get(*id).map(|subnet| &subnet.zone)) {
                let (Some(zone), Some((first, _))) = (zone, here.first()) else { continue };
                let free: u64 = here.iter().map(|(_, free)| free).sum();
                let is_starved = |demand: &&Demand| {
                    demand.each > free
                        && (change.is_create()
                            || demand.growth.pool.add
                            || layout.zones_in_use(change, &demand.growth.pool.name).contains(zone))
                };
                // EKS waits for a new node in every zone that has an old one.
                let is_managed = |demand: &&Demand| layout.is_managed(&demand.growth.pool.name);
                let Some(worst) = demands.iter().filter(is_starved).max_by_key(is_managed) else { continue };
                out.finding(
                    if is_managed(&worst) { Blocker } else { Warning },
                    format!("Subnet/{first}"),
                    format!(
                        "a new node of {} needs {} addresses, and {zone} has {free}",
                        worst.growth.pool.name, worst.each
                    ),
                )
                .evidence(here.iter().map(|(id, free)| format!("{id} has {free}")))
                .aspect(format!("{zone} of {}", all_of(&ids)));
            }
        }
        Ok(())
    }
}

/// The addresses that a node takes before it runs a pod.
fn at_start(cni: &Settings, size: Option<&InstanceType>) -> u64 {
    let targets = [WARM_IP_TARGET, MINIMUM_IP_TARGET].into_iter().filter_map(|name| cni.get(name));
    match targets.map(|value| value.as_ref().and_then(|value| value.parse::<u64>().ok()).unwrap_or(0)).max() {
        _ if is_on(cni, PREFIX_DELEGATION) => 17,
        Some(target) => target.saturating_add(1),
        None => size.map_or(1, |size| size.addresses_per_interface),
    }
}
