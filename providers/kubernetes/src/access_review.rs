//! Checks, before a run's first write, that RBAC allows everything that the run will do.

use std::time::Instant;

use futures::future::join_all;
use holdshort_model::run::{LOCK_NAME, LOCK_NAMESPACE};
use holdshort_model::{Cause, Gap};
use http::Method;
use serde_json::{Value, json};

use crate::Login;
use crate::api::Api;
use crate::coordination::GROUP;

/// What a run will do, beyond holding its Lease.
#[derive(Clone, Copy)]
pub struct RequiredAccess {
    pub reads_heartbeats: bool,
    pub drains_nodes: bool,
}

/// Sends a SelfSubjectAccessReview, which stores nothing, for each permission that the run needs. The gap lists every
/// denied permission. A review that fails is ignored, since the real request will report any denial.
pub async fn require_rights(login: &Login, deadline: Instant, access: RequiredAccess) -> Result<(), Gap> {
    let api = &Api::connect(login, deadline, &()).await?;
    let lease = |verb, namespace, name| {
        let attributes =
            json!({"verb": verb, "group": GROUP, "resource": "leases", "namespace": namespace, "name": name});
        (format!("{verb} leases.{GROUP} in {namespace}"), attributes)
    };
    let mut permissions = vec![
        lease("get", LOCK_NAMESPACE, LOCK_NAME),
        lease("create", LOCK_NAMESPACE, ""),
        lease("update", LOCK_NAMESPACE, LOCK_NAME),
    ];
    if access.reads_heartbeats {
        permissions.push(lease("get", "kube-node-lease", ""));
    }
    if access.drains_nodes {
        permissions.extend(
            ["get", "patch"]
                .map(|verb| (format!("{verb} nodes"), json!({"verb": verb, "resource": "nodes"}))),
        );
        let eviction = json!({"verb": "create", "resource": "pods", "subresource": "eviction"});
        permissions.push(("create pods/eviction".to_owned(), eviction));
    }
    let denials = join_all(permissions.iter().map(|(_, attributes)| is_denied(api, attributes))).await;
    let denied = permissions.iter().zip(denials).filter(|(_, is_denied)| *is_denied == Ok(true));
    let denied = holdshort_model::text::join_with_commas(denied.map(|((right, _), _)| right));
    if denied.is_empty() {
        return Ok(());
    }
    Err(Gap::new(
        Cause::Denied,
        "these credentials lack RBAC permissions that a run needs",
        format!("grant {denied}; `holdshort permissions apply` prints a ClusterRole that does"),
    ))
}

async fn is_denied(api: &Api<'_>, attributes: &Value) -> Result<bool, Gap> {
    let review = json!({
        "apiVersion": "authorization.k8s.io/v1",
        "kind": "SelfSubjectAccessReview",
        "spec": {"resourceAttributes": attributes},
    });
    let path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";
    let response = api.write(Method::POST, path, &review).await?;
    let review_result: Value = serde_json::from_slice(response.body()).unwrap_or_default();
    Ok(review_result.pointer("/status/allowed") == Some(&Value::Bool(false)))
}
