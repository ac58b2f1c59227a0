//! Lets `apply` upgrade an Acme cluster: the control plane, and then each pool.

use std::collections::BTreeSet;
use std::time::Duration;

use futures::future::BoxFuture;
use holdshort::model::facts::Nodes;
use holdshort::model::run::{Driver, Operation, Part, Refusal, Standing};
use holdshort::model::{Cause, Gap, Request, Version, quote};
use tokio::process::Command;
use tokio::time::timeout;

const TIMEOUT: Duration = Duration::from_secs(30);

pub struct Acmectl;

impl Driver for Acmectl {
    fn operations<'a>(
        &'a self,
        request: Request<'a>,
        hop: &'a Version,
    ) -> BoxFuture<'a, Result<Vec<Operation>, Gap>> {
        Box::pin(async move {
            let nodes = request.earlier.get::<Nodes>().whole()?;
            let pools = BTreeSet::from_iter(nodes.iter().map(|node| node.group()));
            let pools = pools.into_iter().filter(|name| request.plan.upgrades_pool(name));
            let parts = [Part::ControlPlane].into_iter().chain(pools.map(|name| Part::Pool(name.to_owned())));
            let cluster = request.plan.label();
            Ok(parts
                .map(|part| Operation { cluster: cluster.to_owned(), part, version: hop.to_string() })
                .collect())
        })
    }

    fn observe<'a>(
        &'a self,
        operation: &'a Operation,
        _: Option<&'a str>,
    ) -> BoxFuture<'a, Result<Standing, Gap>> {
        Box::pin(async move {
            Ok(match acmectl(&["status"], operation).await?.as_str() {
                "none" => Standing::NotStarted,
                "running" => Standing::Running { detail: "Acme is upgrading it".into(), handle: None },
                "done" => Standing::Done,
                other => Standing::Failed(quote(other)),
            })
        })
    }

    fn start<'a>(
        &'a self,
        operation: &'a Operation,
        token: &'a str,
    ) -> BoxFuture<'a, Result<Option<String>, Refusal>> {
        Box::pin(async move {
            // acmectl may have sent its request even though it failed.
            acmectl(&["upgrade", "--token", token], operation).await.map_err(Refusal::Doubtful)?;
            Ok(None)
        })
    }
}

/// Runs acmectl for one operation, and returns what it prints.
async fn acmectl(arguments: &[&str], operation: &Operation) -> Result<String, Gap> {
    let mut command = Command::new("acmectl");
    command.args(arguments).args(["--", &operation.cluster, &operation.part.to_string(), &operation.version]);
    match timeout(TIMEOUT, command.kill_on_drop(true).output()).await {
        Ok(Ok(output)) if output.status.success() => {
            Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
        }
        Ok(_) => Err(Gap::new(Cause::Unreachable, "acmectl failed", "install it, and log in")),
        Err(_) => Err(Gap::new(Cause::TimedOut, "acmectl did not answer in time", "try again")),
    }
}
