//! Matches volumes with the nodes that they are attached to, for the generic checks and for those of the clouds.

use std::collections::{BTreeMap, BTreeSet};

use holdshort_model::facts::Nodes;

/// The nodes whose status lists each volume as attached.
pub fn attached_to(nodes: &Nodes) -> BTreeMap<&str, BTreeSet<&str>> {
    let mut attached: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for node in nodes.iter() {
        for volume in &node.volumes_attached {
            attached.entry(volume.as_str()).or_default().insert(node.name.as_str());
        }
    }
    attached
}

/// Returns the last part of a volume handle, in lower case. CSI migration rewrites the rest, and a cloud may vary the
/// case.
pub fn disk_name(handle: &str) -> String {
    handle.rsplit(['/', '^']).next().unwrap_or(handle).to_ascii_lowercase()
}
