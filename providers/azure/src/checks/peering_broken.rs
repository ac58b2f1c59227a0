//! The check `azure/peering-broken`, which reports that a peering of the nodes' virtual network is disconnected or out
//! of sync.

use holdshort_engine::prelude::*;

use super::{peerings, require_azure};
use crate::facts::NodeNetworks;

pub struct PeeringBroken;

impl Check for PeeringBroken {
    const ID: &'static str = "azure/peering-broken";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "A peering of the nodes' virtual network is disconnected or out of sync",
        trigger: "A peering's state is not Connected, or the two ends disagree on an address space.",
        why: "New nodes may need DNS, a firewall or a registry in the peered network before they can join. \
            Running nodes do not show the problem.",
        fix: "Sync the peering. A disconnected peering must be deleted and recreated at both ends.",
        sources: &[
            "https://learn.microsoft.com/azure/virtual-network/virtual-network-troubleshoot-peering-issues",
        ],
    };
    type Facts<'a> = Part<'a, NodeNetworks>;

    fn applies(change: &Change) -> Result<(), Gap> {
        require_azure(change)
    }

    fn run(change: &Change, networks: Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        out.examined(0);
        for (vnet, peering) in peerings(change, &networks)? {
            out.examined(1);
            let state = match peering.sync.as_deref().filter(|sync| !sync.eq_ignore_ascii_case("FullyInSync"))
            {
                _ if !peering.state.eq_ignore_ascii_case("Connected") => &peering.state,
                Some(sync) => sync,
                None => continue,
            };
            out.finding(Warning, vnet.subject(), format!("the peering {} is {state}", peering.name))
                .evidence([format!("it connects {} to {}", vnet.id.name(), peering.remote)])
                .aspect(&peering.name);
        }
        Ok(())
    }
}
