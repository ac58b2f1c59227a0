//! Upgrades AKS as `az` does: read the resource, change its version, and put it back whole.

use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use holdshort_model::facts::{AksState, AzureTarget};
use holdshort_model::run::{Driver, Operation, Part, Refusal, Standing};
use holdshort_model::{Gap, Request, ResourceId, Version, quote};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::{MappedMutexGuard, Mutex, MutexGuard};
use url::Url;

use crate::arm::{Arm, Call};
use crate::cloud::{Cloud, variable};
use crate::failure::unparsable;
use crate::read::aks::{self, Power, READ, READ_POOL, WRITE, WRITE_POOL};

/// Newer than the version that checks read with: a resource that is put back must have all its fields, and its ETag.
const VERSION: &str = "2026-09-01";
const CALL_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Aks {
    /// In place of the environment's endpoint and login.
    fixed: Option<(Url, String)>,
    version: String,
    arm: Mutex<Option<Kept>>,
    followed: Mutex<Option<Followed>>,
}

/// Hides the lifetime, which the compiler cannot otherwise prove `Send` across an await.
struct Kept(Arm<'static>);

/// Kept only in memory, because the URL is signed. After a crash the resource's own state tells as much.
struct Followed {
    operation: Operation,
    url: Url,
    not_before: Instant,
}

#[derive(Deserialize)]
struct Resource {
    properties: Progress,
}

/// Of the cluster, or of one pool.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Progress {
    name: Option<String>,
    provisioning_state: Option<String>,
    power_state: Option<Power>,
    /// During an operation this shows the target already.
    #[serde(alias = "orchestratorVersion")]
    kubernetes_version: Option<Version>,
    #[serde(alias = "currentOrchestratorVersion")]
    current_kubernetes_version: Option<Version>,
    #[serde(default)]
    agent_pool_profiles: Vec<Progress>,
}

impl Progress {
    fn state(&self) -> AksState {
        aks::state(self.provisioning_state.clone(), self.power_state.clone())
    }

    fn busy(&self) -> Option<Standing> {
        let AksState::Busy(state) = self.state() else { return None };
        let what = self.name.as_ref().map_or_else(|| "the cluster".to_owned(), |name| format!("pool {name}"));
        Some(Standing::Running { detail: format!("AKS, which says that {what} is {state}"), handle: None })
    }

    fn standing(&self, to: &Version) -> Standing {
        let reaches =
            |version: &Option<Version>| version.as_ref().is_some_and(|version| version.compare(to).is_ge());
        match self.state() {
            AksState::Failed(state) if reaches(&self.kubernetes_version) => {
                Standing::Failed(format!("AKS gives its state as {state}; the activity log says why"))
            }
            AksState::Ready if reaches(&self.current_kubernetes_version) => Standing::Done,
            _ => self.busy().unwrap_or(Standing::NotStarted),
        }
    }
}

impl Aks {
    pub fn from_environment() -> Self {
        let version = variable("HOLDSHORT_AKS_API_VERSION").unwrap_or_else(|| VERSION.into());
        Self { fixed: None, version, arm: Mutex::default(), followed: Mutex::default() }
    }

    pub fn at(endpoint: Url, token: String) -> Self {
        Self { fixed: Some((endpoint, token)), ..Self::from_environment() }
    }

