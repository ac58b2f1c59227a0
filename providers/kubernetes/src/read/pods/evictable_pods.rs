//! Lists the pods that a drain evicts. These reads never use the API server's watch cache, which can be arbitrarily
//! stale.

use holdshort_model::Gap;
use holdshort_model::facts::Workload;
use holdshort_model::run::{EvictablePod, Loss};

use super::{WirePod, on_node};
use crate::api::{Api, List};

/// Lists the pods to evict from `node`, or from every node.
pub async fn list(api: &Api<'_>, node: Option<&str>) -> Result<Vec<EvictablePod>, Gap> {
    let selector = node.map(on_node);
    let list = match &selector {
        Some(selector) => List::of("v1", "pods").with_fields(selector),
        None => List::of("v1", "pods"),
    };
    api.fold_large(list, |all: &mut Vec<EvictablePod>, pod: WirePod| all.extend(evictable_pod(pod)))
        .await
        .whole()
}

/// Whether the pod still exists with the same UID. It uses a list by name, which costs the server no more than a get
/// and needs only the `list pods` permission that a check already has.
pub async fn exists(api: &Api<'_>, pod: &EvictablePod) -> Result<bool, Gap> {
    let selector = format!("metadata.name={}", pod.name);
    let list = List::of("v1", "pods").within(&pod.namespace).with_fields(&selector);
    let uids = api.list(list, |found: WirePod| [found.metadata.uid]).await.whole()?;
    Ok(uids.contains(&pod.uid))
}

fn evictable_pod(pod: WirePod) -> Option<EvictablePod> {
    let workload = pod.workload();
    // As for kubectl, an owner that is not the controller does not count.
    let controller = pod.metadata.owner_references.iter().find(|owner| owner.controller);
    let stays =
        workload.kind == Workload::STATIC || controller.is_some_and(|owner| owner.kind == "DaemonSet");
    // An evicted pod reaches its final phase before its volumes are unmounted, so it counts until it is deleted.
    let is_terminating = pod.metadata.deletion_timestamp.get().is_some();
    if stays || (pod.status.has_finished() && !is_terminating) {
        return None;
    }
    let mut losses = Vec::new();
    if controller.is_none() && !is_terminating {
        losses.push(Loss::BarePod);
    }
    if pod.spec.volumes.iter().any(|volume| volume.source.is_scratch()) && !is_terminating {
        losses.push(Loss::EmptyDirData);
    }
    Some(EvictablePod {
        namespace: pod.metadata.namespace,
        name: pod.metadata.name,
        uid: pod.metadata.uid,
        node: pod.spec.node_name,
        workload: workload.stable_subject(),
        is_terminating,
        losses,
    })
}
