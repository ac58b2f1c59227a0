//! Everything that calls Azure Resource Manager. Every request of the source is a GET. Only the driver, [`Aks`], writes.

mod arm;
mod cloud;
mod driver;
mod failure;
mod login;
mod read;

use futures::FutureExt;
use holdshort_model::{Facts, Gap, Request};

pub use self::driver::Aks;
use crate::facts::AzureTarget;

/// Reads the facts that the request wants. The gap is for credentials that cannot be had.
pub(crate) async fn read_facts(target: &AzureTarget, request: Request<'_>) -> Result<Facts, Gap> {
    let arm = arm::Arm::connect(request).await?;
    Ok(read::all(&arm, target, request).boxed().await)
}
