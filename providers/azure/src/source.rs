//! The source of the `azure/` facts, and the Azure role that it needs.

use std::collections::BTreeSet;

use futures::future::BoxFuture;
use holdshort_model::{Facts, Permissions, Request, Source, Stage};
use serde_json::{Value, json};

use crate::facts::AzureTarget;
use crate::permissions;

#[cfg(feature = "sdk")]
use crate::sdk::read_facts;

/// The endpoint and credentials come from the environment, and never from a plan.
pub struct AzureSource;

impl Source for AzureSource {
    fn stage(&self) -> Stage {
        Stage::Surroundings
    }

    fn provides(&self) -> Vec<&'static str> {
        permissions::TO_READ.map(|(fact, _)| fact).into()
    }

    fn permissions(&self) -> Option<Permissions> {
        Some(Permissions {
            system: "azure",
            always: permissions::ALWAYS,
            to_read: &permissions::TO_READ,
            to_apply: permissions::TO_APPLY,
        })
    }

    fn policy_document(&self, name: &str, actions: &BTreeSet<&str>) -> Value {
        json!({
            "Name": name,
            "IsCustom": true,
            "Description": format!("What {} needs", name.replace('-', " ")),
            "Actions": actions,
            "AssignableScopes": ["/subscriptions/SUBSCRIPTION"],
        })
    }

    fn collect<'a>(&'a self, request: Request<'a>) -> BoxFuture<'a, Facts> {
        Box::pin(async move {
            // Without a target, Azure is not called. The checks report the target's gap.
            let Ok(target) = request.earlier.get::<AzureTarget>().whole() else { return Facts::default() };
            read_facts(target, request).await.unwrap_or_else(|gap| Facts::unavailable(self.provides(), &gap))
        })
    }
}

#[cfg(not(feature = "sdk"))]
async fn read_facts(_: &AzureTarget, _: Request<'_>) -> Result<Facts, holdshort_model::Gap> {
    Err(holdshort_model::Gap::built_without("azure"))
}
