//! Turns a failed request into a gap that says what to do.

use holdshort_http::cause_of;
use holdshort_model::{Cause, Gap, quote, root_cause};
use reqwest::StatusCode;
use serde::Deserialize;

pub fn timed_out() -> Gap {
    Gap::new(Cause::TimedOut, "Azure did not answer in time", "try again, or raise --timeout")
}

pub fn unparsable(permission: &str) -> Gap {
    Gap::new(
        Cause::Unparsable,
        "a response from Azure could not be read",
        "check for an intercepting proxy or login page",
    )
    .about(permission)
}

pub fn of_error(error: &reqwest::Error) -> Gap {
    if error.is_timeout() && !error.is_connect() {
        return timed_out();
    }
    Gap::new(
        Cause::Unreachable,
        format!("cannot reach Azure: {}", root_cause(error)),
        "check the network, or set HTTPS_PROXY",
    )
}

/// Resource Manager wraps its errors in an `error` field, but AKS sometimes does not.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Failure {
    code: String,
    message: String,
    error: Option<Box<Failure>>,
}

impl Failure {
    fn of(body: &[u8]) -> Self {
        let mut failure: Self = serde_json::from_slice(body).unwrap_or_default();
        failure.error.take().map_or(failure, |inner| *inner)
    }
}

/// Explains a 403 on a PUT. The identity may lack `permission` or a permission on a resource that the body refers to,
/// or an Azure Policy may forbid the request.
pub fn denied_write(permission: &str, body: &[u8]) -> String {
    let Failure { code, message, .. } = Failure::of(body);
    // The missing action and its scope are at the end of the message, which `quote` would truncate.
    let missing = message.split_once("does not have permission to perform ").map(|(_, rest)| quote(rest));
    let description = describe_error(StatusCode::FORBIDDEN, body);
    match (code.as_str(), missing) {
        ("LinkedAuthorizationFailed", Some(missing)) => {
            format!(
                "Azure rejected the request, because the identity lacks a permission on a linked resource. \
                 Grant the {missing}"
            )
        }
        ("AuthorizationFailed", _) => {
            format!("Azure rejected the request, which needs {permission}: {description}")
        }
        _ => format!("Azure rejected the request: {description}"),
    }
}

/// Formats the HTTP status with the error's code and message.
pub fn describe_error(status: StatusCode, body: &[u8]) -> String {
    let Failure { code, message, .. } = Failure::of(body);
    quote(
        &[status.to_string(), code, message]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(": "),
    )
}

/// `permission` is the Azure RBAC action that the request needs.
pub fn of_status(permission: &str, status: StatusCode, body: &[u8]) -> Gap {
    let description = describe_error(status, body);
    // Resource Manager returns 400 for a subscription or region that does not exist.
    let cause = if status == StatusCode::BAD_REQUEST { Cause::NotVisible } else { cause_of(status.as_u16()) };
    match cause {
        Cause::Unauthenticated => Gap::new(
            Cause::Unauthenticated,
            format!("Azure rejects the credentials: {description}"),
            "log in again, to the subscription's tenant",
        ),
        Cause::Denied => Gap::new(
            Cause::Denied,
            "Azure denies reads with these credentials",
            format!("grant {permission}"),
        ),
        Cause::Throttled => {
            Gap::new(Cause::Throttled, "Azure is throttling requests", "try again later").about(permission)
        }
        Cause::NotVisible => Gap::new(
            Cause::NotVisible,
            format!("Azure returned {description}"),
            "check the subscription, resource group, name and region",
        ),
        _ => Gap::new(Cause::ServerError, format!("Azure returned {description}"), "try again later")
            .about(permission),
    }
}
