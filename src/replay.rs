//! Prepares a stored snapshot for `check --snapshot`, which may use another plan, other flags or newer data than the
//! snapshot was taken with.
//!
//! Where the current check needs something about the cluster or the downloads that the snapshot did not collect, the
//! modules here replace the fact with a gap. Each provider does the same for its own sources.

mod cluster;
mod downloads;
mod record;

use std::path::Path;

use holdshort_artifacts::Routes;
use holdshort_engine::Engine;
use holdshort_engine::replay::Replay;
use holdshort_model::facts::{ExistingCluster, Server};
use holdshort_model::plan::{Action, InputKind};
use holdshort_model::{Facts, Snapshot};

pub use self::record::CollectionScope;
use crate::collect::gaps_for_skipped_sources;
use crate::error::Error;
use crate::readers::{self, Inventory};
use crate::{CheckOptions, Holdshort, files};

const CONTEXT: &str = "cluster.context";

/// Loads a stored snapshot with its own plan, or with the plan that the options give instead.
pub fn replay(
    holdshort: &Holdshort,
    engine: &Engine,
    path: &Path,
    options: &CheckOptions,
    inventory: &Inventory,
) -> Result<Snapshot, Error> {
    let routes = Routes::new(&options.access.mirror, &options.access.skip_artifact)?;
    let mut snapshot = readers::stored::snapshot(path, engine)?;
    inventory.read(&files::name(path), InputKind::Snapshot);
    let mut plan = readers::read_one_plan(&options.plan, engine, snapshot.plan.clone(), inventory)?;
    readers::require_target(&plan)?;
    holdshort.notify(&format!("These facts are from a snapshot taken at {:.0}.", snapshot.taken_at));

    let other_context = cluster::other_context(&snapshot.plan, &plan);
    if other_context.is_none() {
        // The report names the cluster that was read.
        if let Some(origin) = snapshot.plan.provenance.origins.get(CONTEXT) {
            plan.provenance.settle(CONTEXT, origin.clone());
        }
        plan.cluster.context.clone_from(&snapshot.plan.cluster.context);
    }
    let replay = Replay::new(engine, &snapshot, &plan, |plan| {
        gaps_for_skipped_sources(engine.registry(), plan, false)
    });
    let mut replaced = vec![
        cluster::cgroups(&replay),
        cluster::removed_apis(&replay),
        downloads::probes(&replay, &routes),
        downloads::inspections(&replay),
    ];
    replaced.extend(engine.registry().providers().map(|provider| provider.replay(&replay)));
    if options.plan.files.is_empty() {
        replaced.push(cluster::withheld_settings(&replay));
    }
    if let Some(gap) = other_context {
        replaced.push(cluster::gaps_for_other_context(engine.registry(), &plan, gap));
    } else if let (Action::Create, Ok(server)) = (plan.action, snapshot.facts.get::<Server>().whole()) {
        replaced.push(Facts::of(Ok(ExistingCluster { version: server.version.clone() })));
    }
    snapshot.plan = plan;
    Ok(snapshot.with(&Facts::from_iter(replaced)))
}
