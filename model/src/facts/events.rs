//! Facts that are taken from Kubernetes Events.

use serde::{Deserialize, Serialize};

list_fact! {
    /// `SandboxChanged` events of pods.
    SandboxEvents(Event) = "kubernetes/sandbox-events"
}

list_fact! {
    /// The events of PersistentVolumeClaims whose provisioner fails or does not respond.
    ProvisioningEvents(Event) = "kubernetes/provisioning-events"
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Event {
    pub namespace: String,
    /// The name of the pod or claim.
    pub object: String,
    pub count: u32,
    pub message: String,
}
