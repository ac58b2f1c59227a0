//! No control-plane node is touched without fresh evidence that the others are alive.

use holdshort_mock_servers::KUBELET_RUNS;
use holdshort_mock_servers::objects::{control_plane_node, static_pod};
use serde_json::json;

use super::{ALL, MASTERS, World};

/// A script for a node that comes back at the target and then dies, before Kubernetes has noticed.
fn dies_late(node: &str) -> String {
    let patch = json!({
        "metadata": {"annotations": {KUBELET_RUNS: "false"}}, "status": {"nodeInfo": {"kubeletVersion": "v1.34.3"}},
    });
    format!("put version v1.34.3; put {node} '{patch}'; exit 0")
}

#[test]
fn a_node_that_was_seen_healthy_after_its_attempt_is_not_retried_without_the_api_server() {
    let world = World::new();
    world.on("master-1", "exit 1");
    world.apply("").exits(4);
    world.shell.write("inbox/version", "away\n");
    for flags in ["", "--retry --take-over"] {
        world.resume(flags).exits(4).says("master-1 was seen healthy after its own attempt");
    }
    assert_eq!(world.ran(), MASTERS[..2]);
}

#[test]
fn a_node_that_only_looked_ready_after_its_attempt_is_repaired_without_the_api_server() {
    let world = World::new();
    let silent = json!({"metadata": {"annotations": {KUBELET_RUNS: "false"}}});
    world.on("master-0", &format!("put master-0 '{silent}'; exit 1"));
    world.apply("").exits(4).says("Cordoned by this run: master-0");
    world.shell.write("inbox/version", "away\n");
    world.set_kubelet_running("master-0", true);
    world.on("master-0", "");
    world.resume("").exits(0);
    assert_eq!(world.ran(), [&MASTERS[..1], &ALL].concat());
}

#[test]
fn a_node_that_went_down_only_after_it_was_seen_healthy_is_no_exception() {
    let world = World::new();
    world.on("master-1", "exit 1");
    world.apply("").exits(4);
    world.set_ready("master-0", "Unknown");
    world.set_ready("master-1", "Unknown");
    world.resume("--retry").exits(4).says("master-0 is not Ready").says("No flag overrides this");
    assert_eq!(world.ran(), MASTERS[..2]);
}

#[test]
fn a_node_that_died_with_a_step_that_runs_once_stops_the_next_while_it_still_shows_ready() {
    let world = World::new();
    world.shell.script("first", "HOLDSHORT_NODE=master-0 upgrade");
    let masters = json!({"id": "masters", "for_each": "control-plane", "run": ["upgrade"]});
    world.plan(
        json!({"pools": [{"name": "control-plane"}], "steps": [{"id": "first", "run": ["first"]}, masters]}),
    );
    world.on("master-0", &dies_late("master-0"));
    world.apply("").exits(4).says("master-0 has not renewed its Lease");
    world.resume("--retry --skip health/*").exits(4).says("No flag overrides this");
    assert_eq!((world.ran(), world.cordoned()), (vec!["master-0".to_owned()], vec![]));
    world.set_kubelet_running("master-0", true);
    world.resume("").exits(0).says("evidence of life from master-0, master-2: a renewed Lease");
}

#[test]
fn a_node_that_dies_during_the_next_ones_drain_stops_its_command() {
    let world = World::new();
    world.add(super::drains::lingering("default/slow", "master-1", "Running"));
    let runner = world.shell.spawn("apply plan.json --yes --settle 0 --step-timeout 5s");
    crate::common::eventually(|| {
        world.cluster.seen().iter().find(|it| it.path.ends_with("/eviction")).map(drop)
    });
    world.set_kubelet_running("master-2", false);
    world.shell.write("inbox/slow-5d9c-a", "null\n");
    runner.wait().exits(4).says("master-2 has not renewed its Lease");
    assert_eq!(world.ran(), MASTERS[..1]);
}

