//! The check `azure/vnet-peering`, which reports that a virtual network that the installer will redeploy has a peering.

use holdshort_engine::prelude::*;
use holdshort_model::Minor;

use super::{require_azure_platform, require_machine_change};
use crate::facts::GroupNetworks;
use crate::profile::AKS_ENGINE;

pub struct VnetPeering;

impl Check for VnetPeering {
    const ID: &'static str = "azure/vnet-peering";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A virtual network that the installer will redeploy has a peering",
        trigger: "The virtual network that aks-engine created, k8s-vnet-*, has a peering. The check does not \
            apply if the plan lists aks-engine 0.59 or later as a component, since those releases do not \
            redeploy the network.",
        why: "The upgrade deletes a master, then deploys a template whose network lacks the peering. Users \
            report that Azure refuses that deployment, so the master does not come back.",
        fix: "Delete the peering before the upgrade, and add it again afterwards. Or use aks-engine 0.59 \
            or later, and list it among the plan's components.",
        sources: &[
            "https://github.com/Azure/acs-engine/issues/2022",
            "https://github.com/Azure/aks-engine/issues/1152",
            "https://github.com/Azure/aks-engine/commit/1cd7af8e2",
        ],
    };
    type Facts<'a> = Part<'a, GroupNetworks>;

    fn applies(change: &Change) -> Result<(), Gap> {
        require_azure_platform(change, &AKS_ENGINE)
            .and(change.require_cluster())
            .and(require_machine_change(change))?;
        let mut installers = change.plan.components.iter().filter(|component| component.name == "aks-engine");
        match installers.find_map(|installer| installer.release()) {
            Some(version) if version.minor() >= Minor::new(0, 59) => {
                Err(Gap::not_applicable(format!("aks-engine {version} does not redeploy the network")))
            }
            _ => Ok(()),
        }
    }

    fn run(_: &Change, networks: Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        out.examined(networks.iter().filter(|vnet| vnet.id.name().starts_with("k8s-vnet-")).count());
        for vnet in networks
            .iter()
            .filter(|vnet| vnet.id.name().starts_with("k8s-vnet-") && !vnet.peerings.is_empty())
        {
            let names = join_with_commas(vnet.peerings.iter().map(|peering| &peering.name));
            out.finding(
                Blocker,
                vnet.subject(),
                format!("the upgrade redeploys {}, which has a peering: {names}", vnet.id.name()),
            )
            .on_objects(vnet.peerings.iter().map(|peering| &peering.name))
            .evidence(vnet.peerings.iter().map(|peering| {
                format!("{} leads to {}, and is {}", peering.name, peering.remote, peering.state)
            }));
        }
        Ok(())
    }
}
