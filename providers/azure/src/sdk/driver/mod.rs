//! Upgrades AKS as `az` does: read the resource, change its version, and put it back whole. A node image alone has
//! an action of its own.

mod destination;
mod progress;
mod request;
mod route;
mod unsupported;

use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use holdshort_model::run::{Driver, Operation, Part, Refusal, Standing};
use holdshort_model::target::PoolRequest;
use holdshort_model::{Gap, Request, Version, quote};
use serde_json::Value;
use tokio::sync::{MappedMutexGuard, Mutex, MutexGuard};
use url::Url;

use self::destination::Destination;
use self::progress::{Goal, Progress, Resource};
use self::route::Cluster;
use crate::permissions::{READ_CLUSTER, READ_POOL, UPGRADE_IMAGE, WRITE_CLUSTER, WRITE_POOL};
use crate::resource_id::ResourceId;
use crate::sdk::arm::{Arm, Call};
use crate::sdk::cloud::{Cloud, variable};
use crate::sdk::failure::unparsable;
use crate::sdk::read::aks;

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

    async fn follow(&self, operation: &Operation, started: Option<(Url, Duration)>) {
        *self.followed.lock().await = started.map(|(url, pause)| Followed {
            operation: operation.clone(),
            url,
            not_before: Instant::now() + pause,
        });
    }

    async fn cluster(&self, request: Request<'_>) -> Result<Cluster, Gap> {
        Cluster::read(&self.arm().await?.0, &self.call(READ_CLUSTER), request).await
    }

    async fn progress(&self, arm: &Arm<'_>, destination: &Destination) -> Result<Progress, Gap> {
        Ok(arm.get::<Resource>(&destination.cluster, &self.call(READ_CLUSTER)).await?.properties)
    }
}

fn parse(operation: &Operation) -> Result<(Destination, Goal), Gap> {
    let PoolRequest { version, image, .. } = PoolRequest::parse(&operation.version);
    let version = version.map(|version| version.parse()).transpose().map_err(|_| unparsable(READ_CLUSTER))?;
    Ok((
        Destination::parse(&operation.cluster).ok_or_else(|| unparsable(READ_CLUSTER))?,
        Goal { version, image },
    ))
}

/// Either request takes a pool to the latest image, and that may have changed since the run began.
async fn require_latest(arm: &Arm<'_>, pool: &ResourceId, goal: &Goal) -> Result<(), Refusal> {
    let Some(image) = &goal.image else { return Ok(()) };
    let offer = aks::image_offer(arm, pool).await.map_err(|gap| Refusal::Certain(gap.to_string()))?;
    match offer.latest {
        Some(latest) if image.is_met_by(&latest) == Some(true) => Ok(()),
        latest => Err(Refusal::Certain(quote(&format!(
            "AKS would now take the pool to {}, and not to {image}; abandon the run, and correct `image_version`",
            latest.as_deref().unwrap_or("an image that it does not name")
        )))),
    }
}

impl Driver for Aks {
    fn operations<'a>(
        &'a self,
        request: Request<'a>,
        hop: &'a Version,
    ) -> BoxFuture<'a, Result<Vec<Operation>, Gap>> {
        Box::pin(async move { self.cluster(request).await?.operations(request.plan, hop) })
    }

    fn unsupported<'a>(&'a self, request: Request<'a>) -> BoxFuture<'a, Result<Vec<String>, Gap>> {
        Box::pin(async move { Ok(unsupported::problems(&self.cluster(request).await?, request)) })
    }

    fn includes_pools(&self, operation: &Operation) -> bool {
        operation.part == Part::ControlPlane
            && Destination::parse(&operation.cluster).is_some_and(|destination| destination.includes_pools)
    }

    fn observe<'a>(
        &'a self,
        operation: &'a Operation,
        _: Option<&'a str>,
    ) -> BoxFuture<'a, Result<Standing, Gap>> {
        Box::pin(async move {
            let (arm, (destination, goal)) = (self.arm().await?, parse(operation)?);
            if let Some(standing) = self.ask_operation(&arm.0, operation).await {
                return Ok(standing);
            }
            Ok(self.progress(&arm.0, &destination).await?.standing_of(&operation.part, &goal))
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
            let (destination, goal) = parse(operation).map_err(unsent)?;
            let cluster = self.progress(&arm.0, &destination).await.map_err(unsent)?;
            let now = cluster.part(&operation.part);
            if let Some(why) = now.zip(goal.version.as_ref()).and_then(|(now, to)| now.past(to)) {
                return Err(Refusal::Certain(why));
            }
            let (id, read, permission) = match &operation.part {
                Part::Pool(name) => {
                    let id = destination.cluster.child("agentPools", name);
                    (id.map_err(|_| unsent(unparsable(READ_CLUSTER)))?, READ_POOL, WRITE_POOL)
                }
                _ => (destination.cluster.clone(), READ_CLUSTER, WRITE_CLUSTER),
            };
            require_latest(&arm.0, &id, &goal).await?;
            // A PUT of the version that a pool has already would leave its image as it is.
            let is_for_image = |to: &Version| goal.image.is_some() && now.is_some_and(|now| now.is_at(to));
            let Some(to) = goal.version.as_ref().filter(|to| !is_for_image(to)) else {
                let call = Call::new("upgradeNodeImageVersion", self.version.clone(), UPGRADE_IMAGE);
                self.follow(operation, arm.0.post(&id, &call, token).await?).await;
                return Ok(None);
            };
            let mut resource: Value = arm.0.get(&id, &self.call(read)).await.map_err(unsent)?;
            let properties = resource.get_mut("properties").and_then(Value::as_object_mut);
            let properties = properties.ok_or_else(|| unsent(unparsable(read)))?;
            match operation.part {
                Part::Pool(_) => {
                    request::upgrade_pool(properties, &cluster.version_for_pools(to), &destination)
                }
                _ => request::upgrade_cluster(properties, to, &destination),
            }
            let etag = ["/eTag", "/properties/eTag", "/etag"]
                .iter()
                .find_map(|pointer| resource.pointer(pointer)?.as_str());
            let started = arm.0.put(&id, &self.call(permission), &resource, etag, token).await?;
            self.follow(operation, started).await;
            Ok(None)
        })
    }
}
