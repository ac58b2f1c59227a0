//! Tracks which losses the user has agreed to. A loss is something that an eviction destroys permanently: a pod with no
//! controller, or `emptyDir` data.

use std::collections::BTreeSet;

use holdshort_model::run::{EvictablePod, Loss};

#[derive(Clone, Debug, Default)]
pub struct Consent {
    pub for_any_pod: BTreeSet<Loss>,
    /// A waiver consents only for the workloads that its finding named.
    pub for_workloads: BTreeSet<(Loss, String)>,
}

impl Consent {
    /// The losses that draining `pods` would cause without consent, and a line for each pod and loss.
    pub fn missing<'a>(
        &self,
        pods: impl IntoIterator<Item = &'a EvictablePod>,
    ) -> (BTreeSet<Loss>, Vec<String>) {
        let (mut missing, mut lines) = (BTreeSet::new(), Vec::new());
        for pod in pods {
            let has_consent = |loss: Loss| {
                self.for_any_pod.contains(&loss) || self.for_workloads.contains(&(loss, pod.workload.clone()))
            };
            for loss in pod.losses.iter().filter(|loss| !has_consent(**loss)) {
                missing.insert(*loss);
                lines.push(format!("pod {} on {} {}", pod.full_name(), pod.node, loss.describe()));
            }
        }
        (missing, lines)
    }
}
