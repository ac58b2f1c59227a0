//! Everything that calls AWS: EC2, EKS, Auto Scaling, KMS and Service Quotas. Every call of the source describes, lists
//! or gets. Only the driver, [`Eks`], writes.

mod call;
mod driver;
mod ec2;
mod eks;
mod login;
mod neighbours;
mod request_log;
mod schedule;

use holdshort_model::{Facts, Gap, Request};

pub use self::driver::Eks;
pub use self::login::{AccessKeys, access_keys, dns_suffix, shared_config};
use crate::facts::AwsTarget;
use crate::permissions;

/// Reads the facts that the request wants. The gap is for credentials that cannot be had.
pub(crate) async fn read(target: &AwsTarget, request: Request<'_>) -> Result<Facts, Gap> {
    let (region, deadline) = (target.nodes_region.as_deref(), request.deadline.into());
    let login = async { login::home(region, deadline).await.map(|home| home.config) };
    let config = request.shared(region.unwrap_or_default(), login).await?;
    let all_unavailable = |gap| Facts::unavailable(permissions::TO_READ.map(|(fact, _)| fact), &gap);
    Ok(schedule::read(&call::Session::new(config, deadline), target, request, all_unavailable).await)
}
