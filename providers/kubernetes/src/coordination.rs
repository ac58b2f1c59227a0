//! Reads and writes the Leases that a run uses: its own lock on the cluster, and the nodes' heartbeats.

use std::collections::BTreeMap;
use std::time::Instant;

use holdshort_model::Gap;
use holdshort_model::run::{Heartbeat, LOCK_NAME, LOCK_NAMESPACE, RunLock, StoredLock};
use http::{Method, StatusCode};
use serde_json::json;

use crate::api::Api;
use crate::read::leases::{self, LOCK_ANNOTATION};
use crate::{Login, failure};

pub const GROUP: &str = "coordination.k8s.io";

pub struct Coordination(Api<'static>);

impl Coordination {
    pub async fn connect(login: &Login, deadline: Instant) -> Result<Self, Gap> {
        Api::connect(login, deadline, &()).await.map(Self)
    }

    pub async fn heartbeats(&self, nodes: &[String]) -> Result<BTreeMap<String, Heartbeat>, Gap> {
        leases::heartbeats(&self.0, nodes).await
    }

    pub async fn read_lock(&self) -> Result<Option<StoredLock>, Gap> {
        leases::run_lock(&self.0).await
    }

    /// Writes the lock. Returns false if another client has written the Lease since it was at `revision`.
    pub async fn write_lock(&self, lock: &RunLock, revision: Option<&str>) -> Result<bool, Gap> {
        let details = serde_json::to_string(lock).map_err(|_| self.0.unparsable(LOCK_NAME))?;
        let lease = json!({
            "apiVersion": format!("{GROUP}/v1"),
            "kind": "Lease",
            "metadata": {
                "namespace": LOCK_NAMESPACE,
                "name": LOCK_NAME,
                "resourceVersion": revision,
                "annotations": {LOCK_ANNOTATION: details},
            },
            "spec": {
                "holderIdentity": lock.is_held().then(|| lock.to_string()),
                // The API server requires exactly six decimal places.
                "renewTime": format!("{:.6}", lock.renewed_at),
            },
        });
        let (verb, method, path) = match revision {
            Some(_) => ("update", Method::PUT, leases::path(LOCK_NAMESPACE, LOCK_NAME)),
            None => ("create", Method::POST, leases::collection(LOCK_NAMESPACE)),
        };
        let response = self.0.write(method, &path, &lease).await?;
        let permission = format!("{verb} leases.{GROUP}");
        match response.status() {
            status if status.is_success() => Ok(true),
            StatusCode::CONFLICT => Ok(false),
            StatusCode::FORBIDDEN => Err(failure::write_denied(&permission, response.body())),
            _ => Err(self.0.gap_from_response(&permission, &response)),
        }
    }
}
