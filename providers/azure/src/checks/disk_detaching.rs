//! The check `azure/disk-detaching`, which reports that a disk is in the middle of being detached.

use holdshort_engine::prelude::*;

use super::require_azure;
use crate::facts::Machines;

pub struct DiskDetaching;

impl Check for DiskDetaching {
    const ID: &'static str = "azure/disk-detaching";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "A disk is in the middle of being detached",
        trigger: "A VM in the node resource group has a data disk that is marked toBeDetached.",
        why: "A detach takes about a minute. One that hangs blocks every other disk operation on that VM, \
            and so blocks its drain.",
        fix: "Check again in a few minutes. If the disk is still detaching, find out what is using it before \
            you force-detach it.",
        sources: &["https://github.com/Azure/acs-engine/issues/2022"],
    };
    type Facts<'a> = Part<'a, Machines>;

    fn applies(change: &Change) -> Result<(), Gap> {
        require_azure(change).and(change.require_cluster())
    }

    fn run(_: &Change, machines: Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        out.examined(machines.iter().filter(|machine| machine.data_disks > 0).count());
        for machine in machines.iter().filter(|machine| !machine.detaching.is_empty()) {
            let name = machine.id.machine_name();
            out.finding(
                Warning,
                format!("Machine/{name}"),
                format!("{name} is still detaching {}", count(machine.detaching.len(), "disk")),
            )
            .on_objects(machine.detaching.iter().map(|disk| disk.name()))
            .evidence(machine.detaching.iter().map(|disk| format!("{} is marked toBeDetached", disk.name())));
        }
        Ok(())
    }
}
