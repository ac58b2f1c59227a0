//! Reads Azure's management locks.

use std::collections::BTreeSet;

use holdshort_model::Observed;
use serde::Deserialize;

use super::gather;
use crate::facts::{AksCluster, AzureTarget, Lock, Locks};
use crate::resource_id::ResourceId;
use crate::sdk::arm::{Arm, Call};

const LOCKS: &str = "/providers/Microsoft.Authorization/locks";

pub async fn read(
    arm: &Arm<'_>,
    target: &AzureTarget,
    aks: Option<AksCluster>,
    is_create: bool,
) -> Observed<Locks> {
    let scopes = target.lock_scopes(aks.as_ref(), is_create);
    let call = Call::new(LOCKS, "2020-05-01", "Microsoft.Authorization/locks/read");
    let lists: Vec<_> =
        scopes.iter().map(|scope| arm.list(scope, &call, false, WireLock::into_fact)).collect();
    gather(lists).await.map(|locks| Locks(locks.into_iter().collect::<BTreeSet<_>>().into_iter().collect()))
}

#[derive(Deserialize)]
struct WireLock {
    id: ResourceId,
    properties: Properties,
}

#[derive(Deserialize)]
struct Properties {
    level: String,
}

impl WireLock {
    /// A lock's id is the id of its scope, followed by four more path segments.
    fn into_fact(self) -> Option<Lock> {
        let parts = self.id.parts();
        let scope = format!("/{}", parts.get(..parts.len().checked_sub(4)?)?.join("/")).parse().ok()?;
        let level = self.properties.level.to_ascii_lowercase();
        // An unrecognised level is treated as `CanNotDelete`, the less restrictive of the two.
        (level != "notspecified").then(|| Lock {
            name: self.id.name().to_owned(),
            scope,
            read_only: level == "readonly",
        })
    }
}
