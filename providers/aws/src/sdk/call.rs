//! Runs one SDK call within the deadline, and turns its failure into a gap. The SDK does the retrying.

use aws_config::SdkConfig;
use aws_sdk_ec2::error::{ProvideErrorMetadata, SdkError};
use holdshort_http::cause_of;
use holdshort_model::{Cause, Gap, quote, root_cause};
use tokio::time::{Instant, timeout_at};

use crate::sdk::request_log::client;

#[derive(Clone)]
pub struct Session {
    pub config: SdkConfig,
    pub ec2: aws_sdk_ec2::Client,
    pub eks: aws_sdk_eks::Client,
    pub deadline: Instant,
}

impl Session {
    pub fn new(config: SdkConfig, deadline: Instant) -> Self {
        Self { ec2: client!(aws_sdk_ec2, &config), eks: client!(aws_sdk_eks, &config), config, deadline }
    }

    pub fn region(&self) -> &str {
        self.config.region().map_or("", AsRef::as_ref)
    }

    /// `action` is the IAM action that the call needs.
    pub async fn call<T, E: Failure>(
        &self,
        action: &str,
        call: impl Future<Output = Result<T, SdkError<E>>>,
    ) -> Result<T, Gap> {
        let timed_out = |_| {
            Gap::new(Cause::TimedOut, "AWS did not answer in time", "try again, or raise --timeout")
                .about(action)
        };
        timeout_at(self.deadline, Box::pin(call))
            .await
            .map_err(timed_out)?
            .map_err(|error| gap(action, &error))
    }

    /// Like [`Session::call`], but returns `None` if the call fails with the error code `not_found_code`.
    pub async fn find<T, E: Failure>(
        &self,
        action: &str,
        not_found_code: &str,
        call: impl Future<Output = Result<T, SdkError<E>>>,
    ) -> Result<Option<T>, Gap> {
        let found = async {
            match call.await {
                Err(error) if error.code() == Some(not_found_code) => Ok(None),
                other => other.map(Some),
            }
        };
        self.call(action, found).await
    }
}

pub trait Failure: ProvideErrorMetadata + std::error::Error + 'static {}
impl<E: ProvideErrorMetadata + std::error::Error + 'static> Failure for E {}

/// Turns an SDK error into a gap. Only the error code is included, because the message can contain a signed request.
pub fn gap<E: Failure>(action: &str, error: &SdkError<E>) -> Gap {
    let Some(status) = error.raw_response().map(|response| response.status().as_u16()) else {
        return Gap::new(
            Cause::Unreachable,
            format!("cannot reach AWS: {}", root_cause(error)),
            "check the network, or set HTTPS_PROXY",
        );
    };
    let code = quote(error.code().unwrap_or_default());
    let has_code = |parts: &[&str]| parts.iter().any(|part| code.contains(part));
    // Several AWS services return 400 or 403 for all of these, so the error code is needed to tell them apart.
    let cause = if status == 401
        || has_code(&["AuthFailure", "Expired", "InvalidClientTokenId", "UnrecognizedClient", "Signature"])
    {
        Cause::Unauthenticated
    } else if status == 403 || has_code(&["AccessDenied", "Unauthorized"]) {
        Cause::Denied
    } else if has_code(&["Throttl", "RequestLimitExceeded", "TooManyRequests"]) {
        Cause::Throttled
    } else {
        cause_of(status)
    };
    let answer = format!("AWS returned {status} {code}");
    match cause {
        Cause::Unauthenticated => Gap::new(
            cause,
            "AWS rejects the credentials",
            "log in again, until `aws sts get-caller-identity` works",
        ),
        Cause::Denied => {
            Gap::new(cause, "AWS denies access with these credentials", format!("grant {action}"))
        }
        Cause::Throttled => Gap::new(cause, "AWS is throttling requests", "try again later").about(action),
        Cause::Unparsable => {
            Gap::new(cause, "a response from AWS could not be read", "check for an intercepting proxy")
                .about(action)
        }
        Cause::NotVisible => {
            Gap::new(cause, answer, "check the account, the region and `cluster.name`").about(action)
        }
        _ => Gap::new(cause, answer, "try again later").about(action),
    }
}

/// The SDK's counts are signed and optional. Returns `None` for one that is absent or negative.
pub fn to_u64(number: Option<impl TryInto<u64>>) -> Option<u64> {
    number?.try_into().ok()
}

pub fn another_account(evidence: &str) -> Gap {
    let detail =
        format!("these credentials are for another account or region than the cluster's: {evidence}");
    Gap::new(Cause::NotVisible, detail, "set AWS_PROFILE to the cluster's account")
}
