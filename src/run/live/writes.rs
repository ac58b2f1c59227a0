//! Implements the only writes that a run makes to the cluster: its Lease, its cordons and its evictions.

use std::sync::atomic::Ordering;

use futures::future::BoxFuture;
use holdshort_kubernetes::{Coordination, Drainer, Login};
use holdshort_model::run::{EvictablePod, Eviction, LockStore, NodeDriver, RunLock, StoredLock};
use holdshort_model::{Cause, Gap};

use super::LiveCluster;

impl LiveCluster {
    async fn verified_login(&self) -> Result<Login, Gap> {
        if self.is_different_cluster.load(Ordering::Relaxed) {
            return Err(Gap::new(
                Cause::NoCluster,
                "connected to a different cluster",
                "pass the --context of the run's cluster",
            ));
        }
        self.login().await
    }

    async fn drainer(&self) -> Result<Drainer, Gap> {
        Drainer::connect(&self.verified_login().await?, self.short_deadline()).await
    }

    pub(super) async fn coordination(&self) -> Result<Coordination, Gap> {
        Coordination::connect(&self.verified_login().await?, self.short_deadline()).await
    }
}

impl NodeDriver for LiveCluster {
    fn cordon<'a>(&'a self, node: &'a str, owner: &'a str) -> BoxFuture<'a, Result<(), Gap>> {
        Box::pin(async move { self.drainer().await?.cordon(node, owner).await })
    }

    fn uncordon<'a>(&'a self, node: &'a str, owner: &'a str) -> BoxFuture<'a, Result<(), Gap>> {
        Box::pin(async move { self.drainer().await?.uncordon(node, owner).await })
    }

    /// A consistent list may have to read every pod from etcd, so it gets the whole of `--timeout`.
    fn evictable_pods<'a>(&'a self, node: Option<&'a str>) -> BoxFuture<'a, Result<Vec<EvictablePod>, Gap>> {
        Box::pin(async move {
            Drainer::connect(&self.verified_login().await?, self.deadline()).await?.evictable_pods(node).await
        })
    }

    fn evict<'a>(&'a self, pod: &'a EvictablePod) -> BoxFuture<'a, Result<Eviction, Gap>> {
        Box::pin(async move { self.drainer().await?.evict(pod).await })
    }

    fn exists<'a>(&'a self, pod: &'a EvictablePod) -> BoxFuture<'a, Result<bool, Gap>> {
        Box::pin(async move { self.drainer().await?.exists(pod).await })
    }
}

impl LockStore for LiveCluster {
    fn read_lock(&self) -> BoxFuture<'_, Result<Option<StoredLock>, Gap>> {
        Box::pin(async move { self.coordination().await?.read_lock().await })
    }

    fn write_lock<'a>(
        &'a self,
        lock: &'a RunLock,
        revision: Option<&'a str>,
    ) -> BoxFuture<'a, Result<bool, Gap>> {
        Box::pin(async move { self.coordination().await?.write_lock(lock, revision).await })
    }
}
