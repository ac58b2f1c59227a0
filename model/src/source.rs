//! The `Source` trait, which a provider implements to collect facts, and the request that a source receives.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::time::Instant;

use futures::future::BoxFuture;

use crate::{Fact, Facts, Gap, Lookups, Plan, SettingAllowlist};

/// The sources of one stage run concurrently, and can use the facts of earlier stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Reads the running cluster. This stage is skipped when the plan creates a cluster.
    Cluster,
    /// Reads the external systems that the plan and the cluster refer to, such as clouds and registries.
    Surroundings,
}

/// Collects facts, and never writes anything. A read that fails becomes a gap, and does not cancel other reads.
pub trait Source: Send + Sync {
    fn stage(&self) -> Stage;

    /// The ids of the facts that this source can collect.
    fn provides(&self) -> Vec<&'static str>;

    /// The permissions that the user's credentials need, for `holdshort permissions`.
    fn permissions(&self) -> Option<Permissions> {
        None
    }

    /// What `holdshort permissions` prints for these actions: a role or policy called `name`, in the system's format.
    fn policy_document(&self, _name: &str, actions: &BTreeSet<&str>) -> serde_json::Value {
        serde_json::json!(actions)
    }

    /// Whether a different plan could produce different facts. If so, a snapshot's facts are valid only for the plan
    /// that it was taken with. A provider that knows what each read depends on implements `Provider::replay` instead.
    fn depends_on_plan(&self) -> bool {
        true
    }

    /// Must return by `request.deadline`, with a value or a gap for each wanted fact that it provides.
    fn collect<'a>(&'a self, request: Request<'a>) -> BoxFuture<'a, Facts>;
}

/// The permissions that a provider needs. Each action is in its system's own syntax. For Kubernetes, that is `VERB
/// RESOURCE[.GROUP] [NAME]` or `get /PATH`.
#[derive(Clone, Copy)]
pub struct Permissions {
    /// `kubernetes`, `aws`, `azure`, or another provider's name.
    pub system: &'static str,
    /// The actions that are needed to read any fact.
    pub always: &'static [&'static str],
    /// The actions that are needed to read each fact, by the fact's id.
    pub to_read: &'static [(&'static str, &'static [&'static str])],
    pub to_apply: &'static [&'static str],
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub wanted: &'a BTreeSet<&'static str>,
    pub plan: &'a Plan,
    pub earlier: &'a Facts,
    pub allowlist: &'a SettingAllowlist,
    pub deadline: Instant,
    pub progress: &'a dyn Progress,
    /// The fleet's cache of shared reads, if the cluster is part of a fleet.
    pub lookups: Option<&'a Lookups>,
}

impl Request<'_> {
    pub fn wants<F: Fact>(&self) -> bool {
        self.wanted.contains(F::ID)
    }

    /// Runs `read` once for the whole fleet. Use it for a read that has the same result for every cluster with this
    /// key, such as a read about a region.
    pub async fn shared<T: Clone + Send + 'static>(
        self,
        key: impl Display,
        read: impl Future<Output = Result<T, Gap>>,
    ) -> Result<T, Gap> {
        self.shared_with_inner_gap(key, read, |_| None).await
    }

    /// Like [`Request::shared`], for a value that can record that part of its read failed. `inner_gap` returns that
    /// failure, so that a transient one is not cached for the rest of the fleet.
    pub async fn shared_with_inner_gap<T: Clone + Send + 'static>(
        self,
        key: impl Display,
        read: impl Future<Output = Result<T, Gap>>,
        inner_gap: fn(&T) -> Option<&Gap>,
    ) -> Result<T, Gap> {
        match self.lookups {
            Some(lookups) => lookups.once_with_inner_gap(key.to_string(), read, inner_gap).await,
            None => read.await,
        }
    }
}

pub trait Progress: Send + Sync {
    /// Reports that `done` items of the named task are finished, out of `total` if that is known.
    fn report(&self, task: &str, done: u64, total: Option<u64>);
}

/// Discards progress reports.
impl Progress for () {
    fn report(&self, _: &str, _: u64, _: Option<u64>) {}
}

/// Whether a URL's host is this machine, which sources reach without proxies, compression or TLS.
pub fn is_loopback(host: &str) -> bool {
    host == "localhost"
        || host
            .trim_matches(['[', ']'])
            .parse::<std::net::IpAddr>()
            .is_ok_and(|address| address.is_loopback())
}
