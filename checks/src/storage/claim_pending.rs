//! The check `storage/claim-pending`, which reports that a failing provisioner leaves PersistentVolumeClaims Pending.

use std::collections::HashMap;

use holdshort_engine::detect::group_by;
use holdshort_engine::prelude::*;
use holdshort_model::facts::{PendingClaims, ProvisioningEvents};

pub struct ClaimPending;

impl Check for ClaimPending {
    const ID: &'static str = "storage/claim-pending";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "A failing provisioner leaves PersistentVolumeClaims Pending",
        trigger: "A PersistentVolumeClaim is Pending and its provisioner fails or does not respond. A claim that \
            only waits for its first pod is healthy.",
        why: "Pods that get a new volume when they are recreated will not start, and the cause is often a credential \
            or quota that the upgrade needs too.",
        fix: "Resolve the provisioner's error, or delete the claims if nothing needs them.",
        sources: &["https://kubernetes.io/docs/concepts/storage/dynamic-provisioning/"],
    };
    type Facts<'a> = (Part<'a, PendingClaims>, Part<'a, ProvisioningEvents>);

    fn run(_: &Change, (claims, events): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        out.examined(claims.len());
        let failures: HashMap<_, _> =
            events.iter().map(|event| ((&event.namespace, &event.object), &event.message)).collect();
        let failing =
            claims.iter().filter_map(|claim| Some((claim, failures.get(&(&claim.namespace, &claim.name))?)));
        for (class, claims) in group_by(failing, |(claim, _)| claim.class.as_deref().unwrap_or("none")) {
            let message = format!("{} of class {class} cannot be provisioned", count(claims.len(), "claim"));
            out.finding(Warning, format!("StorageClass/{class}"), message)
                .evidence(
                    claims
                        .iter()
                        .map(|(claim, error)| format!("{}/{}: {error}", claim.namespace, claim.name)),
                )
                .on_objects(claims.iter().map(|(claim, _)| format!("{}/{}", claim.namespace, claim.name)));
        }
        Ok(())
    }
}
