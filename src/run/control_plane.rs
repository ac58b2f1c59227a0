//! Remembers the control-plane nodes of earlier runs, so that one that has disappeared counts as down.
//!
//! Without this, a second node could be taken down after one is lost: by abandoning the run and starting again, in this
//! state store or another, or by continuing with a runbook's next line.

use holdshort_model::run::RunLock;
use holdshort_model::text::printable;
use holdshort_runner::{Catalog, Hop, Identity, JournalError, State};
use jiff::Timestamp;

use crate::Holdshort;

pub struct EarlierControlPlane {
    /// Names the run, for a message.
    run: String,
    pub nodes: Vec<String>,
    size: usize,
}

impl EarlierControlPlane {
    /// Returns the control planes that are recorded in the store's last run, if it was abandoned, and in the cluster's
    /// lock.
    pub async fn all(
        catalog: &Catalog,
        cluster: &Identity,
        lock: &RunLock,
    ) -> Result<Vec<Self>, JournalError> {
        let mut all = Vec::new();
        if let Some(last) = catalog.ended(cluster).next() {
            let journal = catalog.open(last).await?;
            let hop = &journal.run().hop;
            if matches!(journal.run().state, State::Abandoned) {
                let nodes = hop.control_plane().map(|member| member.name.clone()).collect();
                all.push(Self { run: format!("Run {}", journal.id), nodes, size: hop.control_plane_size });
            }
        }
        if lock.control_plane_until.is_none_or(|until| Timestamp::now() < until) {
            let run = format!("Run {} of {}", lock.run, lock.store);
            all.push(Self { run, nodes: lock.control_plane.clone(), size: lock.control_plane_size });
        }
        Ok(all)
    }

    pub fn add_lost_nodes(&self, holdshort: &Holdshort, hop: &mut Hop, retired: &[String]) {
        // A create has no nodes yet, so none can be missing.
        if hop.nodes.is_empty() {
            return;
        }
        for lost in hop.add_lost_control_plane_nodes(&self.nodes, self.size, retired) {
            holdshort.notify(&printable(&format!(
                "{} had the control-plane node {lost}, which is gone and counts as down. If it was removed permanently, \
                 abandon this run and begin again with --retired {lost}.",
                self.run
            )));
        }
    }
}