#[test]
fn a_run_whose_last_node_dies_late_has_not_finished() {
    let world = World::new();
    world.on("master-0", &dies_late("master-0"));
    world.step("upgrade --to 1.34.3 --node master-0 -- upgrade").exits(4).says("has not renewed its Lease");
}

#[test]
fn nothing_is_touched_while_etcd_refuses_writes() {
    let world = World::new();
    world.cluster.state().refuses_writes = true;
    let halted = world.step("upgrade --to 1.34.3 --node master-0 --no-drain -- upgrade").exits(4);
    halted
        .says("etcd may not be accepting writes")
        .says("database space exceeded")
        .says("No flag overrides this");
    assert!(world.ran().is_empty());
}

#[test]
fn without_leases_other_evidence_is_used_and_named() {
    let world = World::new();
    world.cluster.state().has_node_leases = false;
    let heartbeat = |second: u32| {
        let ready = json!({"type": "Ready", "status": "True", "lastHeartbeatTime": format!("t{second}")});
        world.patch("master-1", json!({"status": {"conditions": [ready]}}));
    };
    heartbeat(0);
    let mut runner = world.shell.spawn("step upgrade --to 1.34.3 --node master-0 --settle 0 -- upgrade");
    crate::common::eventually(|| {
        runner.log().contains("master-1 has no Lease, and has not posted").then_some(())
    });
    assert!(world.ran().is_empty());
    let mut seconds = 1..;
    crate::common::eventually(|| {
        heartbeat(seconds.next().unwrap());
        runner.has_ended().then_some(())
    });
    let finished = runner.wait().exits(0);
    finished.says("from master-1: a new status heartbeat").says("from master-2: the Ready condition alone");
}

#[test]
fn a_node_that_loses_its_role_label_is_still_guarded_in_this_run_and_the_next_line() {
    let unlabel =
        |world: &World| world.cluster.state().named("master-0").unwrap()["metadata"]["labels"] = json!({});
    let world = World::new();
    world.on("master-1", "rm on-master-1; exit 1");
    world.apply("").exits(4);
    unlabel(&world);
    world.set_kubelet_running("master-0", false);
    world.resume("").exits(4).says("master-0 has not renewed its Lease");

    let world = World::new();
    world.step("upgrade --to 1.34.3 --node master-0 -- upgrade").exits(0);
    unlabel(&world);
    world.set_kubelet_running("master-0", false);
    world.step("upgrade --to 1.34.3 --node master-1 -- upgrade").exits(4).says("master-0 has not renewed");
}

#[test]
fn a_node_that_is_deleted_between_two_lines_counts_as_down() {
    let world = World::new();
    world.step("upgrade --to 1.34.3 --node master-0 -- upgrade").exits(0);
    world.shell.write("inbox/master-0", "null\n");
    world.shell.write("inbox/etcd-master-0", "null\n");
    world.step("upgrade --to 1.34.3 --node master-1 -- upgrade").exits(4).says("master-0 is gone");
    world.shell.run("abandon").exits(0);
    world.step("upgrade --to 1.34.3 --node master-1 --retired master-0 -- upgrade").exits(0);
}

#[test]
fn a_silent_node_that_is_then_replaced_is_followed() {
    let world = World::new();
    world.on(
        "",
        &format!("put master-0 '{}'; exit 0", json!({"metadata": {"annotations": {KUBELET_RUNS: "false"}}})),
    );
    let runner = world.shell.spawn("step roll --settle 0 -- upgrade");
    crate::common::eventually(|| runner.log().contains("master-0 has not renewed").then_some(()));
    let mut cluster = world.cluster.state();
    cluster.objects.retain(|object| !object["metadata"]["name"].as_str().unwrap().ends_with("master-0"));
    cluster.objects.extend([
        control_plane_node("master-9", super::FROM),
        static_pod("etcd", "master-9", "etcd:3.5.21-0"),
    ]);
    drop(cluster);
    runner.wait().exits(0).says("master-1, master-2, master-9: a renewed Lease");
}
