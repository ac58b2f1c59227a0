//! The check `storage/missing-csi-driver`, which reports that in-tree volumes need a CSI driver that is not installed.

use holdshort_model::Minor;
use holdshort_model::facts::{CsiDrivers, Volumes};

use holdshort_engine::prelude::*;

pub struct MissingCsiDriver;

/// Each in-tree volume type, its CSI driver, and the Kubernetes minor from which CSI migration is on by default.
const MIGRATIONS: [(&str, &str, u32); 7] = [
    ("awsElasticBlockStore", "ebs.csi.aws.com", 23),
    ("azureDisk", "disk.csi.azure.com", 23),
    ("azureFile", "file.csi.azure.com", 24),
    ("cinder", "cinder.csi.openstack.org", 21),
    ("gcePersistentDisk", "pd.csi.storage.gke.io", 23),
    ("portworxVolume", "pxd.portworx.com", 31),
    ("vsphereVolume", "csi.vsphere.vmware.com", 25),
];

impl Check for MissingCsiDriver {
    const ID: &'static str = "storage/missing-csi-driver";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "In-tree volumes need a CSI driver that is not installed",
        trigger: "PersistentVolumes are of an in-tree type that the target migrates to a CSI driver, and that driver \
            is not installed. Volumes that are not bound to a claim only warn.",
        why: "Mounted volumes keep working, so the problem is hidden until a drain moves a pod. Its volume then \
            never attaches.",
        fix: "Install the driver before the upgrade.",
        sources: &[
            "https://github.com/kubernetes/csi-translation-lib/tree/HEAD/plugins",
            "https://github.com/kubernetes/enhancements/tree/HEAD/keps/sig-storage",
        ],
    };
    type Facts<'a> = (Part<'a, Volumes>, &'a CsiDrivers);

    fn run(change: &Change, (volumes, drivers): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let target = change.to()?.minor();
        out.examined(volumes.len());
        for (kind, driver, since) in MIGRATIONS {
            let since = Minor::new(1, since);
            let affected: Vec<_> =
                volumes.iter().filter(|volume| volume.in_tree.as_deref() == Some(kind)).collect();
            if target < since || affected.is_empty() || drivers.iter().any(|installed| installed == driver) {
                continue;
            }
            let severity =
                if affected.iter().any(|volume| volume.claim.is_some()) { Blocker } else { Warning };
            let message = format!(
                "{driver} is not installed, and from {since} it serves {}",
                count(affected.len(), &format!("{kind} volume"))
            );
            out.finding(severity, format!("CSIDriver/{driver}"), message)
                .evidence(affected.iter().map(|volume| match &volume.claim {
                    Some(claim) => format!("{} is bound to claim {claim}", volume.name),
                    None => format!("{} is not bound", volume.name),
                }))
                .on_objects(affected.iter().map(|volume| &volume.name));
        }
        Ok(())
    }
}
