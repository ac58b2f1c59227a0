//! Reads a Kubernetes cluster. Every request of the source is a GET; only [`Drainer`] and [`Coordination`] write.

mod access_review;
mod api;
mod coordination;
mod drainer;
mod failure;
mod login;
mod page;
mod permissions;
mod read;

use std::collections::BTreeSet;
use std::time::Instant;

use futures::FutureExt;
use futures::future::{BoxFuture, OptionFuture, join_all};
use holdshort_model::facts::{
    AdmissionWebhooks, ApiQuestions, ApiWrites, AttachLimits, BatchWorkloads, BoundClaims, Cgroups,
    ConversionWebhooks, CsiDrivers, DeprecatedRequests, ExistingCluster, FailedVolumes, HelmObjects,
    HelmReleases, KarpenterPools, NodeLabels, PendingClaims, PodSubnets, ServedOldApis, Server,
    UnavailableApis, UnservedVersions, Volumes, WebhookCalls, Workloads,
};
use holdshort_model::plan::Platform;
use holdshort_model::run::{RunLock, StoredLock};
use holdshort_model::{
    Cause, Detection, Fact, Facts, Gap, Observed, Permissions, Request, SettingAllowlist, Source, Stage,
};

pub use crate::access_review::{RequiredAccess, require_rights};
use crate::api::Api;
pub use crate::coordination::Coordination;
pub use crate::drainer::Drainer;
pub use crate::login::{COLLISION_REMEDY, IN_CLUSTER, Login, LoginError, Logins, ShadowedContext};
use crate::read::distribution::Detections;
use crate::read::{
    apis, budgets, cgroups, control_plane, events, extensions, helm, karpenter, leases, nodes, pod_subnets,
    pods, storage, workloads,
};

pub struct Kubernetes {
    login: Result<Login, Gap>,
    platforms: Vec<(Platform, Detection)>,
}

impl Kubernetes {
    /// With a gap in place of a login, that gap is what the source gives for every fact.
    pub fn new(login: Result<Login, Gap>, platforms: &Detections) -> Self {
        Self { login, platforms: platforms.to_vec() }
    }

    /// Asks for the version first, so that a cluster that is down costs one failure, and not one for each list.
    async fn read(&self, request: Request<'_>) -> Result<Facts, Gap> {
        let api = &Api::connect(self.login.as_ref()?, request.deadline, request.progress).await?;
        let server = control_plane::server(api).await;
        if let Err(gap) = &server
            && matches!(gap.cause, Cause::Unreachable | Cause::Unauthenticated | Cause::TimedOut)
        {
            return Err(self.login.as_ref()?.explain(gap.clone()));
        }
        let reads = [
            Some(identity(api, server, request, &self.platforms).boxed()),
            Some(pods_and_workloads(api, request).boxed()),
            wanted(request, control_plane::readiness(api).map(Observed::from)),
            wanted(request, control_plane::cluster_id(api, self.login.as_ref()?).map(Observed::from)),
            wanted(request, leases::run_lock(api).map(|stored| Observed::from(stored.map(held_or_released)))),
            wanted(request, events::sandbox(api)),
            wanted(request, events::provisioning(api)),
            Some(claims_and_volumes(api, request).boxed()),
            wanted(request, storage::attachments(api)),
            (request.wants::<CsiDrivers>() || request.wants::<AttachLimits>()).then(|| {
                storage::csi(api)
                    .map(|(drivers, limits)| Facts::from_iter([Facts::of(drivers), Facts::of(limits)]))
                    .boxed()
            }),
            wanted(request, budgets::read(api, None)),
            request
                .wants::<AdmissionWebhooks>()
                .then(|| extensions::admission(api, request.wants::<WebhookCalls>()).boxed()),
            (request.wants::<ConversionWebhooks>() || request.wants::<UnservedVersions>())
                .then(|| extensions::definitions(api).boxed()),
            (request.wants::<ApiWrites>()
                || request.wants::<DeprecatedRequests>()
                || request.wants::<HelmObjects>())
            .then(|| old_apis(api, request).boxed()),
            request.wants::<HelmReleases>().then(|| {
                helm::releases(api)
                    .map(|(releases, config_maps)| {
                        Facts::from_iter([Facts::of(releases), Facts::of(config_maps)])
                    })
                    .boxed()
            }),
            request.wants::<UnavailableApis>().then(|| extensions::api_services(api).boxed()),
            wanted(request, extensions::namespaces(api)),
        ];
        Ok(join_all(reads.into_iter().flatten()).await.into_iter().collect())
    }
}

