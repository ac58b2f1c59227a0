//! A drain is at least as careful as kubectl's.

use holdshort_mock_servers::objects::{Patch, pod, replica};
use holdshort_mock_servers::{Fault, LINGERS, UNCACHED};
use serde_json::{Value, json};

use super::{ALL, MASTERS, World};
use crate::common::eventually;

const LINE: &str = "upgrade --to 1.33.5 --node worker-1";

/// A pod that stays after its eviction, in this phase.
pub fn lingering(deployment: &str, node: &str, phase: &str) -> Value {
    replica(deployment, "a", node, "web:1").with(json!({"metadata": {"annotations": {LINGERS: phase}}}))
}

fn with_empty_dir(name: &str, node: &str, medium: &str) -> Value {
    let volumes = json!([{"name": "data", "emptyDir": {"medium": medium}}]);
    replica(name, "a", node, "web:1").with(json!({"spec": {"volumes": volumes}}))
}

fn evicted(world: &World) -> Vec<String> {
    let evictions = world.cluster.seen().into_iter().filter(|request| request.path.ends_with("/eviction"));
    evictions.map(|request| request.path.rsplit('/').nth(1).unwrap().to_owned()).collect()
}

#[test]
fn a_loss_is_refused_before_the_run_starts_and_is_recorded_once_consented_to() {
    let world = World::new();
    world.add(pod("default/debug", "worker-1", "shell:1"));
    world.add(with_empty_dir("default/cache", "worker-1", ""));
    world.add(with_empty_dir("default/in-memory", "worker-1", "Memory"));
    // kubectl counts an owner only if it is the controller.
    let owner = json!([{"kind": "ConfigMap", "name": "owner"}]);
    world.add(
        pod("default/owned", "worker-1", "shell:1").with(json!({"metadata": {"ownerReferences": owner}})),
    );
    for refused in [world.apply(""), world.apply("--skip drain/*"), world.step(&format!("{LINE} -- upgrade"))]
    {
        let refused = refused.exits(2);
        refused
            .says("default/debug on worker-1 has no controller")
            .says("default/owned")
            .never_says("pod default/in-memory");
        refused.says("default/cache-5d9c-a on worker-1 has data in an emptyDir");
    }
    world.apply("--delete-bare-pods").exits(2).says("consent with --delete-emptydir-data,");
    assert!(!world.has_written() && !world.shell.path(".local").exists());

    world.on("master-0", "rm on-master-0; exit 1");
    world
        .apply("--delete-bare-pods --delete-emptydir-data")
        .exits(4)
        .says("with your consent, the drains delete");
    world.resume("").exits(0);
    let timeline = world.status()["timeline"].to_string();
    assert!(
        timeline.contains("deleting, with consent: default/debug, which has no controller"),
        "{timeline}"
    );
    assert!(timeline.contains("default/cache-5d9c-a, which has data in an emptyDir"), "{timeline}");
}

#[test]
fn a_waiver_consents_and_a_node_that_is_not_drained_needs_no_consent() {
    let world = World::new();
    world.add(pod("default/debug", "worker-1", "shell:1"));
    world.step("look --node worker-1 --no-drain -- true").exits(0);
    let waive = |subject: &str, until: &str| {
        let waiver = json!({"check": "drain/bare-pod", "subject": subject, "owner": "a", "reason": "b", "until": until});
        world.shell.write("waivers.json", json!({"waivers": [waiver]}).to_string());
        world.apply("--waivers waivers.json")
    };
    waive("Cluster/prod", "2020-01-01").exits(2);
    waive("Cluster/stage", "2099-01-01").exits(2);
    waive("Cluster/prod", "2099-01-01").exits(0);
}

#[test]
fn a_pod_that_comes_during_the_run_needs_consent_too() {
    let world = World::new();
    world.on("worker-0", &format!("put debug '{}'", pod("default/debug", "worker-1", "shell:1")));
    world
        .apply("")
        .exits(4)
        .says("default/debug on worker-1 has no controller")
        .says("resume --run 1 --delete-bare-pods");
    assert_eq!((evicted(&world), world.cordoned()), (vec!["web-5d9c-a".to_owned()], vec![]));
    world.resume("").exits(2).says("default/debug");
    world.resume("--delete-bare-pods").exits(0);
    assert_eq!(world.ran(), ALL);
}

#[test]
fn the_command_waits_until_an_evicted_pod_is_deleted_whatever_its_phase() {
    for phase in ["Running", "Succeeded", "Failed"] {
        let world = World::new();
        world.add(lingering("default/slow", "worker-1", phase));
        world.step(&format!("{LINE} -- upgrade")).exits(4).says("pod default/slow-5d9c-a is terminating");
        world.resume("").exits(4).says("was not drained");
        assert!(world.ran().is_empty());
        world.shell.write("inbox/slow-5d9c-a", "null\n");
        world.resume("").exits(0);
    }
}

#[test]
fn a_pod_that_the_servers_cache_lacks_or_that_comes_late_is_evicted() {
    let world = World::new();
    world.add(lingering("default/slow", "worker-1", "Running"));
    world.add(
        replica("default/hidden", "a", "worker-1", "web:1")
            .with(json!({"metadata": {"annotations": {UNCACHED: "true"}}})),
    );
    let runner = world.shell.spawn(&format!("step {LINE} --settle 0 -- upgrade"));
    eventually(|| (!evicted(&world).is_empty()).then_some(()));
    world.add(replica("default/late", "a", "worker-1", "web:1"));
    world.shell.write("inbox/slow-5d9c-a", "null\n");
    runner.wait().exits(0);
    assert_eq!(evicted(&world), ["slow-5d9c-a", "hidden-5d9c-a", "late-5d9c-a"]);
}

#[test]
fn a_node_that_is_not_ready_is_drained_too_and_only_a_kubelet_that_is_gone_is_not_waited_for() {
    for (ready, kubelet_runs, code) in [("Unknown", false, 0), ("False", false, 0), ("False", true, 4)] {
        let world = World::new();
        world.add(lingering("default/slow", "worker-1", "Running"));
        world.set_ready("worker-1", ready);
        world.set_kubelet_running("worker-1", kubelet_runs);
        let run = world.step(&format!("{LINE} --skip health/* -- upgrade")).exits(code);
        assert_eq!(evicted(&world), ["slow-5d9c-a"]);
        assert_eq!(
            run.stderr.contains("the kubelet of worker-1 is gone, so the run does not wait"),
            code == 0
        );
    }
}

#[test]
fn a_pod_disruption_budget_holds_on_a_node_that_is_not_ready() {
    let world = World::new();
    world.set_ready("worker-0", "Unknown");
    world.cluster.fail("/eviction", Fault::status(429));
    world
        .step("upgrade --to 1.33.5 --node worker-0 --skip health/* -- upgrade")
        .exits(4)
        .says("cannot be evicted");
    assert!(world.ran().is_empty());
}

#[test]
fn the_retry_of_a_node_that_its_own_step_took_down_needs_no_second_drain() {
    let world = World::new();
    let left = replica("default/left", "a", "worker-0", "web:1");
    world.on("worker-0", &format!("rm on-worker-0; put left '{left}'; {}", super::BREAK));
    world.apply("").exits(4);
    world.resume("").exits(0);
    assert_eq!(
        (evicted(&world).len(), &world.ran()[MASTERS.len()..]),
        (1, &["worker-0", "worker-0", "worker-1"].map(String::from)[..])
    );
}
