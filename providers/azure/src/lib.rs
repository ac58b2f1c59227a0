//! Reads Azure Resource Manager. Every request of the source is a GET; only the driver, [`Aks`], writes.

mod arm;
mod cloud;
mod driver;
mod failure;
mod login;
mod permissions;
mod read;

use futures::FutureExt;
use futures::future::BoxFuture;
use holdshort_model::facts::AzureTarget;
use holdshort_model::{Facts, Permissions, Request, Source, Stage};

pub use crate::driver::Aks;

/// Its endpoint and its login come from the environment, and never from a plan.
pub struct Azure;

impl Source for Azure {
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

    fn collect<'a>(&'a self, request: Request<'a>) -> BoxFuture<'a, Facts> {
        Box::pin(async move {
            // With no target, Azure is not asked and the checks say why.
            let Ok(target) = request.earlier.get::<AzureTarget>().whole() else { return Facts::default() };
            match arm::Arm::connect(request).await {
                Ok(arm) => read::all(&arm, target, request).boxed().await,
                Err(gap) => Facts::unavailable(self.provides(), &gap),
            }
        })
    }
}
