//! All the code that calls Azure Resource Manager. The source sends only GET requests. Only the driver, [`Aks`],
//! writes.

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

/// Reads the requested facts. Returns a gap if no credentials can be loaded.
pub(crate) async fn read_facts(target: &AzureTarget, request: Request<'_>) -> Result<Facts, Gap> {
    let arm = arm::Arm::connect(request).await?;
    Ok(read::all(&arm, target, request).boxed().await)
}
