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
        "an answer from Azure could not be read",
        "look for a proxy or login page in between",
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

/// Resource Manager wraps its errors in `error`, and AKS at times does not.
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

/// Explains a 403 on a PUT. The login may lack `permission` or a right on a resource that the body refers to, or
/// a policy may forbid the request.
pub fn denied_write(permission: &str, body: &[u8]) -> String {
    let Failure { code, message, .. } = Failure::of(body);
    // The missing action and its scope come last, where a quote of the whole message would cut them off.
    let missing = message.split_once("does not have permission to perform ").map(|(_, rest)| quote(rest));
    let said = said(StatusCode::FORBIDDEN, body);
    match (code.as_str(), missing) {
        ("LinkedAuthorizationFailed", Some(missing)) => {
            format!(
                "Azure refuses it, because the identity lacks a permission on a linked resource. Grant the {missing}"
            )
        }
        ("AuthorizationFailed", _) => format!("Azure refuses it, and wants {permission}: {said}"),
        _ => format!("Azure refuses it: {said}"),
    }
}

/// The status, with the error's code and message.
pub fn said(status: StatusCode, body: &[u8]) -> String {
    let Failure { code, message, .. } = Failure::of(body);
    quote(
        &[status.to_string(), code, message]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(": "),
    )
}

/// `permission` is the action that a role would have to allow.
pub fn of_status(permission: &str, status: StatusCode, body: &[u8]) -> Gap {
    let said = said(status, body);
    // Resource Manager answers 400 for a subscription or region that does not exist.
    let cause = if status == StatusCode::BAD_REQUEST { Cause::NotVisible } else { cause_of(status.as_u16()) };
    match cause {
        Cause::Unauthenticated => Gap::new(
            Cause::Unauthenticated,
            format!("Azure rejects the credentials: {said}"),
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
            format!("Azure answers {said}"),
            "check the subscription, resource group, name and region",
        ),
        _ => {
            Gap::new(Cause::ServerError, format!("Azure answers {said}"), "try again later").about(permission)
        }
    }
}