/// The named nodes and their pods as if they were the whole cluster, with the state of the API server. What this
/// costs does not grow with the cluster.
pub async fn read_around(
    login: &Login,
    names: &BTreeSet<String>,
    allowlist: &SettingAllowlist,
    platforms: &Detections,
    deadline: Instant,
) -> Result<Facts, Gap> {
    let api = &Api::connect(login, deadline, &()).await?;
    let (server, readiness, id, (nodes, labels), pods) = futures::try_join!(
        control_plane::server(api),
        control_plane::readiness(api),
        control_plane::cluster_id(api, login),
        nodes::read_named(api, names, platforms),
        pods::read_on(api, allowlist, names),
    )?;
    Ok(Facts::from_iter([
        Facts::of(Ok(server)),
        Facts::of(Ok(readiness)),
        Facts::of(Ok(id)),
        Facts::of(Ok(nodes)),
        Facts::of(Ok(labels)),
        Facts::of(Ok(pods)),
    ]))
}

/// Asks whether there is a cluster behind the context of a create. Nothing at that address is what a create expects.
pub async fn existing_cluster(login: &Login, deadline: Instant) -> Result<ExistingCluster, Gap> {
    let answer = async { control_plane::server(&Api::connect(login, deadline, &()).await?).await };
    match answer.await {
        Ok(server) => Ok(ExistingCluster { version: server.version }),
        Err(gap) if matches!(gap.cause, Cause::Unreachable | Cause::TimedOut) => Err(Gap::no_cluster_yet()),
        Err(gap) => Err(gap),
    }
}

/// Whether a budget covers any pod on the node. What this costs does not grow with the cluster.
pub async fn is_guarded(login: &Login, node: &str, deadline: Instant) -> Result<bool, Gap> {
    let api = &Api::connect(login, deadline, &()).await?;
    let pods = pods::read_on(api, &SettingAllowlist::default(), &BTreeSet::from([node.to_owned()])).await?;
    let moved = || pods.groups.iter().map(|group| &group.template).filter(|it| !it.workload.is_per_node());
    for namespace in BTreeSet::from_iter(moved().map(|template| template.workload.namespace.as_str())) {
        let budgets = budgets::read(api, Some(namespace)).await.whole()?;
        let mut here = moved().filter(|template| template.workload.namespace == namespace);
        if here.any(|template| budgets.iter().any(|budget| budget.selector.matches(&template.labels))) {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Source for Kubernetes {
    fn stage(&self) -> Stage {
        Stage::Cluster
    }

    fn provides(&self) -> Vec<&'static str> {
        permissions::TO_READ.map(|(fact, _)| fact).into()
    }

    fn permissions(&self) -> Option<Permissions> {
        Some(Permissions {
            system: "kubernetes",
            always: &[],
            to_read: &permissions::TO_READ,
            to_apply: permissions::TO_APPLY,
        })
    }

    fn collect<'a>(&'a self, request: Request<'a>) -> BoxFuture<'a, Facts> {
        self.read(request)
            .map(|facts| facts.unwrap_or_else(|gap| Facts::unavailable(self.provides(), &gap)))
            .boxed()
    }
}

/// Nothing of a run that has ended is of use to a check.
fn held_or_released(stored: Option<StoredLock>) -> RunLock {
    stored.map(|stored| stored.lock).filter(RunLock::is_held).unwrap_or_default()
}

fn wanted<'a, F: Fact>(
    request: Request,
    read: impl Future<Output = Observed<F>> + Send + 'a,
) -> Option<BoxFuture<'a, Facts>> {
    request.wants::<F>().then(|| read.map(Facts::of).boxed())
}

