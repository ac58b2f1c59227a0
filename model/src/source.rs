//! What a provider implements in order to be read from.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::time::Instant;

use futures::future::BoxFuture;

use crate::{Fact, Facts, Gap, Lookups, Plan, SettingAllowlist};

/// The sources of one stage run side by side, and see the facts of the stages before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Reads the running cluster. Left out of a create.
    Cluster,
    /// Reads what the plan and the cluster point to.
    Surroundings,
}

/// Reads, and never writes. A read that fails becomes a gap and cancels nothing else.
pub trait Source: Send + Sync {
    fn stage(&self) -> Stage;

    /// The ids of the facts that this source can give.
    fn provides(&self) -> Vec<&'static str>;

    /// What a login must be allowed, for `holdshort permissions`.
    fn permissions(&self) -> Option<Permissions> {
        None
    }

    /// What `holdshort permissions` prints for these actions: the system's own form of a role called `name`.
    fn policy_document(&self, _name: &str, actions: &BTreeSet<&str>) -> serde_json::Value {
        serde_json::json!(actions)
    }

    /// Whether another plan could get other facts. If so, a snapshot's facts hold only for the plan that it was taken
    /// with. A provider that knows what each read depends on says so in `Provider::replay` instead.
    fn depends_on_plan(&self) -> bool {
        true
    }

    /// Must return by `request.deadline`, with a value or a gap for each wanted fact that it provides.
    fn collect<'a>(&'a self, request: Request<'a>) -> BoxFuture<'a, Facts>;
}

/// Each action is in its system's own words. Kubernetes' read `VERB RESOURCE[.GROUP] [NAME]`, or `get /PATH`.
#[derive(Clone, Copy)]
pub struct Permissions {
    /// `kubernetes`, `aws`, `azure`, or another provider's name.
    pub system: &'static str,
    /// For any fact at all.
    pub always: &'static [&'static str],
    /// By the id of the fact.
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
    /// Those of the fleet, if the cluster is one of a fleet.
    pub lookups: Option<&'a Lookups>,
}

impl Request<'_> {
    pub fn wants<F: Fact>(&self) -> bool {
        self.wanted.contains(F::ID)
    }

    /// For a read that gives every cluster with this key the same answer, such as one about a region.
    pub async fn shared<T: Clone + Send + 'static>(
        self,
        key: impl Display,
        read: impl Future<Output = Result<T, Gap>>,
    ) -> Result<T, Gap> {
        self.shared_with_inner_gap(key, read, |_| None).await
    }

    /// As [`Request::shared`], for a value that can hold the failure of a part of its read. `inner_gap` finds that
    /// failure, so that a transient one is not kept for the rest of the fleet.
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
    /// `done` items of the named task are in hand, out of `total` where that is known.
    fn report(&self, task: &str, done: u64, total: Option<u64>);
}

/// For reads that nobody is watching.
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
