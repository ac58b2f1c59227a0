//! The check `azure/lock`, which reports that a lock will refuse the change.

use std::collections::BTreeSet;

use holdshort_engine::prelude::*;
use holdshort_model::plan::PlanSection;

use super::{on_azure, require_machine_change};
use crate::facts::{AksCluster, AzureTarget, Locks};
use crate::plan_section::Azure;
use crate::profile::AKS;

pub struct Locked;

impl Check for Locked {
    const ID: &'static str = "azure/lock";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A lock will refuse the change",
        trigger: "A read-only lock is on the cluster, its resource group, the nodes' group or anything above \
            them. Where an upgrade replaces machines, as on AKS and aks-engine, a delete lock on or \
            above the nodes' group blocks too, and any lock inside that group warns; on AKS it blocks.",
        why: "Locks are inherited, and bind AKS's own identity too. AKS looks for any lock in the node \
            resource group before it starts.",
        fix: "Remove the lock for the time of the change.",
        sources: &[
            "https://github.com/Azure/AKS/issues/3291",
            "https://github.com/MicrosoftDocs/azure-docs/blob/HEAD/articles/azure-resource-manager/management/lock-resources.md",
        ],
    };
    type Facts<'a> = (Part<'a, Locks>, Option<&'a AksCluster>);

    fn applies(change: &Change) -> Result<(), Gap> {
        on_azure(change).and(require_machine_change(change))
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
        let written = aks.map(|aks| &aks.id).or(target.group.as_ref()).unwrap_or(&target.subscription);
        // What is judged is each scope that the change writes to, whether or not any lock exists.
        out.examined(1 + BTreeSet::from_iter(&node_groups).len());
        for lock in locks.iter() {
            let covers_nodes = node_groups.iter().any(|group| group.is_within(&lock.scope));
            let is_among_nodes =
                !change.is_create() && node_groups.iter().any(|group| lock.scope.is_within(group));
            let severity = match (lock.read_only, replaces_machines) {
                (true, _) if covers_nodes || written.is_within(&lock.scope) => Blocker,
                (_, true) if covers_nodes || (is_among_nodes && change.is_on(&AKS)) => Blocker,
                _ if is_among_nodes || (covers_nodes && !change.is_create()) => Warning,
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