/// The facts that say what kind of cluster this is. Every run needs them.
async fn identity(
    api: &Api<'_>,
    server: Result<Server, Gap>,
    request: Request<'_>,
    platforms: &Detections,
) -> Facts {
    let (listed, config) = futures::join!(nodes::read(api, platforms), control_plane::kubeadm_config(api));
    let distribution = read::distribution::detect(server.as_ref().ok(), &listed, &config, platforms);
    let labels =
        request.wants::<NodeLabels>().then(|| Facts::of(listed.as_ref().map(|listed| listed.labels.clone())));
    let karpenter = if request.wants::<KarpenterPools>() {
        Some(Facts::of(karpenter::read(api, &listed).await))
    } else {
        None
    };
    let nodes = listed.map(|listed| listed.nodes);
    let cgroups = if request.wants::<Cgroups>() {
        Some(Facts::of(cgroups::read(api, request.plan, nodes.as_ref().split().0).await))
    } else {
        None
    };
    [Facts::of(server), Facts::of(nodes), Facts::of(config), Facts::of(distribution)]
        .into_iter()
        .chain(labels)
        .chain(karpenter)
        .chain(cgroups)
        .collect()
}

async fn old_apis(api: &Api<'_>, request: Request<'_>) -> Facts {
    let (served, questions) =
        match (apis::Served::read(api).await, request.earlier.get::<ApiQuestions>().whole()) {
            (Ok(served), Ok(questions)) => (served, questions),
            (Err(gap), _) | (_, Err(gap)) => {
                let ids = [ApiWrites::ID, DeprecatedRequests::ID, HelmObjects::ID, ServedOldApis::ID];
                return Facts::unavailable(ids, &gap);
            }
        };
    let questions = served.among(questions);
    let mut facts = vec![Facts::of(Ok(apis::served_old_apis(&questions)))];
    // First, so that it does not count the lists that follow.
    if request.wants::<DeprecatedRequests>() {
        facts.push(Facts::of(apis::deprecated_requests(api, &questions).await));
    }
    if request.wants::<ApiWrites>() || request.wants::<HelmObjects>() {
        let (writes, helms) = apis::writes(api, &served, &questions).await;
        facts.extend([Facts::of(writes), Facts::of(helms)]);
    }
    facts.into_iter().collect()
}

/// The pods, their controllers, and what their settings make worth reading.
async fn pods_and_workloads(api: &Api<'_>, request: Request<'_>) -> Facts {
    let controllers = OptionFuture::from(request.wants::<Workloads>().then(|| workloads::read(api))).await;
    let listed = pods::read(api, request.allowlist).await;
    let mut facts = Vec::new();
    if request.wants::<BatchWorkloads>() {
        facts.push(Facts::of(listed.as_ref().map(|(_, batch)| batch.clone())));
    }
    let pods = listed.map(|(pods, _)| pods);
    if request.wants::<PodSubnets>() {
        facts.push(Facts::of(pod_subnets::read(api, &pods).await));
    }
    if let Some(controllers) = controllers {
        facts.push(Facts::of(workloads::confirm(api, controllers, &pods, request.deadline).await));
    }
    facts.into_iter().chain([Facts::of(pods)]).collect()
}

async fn claims_and_volumes(api: &Api<'_>, request: Request<'_>) -> Facts {
    let wants_claims = request.wants::<PendingClaims>() || request.wants::<BoundClaims>();
    let wants_volumes = request.wants::<Volumes>() || request.wants::<FailedVolumes>();
    let claims = OptionFuture::from(wants_claims.then(|| storage::claims(api)));
    let volumes = OptionFuture::from(wants_volumes.then(|| storage::volumes(api)));
    let (claims, volumes) = if request.wants::<BoundClaims>() {
        // In this order, a claim that has just been bound cannot seem to lack its volume.
        (claims.await, volumes.await)
    } else {
        futures::join!(claims, volumes)
    };
    claims.into_iter().chain(volumes).collect()
}
