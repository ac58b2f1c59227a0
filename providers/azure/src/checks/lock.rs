//! The check `azure/lock`, which reports that a management lock will block the change.

use std::collections::BTreeSet;

use holdshort_engine::prelude::*;
use holdshort_model::plan::PlanSection;

use super::{require_azure, require_machine_change};
use crate::facts::{AksCluster, AzureTarget, Locks};
use crate::plan_section::Azure;
use crate::profile::AKS;

pub struct Locked;

impl Check for Locked {
    const ID: &'static str = "azure/lock";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A management lock will block the change",
        trigger: "A read-only lock is on the cluster, its resource group, the node resource group or any \
            parent scope. If the upgrade replaces VMs, as on AKS and aks-engine, a delete lock on or above \
            the node resource group blocks too. Any lock on a resource inside that group blocks on AKS, and \
            warns elsewhere.",
        why: "Locks are inherited, and also apply to AKS's own identity. AKS looks for any lock in the node \
            resource group before it starts.",
        fix: "Remove the lock for the duration of the change.",
        sources: &[
            "https://github.com/Azure/AKS/issues/3291",
            "https://github.com/MicrosoftDocs/azure-docs/blob/HEAD/articles/azure-resource-manager/management/lock-resources.md",
        ],
    };
    type Facts<'a> = (Part<'a, Locks>, Option<&'a AksCluster>);

    fn applies(change: &Change) -> Result<(), Gap> {
        require_azure(change).and(require_machine_change(change))
    }

    fn run(change: &Change, (locks, aks): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let (target, profile) = (change.derived::<AzureTarget>()?, change.profile()?);
        let replaces_machines = !change.is_create() && profile.cloud == Some(Azure::KEY);
        if !change.is_create() && !replaces_machines && profile.nodes.keeps_machines {
            return Err(Gap::not_applicable("an upgrade in place writes nothing to Azure"));
        }
        let own_group = target.group.iter().filter(|_| !change.is_on(&AKS));
        let node_groups: Vec<_> =
            target.node_groups.iter().chain(aks.map(|aks| &aks.node_group)).chain(own_group).collect();
        let written_scope = aks.map(|aks| &aks.id).or(target.group.as_ref()).unwrap_or(&target.subscription);
        // The count is of the scopes that the change writes to, whether or not any lock exists.
        out.examined(1 + BTreeSet::from_iter(&node_groups).len());
        for lock in locks.iter() {
            let covers_nodes = node_groups.iter().any(|group| group.is_within(&lock.scope));
            let is_inside_node_group =
                !change.is_create() && node_groups.iter().any(|group| lock.scope.is_within(group));
            let severity = match (lock.read_only, replaces_machines) {
                (true, _) if covers_nodes || written_scope.is_within(&lock.scope) => Blocker,
                (_, true) if covers_nodes || (is_inside_node_group && change.is_on(&AKS)) => Blocker,
                _ if is_inside_node_group || (covers_nodes && !change.is_create()) => Warning,
                _ => continue,
            };
            let level = if lock.read_only { "read-only" } else { "delete" };
            out.finding(
                severity,
                format!("Lock/{}", lock.name),
                format!("the {level} lock {} is on {}", lock.name, lock.scope.name()),
            )
            .evidence([format!("its scope is {}", lock.scope)])
            .aspect(&lock.scope);
        }
        Ok(())
    }
}