    /// Logs in once, and gives each call its own deadline.
    async fn arm(&self) -> Result<MappedMutexGuard<'_, Kept>, Gap> {
        let (mut slot, deadline) = (self.arm.lock().await, Instant::now() + CALL_TIMEOUT);
        let arm = match (slot.take(), &self.fixed) {
            (Some(Kept(arm)), _) => arm.until(deadline),
            (None, Some((endpoint, token))) => {
                Arm::open(Cloud::at(endpoint.clone()), Some(token.clone()), deadline, &(), None).await?
            }
            (None, None) => Arm::open(Cloud::from_environment(None)?, None, deadline, &(), None).await?,
        };
        Ok(MutexGuard::map(slot, |slot| slot.insert(Kept(arm))))
    }

    fn call(&self, permission: &'static str) -> Call {
        Call::new("", self.version.clone(), permission)
    }

    /// What the operation that this process started says of itself, unless that is success or cannot be read.
    async fn ask_operation(&self, arm: &Arm<'_>, operation: &Operation) -> Option<Standing> {
        let mut slot = self.followed.lock().await;
        let followed = slot.as_mut().filter(|followed| followed.operation == *operation)?;
        let running = Standing::Running { detail: "AKS to finish the operation".into(), handle: None };
        if Instant::now() < followed.not_before {
            return Some(running);
        }
        // It answers 200 on failure too.
        let (body, pause) = arm.poll(&followed.url).await?;
        let text = |pointer| body.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        match text("/status").to_ascii_lowercase().as_str() {
            "succeeded" | "" => slot.take().and(None),
            ended @ ("failed" | "canceled") => {
                *slot = None;
                Some(Standing::Failed(quote(&format!(
                    "the AKS operation {ended}: {} {}",
                    text("/error/code"),
                    text("/error/message")
                ))))
            }
            _ => {
                followed.not_before = Instant::now() + pause;
                Some(running)
            }
        }
    }

    /// The resource to put, with its ETag.
    async fn changed(&self, arm: &Arm<'_>, operation: &Operation) -> Result<(ResourceId, Value), Gap> {
        let (cluster, to) = parse(operation)?;
        let (id, key, version) = match &operation.part {
            Part::Pool(name) => {
                // A pool may not be ahead of the control plane even by a patch, which a bare minor could make it.
                let current = arm
                    .get::<Resource>(&cluster, &self.call(READ))
                    .await?
                    .properties
                    .current_kubernetes_version;
                let version = current
                    .filter(|current| to.patch().is_none() && current.minor() == to.minor())
                    .unwrap_or(to);
                (
                    cluster.child("agentPools", name).map_err(|_| unparsable(READ))?,
                    "orchestratorVersion",
                    version,
                )
            }
            _ => (cluster, "kubernetesVersion", to),
        };
        let read = if operation.part == Part::ControlPlane { READ } else { READ_POOL };
        let mut resource: Value = arm.get(&id, &self.call(read)).await?;
        let properties =
            resource.get_mut("properties").and_then(Value::as_object_mut).ok_or_else(|| unparsable(READ))?;
        properties.insert(key.into(), version.to_string().into());
        // It is read without its secret, and would be refused like that.
        properties.remove("servicePrincipalProfile");
        Ok((id, resource))
    }
}

fn parse(operation: &Operation) -> Result<(ResourceId, Version), Gap> {
    operation.cluster.parse().ok().zip(operation.version.parse().ok()).ok_or_else(|| unparsable(READ))
}

impl Driver for Aks {
    fn operations<'a>(
        &'a self,
        request: Request<'a>,
        hop: &'a Version,
    ) -> BoxFuture<'a, Result<Vec<Operation>, Gap>> {
        Box::pin(async move {
            let target = request.earlier.get::<AzureTarget>().whole()?;
            let cluster =
                aks::cluster(&self.arm().await?.0, target, request.plan.cluster.name.as_deref()).await?;
            let pools = cluster
                .pools
                .iter()
                .filter(|pool| pool.state != AksState::Stopped && request.plan.lists(&pool.shape.name));
            let parts =
                [Part::ControlPlane].into_iter().chain(pools.map(|pool| Part::Pool(pool.shape.name.clone())));
            Ok(parts
                .map(|part| Operation {
                    cluster: cluster.id.to_string(),
                    part,
                    version: hop.upstream().to_string(),
                })
                .collect())
        })
    }

    fn observe<'a>(
        &'a self,
        operation: &'a Operation,
        _: Option<&'a str>,
    ) -> BoxFuture<'a, Result<Standing, Gap>> {
        Box::pin(async move {
            let (arm, (id, to)) = (self.arm().await?, parse(operation)?);
            if let Some(standing) = self.ask_operation(&arm.0, operation).await {
                return Ok(standing);
            }
            let cluster = arm.0.get::<Resource>(&id, &self.call(READ)).await?.properties;
            let mut pools = cluster.agent_pool_profiles.iter();
            Ok(match &operation.part {
                // A pool that has been deleted has nothing left to upgrade.
                Part::Pool(name) => cluster.busy().unwrap_or_else(|| {
                    pools
                        .find(|pool| pool.name.as_ref() == Some(name))
                        .map_or(Standing::Done, |pool| pool.standing(&to))
                }),
                _ => match cluster.standing(&to) {
                    Standing::Done => Standing::Done,
                    standing => pools.find_map(Progress::busy).unwrap_or(standing),
                },
            })
        })
    }

    fn start<'a>(
        &'a self,
        operation: &'a Operation,
        token: &'a str,
    ) -> BoxFuture<'a, Result<Option<String>, Refusal>> {
        Box::pin(async move {
            let unsent = |gap: Gap| Refusal::Certain(gap.to_string());
            let arm = self.arm().await.map_err(unsent)?;
            let (id, resource) = self.changed(&arm.0, operation).await.map_err(unsent)?;
            let etag = ["/eTag", "/properties/eTag", "/etag"]
                .iter()
                .find_map(|pointer| resource.pointer(pointer)?.as_str());
            let permission = match operation.part {
                Part::Pool(_) => WRITE_POOL,
                _ => WRITE,
            };
            let started = arm.0.put(&id, &self.call(permission), &resource, etag, token).await?;
            *self.followed.lock().await = started.map(|(url, pause)| Followed {
                operation: operation.clone(),
                url,
                not_before: Instant::now() + pause,
            });
            Ok(None)
        })
    }
}
