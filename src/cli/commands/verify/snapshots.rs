//! Loads the `--before` snapshots, and matches each to its cluster.

use std::collections::BTreeMap;
use std::path::PathBuf;

use holdshort_engine::Engine;
use holdshort_model::facts::ClusterId;
use holdshort_model::plan::InputKind;
use holdshort_model::{Plan, Snapshot};

use super::as_upgrade;
use crate::cli::args::VerifyArgs;
use crate::error::Error;
use crate::files::{self, Hidden};
use crate::readers::{self, Inventory};

pub struct Snapshots(Vec<BeforeSnapshot>);

pub struct BeforeSnapshot {
    pub path: PathBuf,
    pub snapshot: Snapshot,
    /// The snapshot's plan, with the command's flags applied.
    pub plan: Plan,
}

impl BeforeSnapshot {
    /// The cluster's UID, or `None` if the kube-system namespace could not be read when the snapshot was taken.
    pub fn uid(&self) -> Option<&str> {
        uid_of(&self.snapshot)
    }

    pub fn context(&self) -> Option<&str> {
        self.snapshot.plan.cluster.context.as_deref()
    }

    /// Whether this snapshot is of the given cluster. The UIDs are compared if both are known, and otherwise the
    /// context names.
    pub fn matches_cluster(&self, uid: Option<&str>, context: Option<&str>) -> bool {
        match (self.uid(), uid) {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => context.is_some() && self.context() == context,
        }
    }
}

pub fn uid_of(snapshot: &Snapshot) -> Option<&str> {
    Some(&snapshot.facts.get::<ClusterId>().whole().ok()?.uid)
}

impl Snapshots {
    /// Also loads the facts that `all_checks` needs, because the cloud's data on the pools is part of the target state.
    pub fn read(args: &VerifyArgs, all_checks: &Engine, inventory: &Inventory) -> Result<Self, Error> {
        let mut engine = all_checks.clone();
        engine.add_verification()?;
        let mut all = Vec::<BeforeSnapshot>::new();
        for given in &args.before {
            let found = inventory.candidates(given, InputKind::Snapshot, Hidden::LeaveOut, files::is_data)?;
            if found.is_empty() {
                return Err(Error::usage(format!(
                    "--before: {} holds no snapshot; save some there with `holdshort snapshot --output`",
                    given.display()
                )));
            }
            for path in found.into_iter().map(|entry| entry.path) {
                if all.iter().any(|stored| stored.path == path) {
                    continue;
                }
                let snapshot = readers::stored::snapshot(&path, &engine)?;
                inventory.read(&files::name(&path), InputKind::Snapshot);
                let plan = as_upgrade(readers::with_flags(
                    snapshot.plan.clone(),
                    &args.plan.options(),
                    engine.registry(),
                )?);
                all.push(BeforeSnapshot { path, snapshot, plan });
            }
        }
        require_one_for_each_cluster(&all).map(|()| Self(all))
    }

    pub fn iter(&self) -> impl Iterator<Item = &BeforeSnapshot> + Clone {
        self.0.iter()
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> + Clone {
        self.iter().map(|stored| &stored.path)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Finds the cluster's snapshot. If several were taken through different contexts, the one from the context that is
    /// being read now is preferred.
    pub fn of_cluster(&self, now: &Snapshot) -> Option<&BeforeSnapshot> {
        let context = now.plan.cluster.context.as_deref();
        let own = self.iter().filter(|stored| stored.matches_cluster(uid_of(now), context));
        own.min_by_key(|stored| {
            (stored.uid().is_none(), stored.context() != context, stored.snapshot.taken_at)
        })
    }
}

/// Two snapshots of one cluster are an error, because either could be the wrong one: the older may be from an earlier
/// change.
fn require_one_for_each_cluster(all: &[BeforeSnapshot]) -> Result<(), Error> {
    let mut seen = BTreeMap::new();
    for stored in all.iter().filter(|stored| stored.uid().is_some()) {
        if let Some(other) = seen.insert((stored.uid(), stored.context()), &stored.path) {
            return Err(Error::usage(format!(
                "--before: {} and {} are snapshots of the same cluster; give only the one from before this change",
                other.display(),
                stored.path.display()
            )));
        }
    }
    Ok(())
}
