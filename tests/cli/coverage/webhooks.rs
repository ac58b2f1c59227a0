//! Admission webhooks whose outage shows in no Service.

use holdshort_mock_servers::objects::{
    Patch, endpoint_slice, event, namespace, pod_webhook, replica, service,
};
use holdshort_mock_servers::{FakeApiServer, Fault, Reply};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::cluster;
use crate::common::Shell;

const CHECK: &str = "--to 1.34.3 --only extension/*";
const URL: &str = "https://gate.invalid/s3cret";

fn at_url(name: &str) -> Value {
    let mut configuration = pod_webhook(name, "policy/gate", json!({}));
    configuration["webhooks"][0]["clientConfig"] = json!({"url": URL});
    configuration
}

fn finding(severity: &str) -> [String; 1] {
    [format!("{severity} extension/webhook-down ValidatingWebhookConfiguration/gate")]
}

fn minutes_ago(minutes: i64) -> String {
    (Timestamp::now() - SignedDuration::from_mins(minutes)).to_string()
}

fn refusal(count: u32, minutes: i64) -> Value {
    let message = format!(
        "Error creating: Internal error occurred: failed calling webhook \"gate.lab.invalid\": Post \"{URL}\": connection refused"
    );
    event("ReplicaSet", "apps/web-5d9c", "FailedCreate", count, &message)
        .with(json!({"lastTimestamp": minutes_ago(minutes)}))
}

fn serve_metrics(server: &FakeApiServer, calls: u32, failed: u32) {
    let labels = r#"name="gate.lab.invalid",operation="CREATE""#;
    let page = format!(
        "apiserver_admission_webhook_admission_duration_seconds_count{{{labels},type=\"validating\"}} {calls}\n\
         apiserver_admission_webhook_rejection_count{{error_type=\"calling_webhook_error\",{labels}}} {failed}\n"
    );
    server.reset();
    server.fail("/metrics", Fault::Reply(Reply::new(200, page)));
}

fn with(objects: impl IntoIterator<Item = Value>) -> (FakeApiServer, Shell) {
    cluster("v1.33.4", objects.into_iter().chain([namespace("apps"), namespace("kube-system")]).collect())
}

#[test]
fn a_url_warns_until_the_metrics_show_whether_it_answers() {
    let (server, shell) = with([at_url("gate")]);
    assert_eq!(
        shell.check(CHECK).exits(0).says("its backend cannot be checked").findings(),
        finding("warning")
    );
    serve_metrics(&server, 3, 3);
    assert_eq!(shell.check(CHECK).exits(1).findings(), finding("blocker"));
    serve_metrics(&server, 900, 3);
    assert_eq!(shell.check(CHECK).exits(0).findings(), finding("warning"));
    serve_metrics(&server, 900, 0);
    assert_eq!(shell.check(CHECK).exits(0).findings(), [""; 0]);
}

#[test]
fn a_url_blocks_while_events_show_that_pods_are_refused() {
    let (server, shell) = with([at_url("gate"), refusal(1, 10)]);
    assert_eq!(shell.check(CHECK).exits(1).says("ReplicaSet/apps/web-5d9c").findings(), finding("blocker"));
    shell.run(&format!("snapshot {CHECK} --output facts.json")).exits(0);
    assert!(!shell.read("facts.json").contains("s3cret"));

    // A pod that was made since shows that the webhook is back.
    let created = json!({"metadata": {"creationTimestamp": minutes_ago(2)}});
    server.state().objects.push(replica("apps/web", "a", "worker", "web:1").with(created));
    shell.check(CHECK).exits(0);
    let (_server, shell) = with([at_url("gate"), refusal(1, 50)]);
    shell.check(CHECK).exits(0);
}

#[test]
fn a_service_with_ready_endpoints_blocks_once_its_calls_keep_failing() {
    let up = || {
        [
            pod_webhook("gate", "policy/gate", json!({})),
            service("policy/gate"),
            endpoint_slice("policy/gate", true),
        ]
    };
    for (count, severity) in [(2, "warning"), (15, "blocker")] {
        let (_server, shell) = with(up().into_iter().chain([refusal(count, 1)]));
        assert_eq!(shell.check(CHECK).findings(), finding(severity));
    }
    let (server, shell) = with(up());
    assert_eq!(shell.check(CHECK).exits(0).outcome("extension/webhook-down"), "passed");
    server.fail("/events", Fault::status(403));
    assert_eq!(shell.check(CHECK).exits(0).outcome("extension/webhook-down"), "unknown denied");
}

#[test]
fn the_webhooks_of_a_managed_control_plane_do_not_warn() {
    let (_server, shell) = cluster("v1.33.4-eks-e386d34", vec![at_url("eks-gate"), namespace("apps")]);
    assert_eq!(shell.check(CHECK).exits(0).findings(), [""; 0]);
}
