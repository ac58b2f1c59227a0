//! Lists the runs in a store. Run numbers are shared by all the store's clusters, so two processes that begin a run
//! at the same time try the same number, and only one succeeds.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};

use crate::journal::{MAX_CONCURRENT_READS, damaged, read};
use crate::{Event, Identity, Journal, JournalError, RunSpec, Step, Store, steps};

pub struct Catalog {
    store: Arc<dyn Store>,
    /// Oldest first.
    pub runs: Vec<Listing>,
}

/// A summary of one run, read from its first and last journal entries.
pub struct Listing {
    pub id: u64,
    /// Unique across all stores, unlike `id`.
    pub uid: String,
    /// The spec as it was when the run began.
    pub spec: RunSpec,
    /// Also false if the last entry cannot be read.
    pub has_ended: bool,
    /// Whether any step of its first hop could have changed the API server's version.
    pub may_move_api_server: bool,
    last_entry: u64,
}

impl Catalog {
    /// Fails if any run's first entry cannot be read, because that run could belong to any cluster.
    pub async fn read(store: Arc<dyn Store>) -> Result<Self, JournalError> {
        let runs = stream::iter(store.runs().await.map_err(JournalError::Read)?);
        let runs = runs
            .map(|(id, last_entry)| listing(&*store, id, last_entry))
            .buffered(MAX_CONCURRENT_READS)
            .try_collect()
            .await?;
        Ok(Self { store, runs })
    }

    pub fn next_id(&self) -> u64 {
        self.runs.last().map_or(1, |run| run.id.saturating_add(1))
    }

    /// The UIDs of the runs that have ended, of any cluster.
    pub fn ended_uids(&self) -> BTreeSet<String> {
        self.runs.iter().filter(|run| run.has_ended).map(|run| run.uid.clone()).collect()
    }

    pub async fn open(&self, run: &Listing) -> Result<Journal, JournalError> {
        Journal::load(self.store.clone(), run.id, run.last_entry).await
    }

    /// The one unfinished run that may be of this cluster.
    pub async fn unfinished(&self, cluster: &Identity) -> Result<Option<Journal>, JournalError> {
        for run in self.runs.iter().filter(|run| !run.has_ended) {
            // A create records its server and UID only in later entries.
            if run.spec.cluster.may_be(cluster) || run.spec.is_create() {
                let journal = self.open(run).await?;
                if journal.run().spec.cluster.may_be(cluster) {
                    return Ok(Some(journal));
                }
            }
        }
        Ok(None)
    }

    /// This cluster's ended runs, newest first. Runs of an earlier cluster with the same name are left out.
    pub fn ended<'a>(&'a self, cluster: &'a Identity) -> impl Iterator<Item = &'a Listing> {
        self.runs.iter().rev().filter(|run| {
            let run_cluster = &run.spec.cluster;
            run.has_ended
                && run_cluster.may_be(cluster)
                && !run_cluster.has_another_uid(cluster.uid.as_deref())
        })
    }
}

async fn listing(store: &dyn Store, id: u64, last_entry: u64) -> Result<Listing, JournalError> {
    let (first, end) = futures::join!(read(store, id, 0), read(store, id, last_entry));
    let Event::Began { holder, spec, hop } = first?.event else {
        return Err(damaged(id, 0, "it does not begin a run"));
    };
    let has_ended = match end {
        Err(error @ JournalError::Read(_)) => return Err(error),
        end => end.is_ok_and(|entry| matches!(entry.event, Event::Finished | Event::Abandoned)),
    };
    let may_move_api_server = steps(&spec, &hop).iter().any(Step::may_move_api_server);
    Ok(Listing { id, uid: holder.id, spec: *spec, has_ended, may_move_api_server, last_entry })
}
