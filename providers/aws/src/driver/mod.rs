//! Upgrades EKS: the control plane, then its add-ons, then each managed node group.

mod route;
mod updates;

use std::time::Duration;

use aws_config::BehaviorVersion;
use aws_sdk_eks::config::Credentials;
use aws_sdk_eks::error::{ProvideErrorMetadata, SdkError};
use aws_sdk_eks::types::{ResolveConflicts, Update};
use futures::future::BoxFuture;
use holdshort_model::run::{Driver, Operation, Part, Refusal, Standing};
use holdshort_model::{Cause, Gap, Request, Version, quote};
use tokio::sync::Mutex;
use tokio::time::Instant;

use crate::call::{Failure, Session, gap};
use crate::{eks, login, schedule};

const CALL_TIMEOUT: Duration = Duration::from_secs(60);
/// A run outlasts the credentials of a role, which may be good for as little as a quarter of an hour.
const LOGIN_KEPT: Duration = Duration::from_mins(5);

#[derive(Default)]
pub struct Eks {
    /// In place of the environment's endpoint and login.
    fixed: Option<Session>,
    kept: Mutex<Option<(Session, Instant)>>,
}

/// A cluster, which operations name by its ARN.
struct Cluster<'a> {
    aws: Session,
    arn: &'a str,
    name: &'a str,
}

impl Eks {
    /// For an emulator.
    pub async fn at(endpoint: &str, key_id: &str, secret: &str) -> Self {
        let keys = Credentials::new(key_id, secret, None, None, "given");
        let config = aws_config::defaults(BehaviorVersion::latest())
            .endpoint_url(endpoint)
            .region("us-east-1")
            .credentials_provider(keys);
        Self { fixed: Some(Session::new(config.load().await, Instant::now())), ..Self::default() }
    }

    async fn session(&self, region: &str) -> Result<Session, Gap> {
        let (now, mut kept) = (Instant::now(), self.kept.lock().await);
        let deadline = now + CALL_TIMEOUT;
        let fresh = kept.as_ref().filter(|(_, since)| now < *since + LOGIN_KEPT).map(|(session, _)| session);
        if let Some(session) = self.fixed.as_ref().or(fresh) {
            return Ok(Session { deadline, ..session.clone() });
        }
        let session = login::home(Some(region), deadline).await?;
        // A login falls back on the profile's region, where another cluster may have the same name.
        if session.region() != region {
            return Err(Gap::new(Cause::Unsettled, format!("{region} is no region of AWS"), "correct it"));
        }
        *kept = Some((session.clone(), now));
        Ok(session)
    }

    async fn cluster<'a>(&self, arn: &'a str) -> Result<Cluster<'a>, Gap> {
        let parts = arn.split(':').nth(3).zip(arn.split_once(":cluster/"));
        let (region, (_, name)) =
            parts.ok_or_else(|| Gap::new(Cause::Unparsable, format!("{arn} is no cluster's ARN"), ""))?;
        Ok(Cluster { aws: self.session(region).await?, arn, name })
    }
}

impl Driver for Eks {
    fn operations<'a>(
        &'a self,
        request: Request<'a>,
        hop: &'a Version,
    ) -> BoxFuture<'a, Result<Vec<Operation>, Gap>> {
        Box::pin(async move {
            route::operations(&self.session(&schedule::region(request.plan)?).await?, request, hop).await
        })
    }

    fn observe<'a>(
        &'a self,
        operation: &'a Operation,
        handle: Option<&'a str>,
    ) -> BoxFuture<'a, Result<Standing, Gap>> {
        Box::pin(async move {
            updates::standing(&self.cluster(&operation.cluster).await?, operation, handle).await
        })
    }

    /// The SDK's own retries carry the same token.
    fn start<'a>(
        &'a self,
        operation: &'a Operation,
        token: &'a str,
    ) -> BoxFuture<'a, Result<Option<String>, Refusal>> {
        Box::pin(async move {
            let unsent = |gap: Gap| Refusal::Certain(gap.to_string());
            let Cluster { aws, arn, name } = self.cluster(&operation.cluster).await.map_err(unsent)?;
            let cluster = eks::describe(&aws, name, Some(arn)).await.map_err(unsent)?;
            let version = &operation.version;
            match &operation.part {
                // To EKS a lower version means a rollback.
                Part::ControlPlane if updates::reaches(cluster.version(), version) => {
                    Err(Refusal::Certain(format!("the control plane is at {version} or past it already")))
                }
                Part::ControlPlane => {
                    let call = aws
                        .eks
                        .update_cluster_version()
                        .name(name)
                        .version(version)
                        .client_request_token(token);
                    send(&aws, "eks:UpdateClusterVersion", async { Ok(call.send().await?.update) }).await
                }
                Part::Pool(group) => {
                    let call = aws
                        .eks
                        .update_nodegroup_version()
                        .cluster_name(name)
                        .nodegroup_name(group)
                        .version(version);
                    send(&aws, "eks:UpdateNodegroupVersion", async {
                        Ok(call.client_request_token(token).send().await?.update)
                    })
                    .await
                }
                Part::Addon(addon) => {
                    let call =
                        aws.eks.update_addon().cluster_name(name).addon_name(addon).addon_version(version);
                    let call = call.resolve_conflicts(ResolveConflicts::Preserve).client_request_token(token);
                    send(&aws, "eks:UpdateAddon", async { Ok(call.send().await?.update) }).await
                }
            }
        })
    }
}

async fn send<E: Failure>(
    aws: &Session,
    action: &str,
    call: impl Future<Output = Result<Option<Update>, SdkError<E>>>,
) -> Result<Option<String>, Refusal> {
    let answer = aws.call::<_, E>(action, async { Ok(call.await) }).await.map_err(Refusal::Doubtful)?;
    let error = match answer {
        Ok(update) => return Ok(update.and_then(|update| update.id)),
        Err(error) => error,
    };
    Err(match (error.raw_response().map(|response| response.status().as_u16()), error.code()) {
        (
            _,
            Some(
                code @ ("InvalidParameterException"
                | "InvalidRequestException"
                | "InvalidStateException"
                | "ClientException"),
            ),
        ) => Refusal::Certain(quote(&format!(
            "EKS refuses it: {code}: {}",
            error.message().unwrap_or_default()
        ))),
        (Some(400..=404 | 429), _) => Refusal::Certain(gap(action, &error).to_string()),
        // What is in the way of a 409 may be this very request, of which an earlier try was not answered.
        _ => Refusal::Doubtful(gap(action, &error)),
    })
}
