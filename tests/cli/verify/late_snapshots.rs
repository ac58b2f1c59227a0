//! A `--before` snapshot that was taken after the change.

use holdshort_mock_servers::FakeApiServer;
use holdshort_mock_servers::objects::{Patch, namespace, node, replica};
use serde_json::{Value, json};

use super::scene::{NEW, OLD, Upgrade, nodes, not_ready, patched, refused, web};
use crate::common::{Run, Shell};

const LATE: &str = "note verify/late-snapshot Cluster/lab";

fn run_again(after: Vec<Value>) -> Upgrade {
    let upgrade = Upgrade::of_whole(nodes(OLD), after);
    upgrade.take_snapshot();
    upgrade
}

/// Takes the snapshot of `before` and verifies `after`, with the API server at `version` all along.
fn verify_at(version: &str, plan: Value, before: Vec<Value>, after: Vec<Value>) -> Run {
    let server = FakeApiServer::start(version, before);
    let shell = Shell::logged_in(&server.kubeconfig());
    shell.write("plan.json", json!({"holdshort": 1, "cluster": {"context": "lab"}}).with(plan).to_string());
    shell.run("snapshot plan.json --only health/* --only verify/* -o before.json").exits(0);
    server.state().objects = after;
    shell.run("verify --before before.json --format json")
}

#[test]
fn it_excuses_nothing_and_the_report_says_so() {
    let dead = |version| patched(nodes(version), "master-2", not_ready());
    let run = run_again(dead(NEW)).verify("").exits(1);
    assert_eq!(run.findings(), ["blocker health/node-not-ready Node/master-2", LATE]);
    run.says("already at the target, so no problem counts as pre-existing").never_says("it was so before");
    Upgrade::of_whole(dead(OLD), dead(NEW)).verify("").exits(0).says("it was so before");

    let run = run_again([nodes(NEW), refused(10, 1)].concat()).verify("").exits(1);
    assert_eq!(run.findings(), ["blocker verify/unavailable Deployment/shop/web", LATE]);
}

#[test]
fn a_healthy_cluster_is_go_with_it_and_a_later_loss_is_still_seen() {
    let upgrade = run_again([nodes(NEW), web("Deployment", 2, 2, &[])].concat());
    let run = upgrade.verify("--fail-on warning").exits(0);
    assert_eq!(run.findings(), [LATE]);
    assert_eq!(run.outcome("verify/worse"), "unknown not-collected");
    upgrade.server.state().objects.retain(|object| object["metadata"]["name"] != "master-2");
    upgrade.verify("").exits(1).says("master-2 is gone");
}

#[test]
fn a_managed_control_plane_may_be_at_the_target_before_any_node_is() {
    let cluster = |first, second| {
        vec![
            namespace("kube-system"),
            node("a", first),
            node("b", second),
            node("dead", second).with(not_ready()),
        ]
    };
    for (platform, first, code) in [("aks", OLD, 0), ("aks", NEW, 1), ("kubeadm", OLD, 1)] {
        let plan = json!({"cluster": {"platform": platform}, "kubernetes": {"to": "1.34.3"}});
        let run = verify_at(NEW, plan, cluster(first, OLD), cluster(NEW, NEW)).exits(code);
        assert_eq!(run.findings().contains(&LATE.to_owned()), code == 1);
    }
}

#[test]
fn for_a_change_that_keeps_the_version_it_is_one_with_nothing_left_to_do() {
    let cluster = |coredns: &str| {
        let dns = replica("kube-system/coredns", "1", "a", &format!("coredns:v{coredns}"));
        [nodes(OLD), vec![dns], refused(10, 1)].concat()
    };
    for (at_first, code) in [("1.11.3", 0), ("1.12.1", 1)] {
        let plan = json!({"kubernetes": {"unchanged": true}, "components": [{"name": "coredns", "version": "1.12.1"}]});
        let run = verify_at(OLD, plan, cluster(at_first), cluster("1.12.1")).exits(code);
        assert_eq!(run.findings().contains(&LATE.to_owned()), code == 1);
    }
}
