//! The source of the `aws/` facts, and the IAM policy that it needs.

use std::collections::BTreeSet;

use futures::future::BoxFuture;
use holdshort_model::{Facts, Permissions, Request, Source, Stage};
use serde_json::{Value, json};

use crate::facts::AwsTarget;
use crate::permissions;

#[cfg(feature = "sdk")]
use crate::sdk::read;

/// The endpoints and credentials come from the SDK's configuration, and never from a plan.
pub struct AwsSource;

impl Source for AwsSource {
    fn stage(&self) -> Stage {
        Stage::Surroundings
    }

    fn provides(&self) -> Vec<&'static str> {
        permissions::TO_READ.map(|(fact, _)| fact).into()
    }

    fn permissions(&self) -> Option<Permissions> {
        Some(Permissions {
            system: "aws",
            always: permissions::ALWAYS,
            to_read: &permissions::TO_READ,
            to_apply: permissions::TO_APPLY,
        })
    }

    fn policy_document(&self, _: &str, actions: &BTreeSet<&str>) -> Value {
        json!({
            "Version": "2012-10-17",
            "Statement": [{"Effect": "Allow", "Action": actions, "Resource": "*"}],
        })
    }

    fn collect<'a>(&'a self, request: Request<'a>) -> BoxFuture<'a, Facts> {
        Box::pin(async move {
            // Without a target, AWS is not called. The checks report the target's gap.
            let Ok(target) = request.earlier.get::<AwsTarget>().whole() else { return Facts::default() };
            read(target, request).await.unwrap_or_else(|gap| Facts::unavailable(self.provides(), &gap))
        })
    }
}

#[cfg(not(feature = "sdk"))]
async fn read(_: &AwsTarget, _: Request<'_>) -> Result<Facts, holdshort_model::Gap> {
    Err(holdshort_model::Gap::built_without("aws"))
}
