//! Lets `apply` upgrade an Acme cluster: the control plane, then the workers.

use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use holdshort::model::run::{Driver, Operation, Part, Refusal, Standing};
use holdshort::model::{Gap, Request, Version, quote};

use crate::acmectl;

const PATIENCE: Duration = Duration::from_secs(30);

pub struct Upgrader;

async fn ask(command: &[&str], Operation { cluster, part, version }: &Operation) -> Result<String, Gap> {
    acmectl::run(&[command, &["--", cluster, &part.to_string(), version]].concat(), Instant::now() + PATIENCE)
        .await
}

impl Driver for Upgrader {
    fn operations<'a>(
        &'a self,
        request: Request<'a>,
        hop: &'a Version,
    ) -> BoxFuture<'a, Result<Vec<Operation>, Gap>> {
        let operation =
            |part| Operation { cluster: request.plan.label().to_owned(), part, version: hop.to_string() };
        let operations = [Part::ControlPlane, Part::Pool("workers".into())].map(operation);
        Box::pin(async { Ok(operations.into()) })
    }

    fn observe<'a>(
        &'a self,
        operation: &'a Operation,
        _: Option<&'a str>,
    ) -> BoxFuture<'a, Result<Standing, Gap>> {
        Box::pin(async move {
            Ok(match ask(&["status"], operation).await?.as_str() {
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
        // A program that failed may have sent its request all the same.
        Box::pin(async move {
            ask(&["upgrade", "--token", token], operation).await.map(|_| None).map_err(Refusal::Doubtful)
        })
    }
}
