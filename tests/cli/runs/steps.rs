//! From a plan to its steps, and from those to the end.

use holdshort_mock_servers::objects::{control_plane_node, node, static_pod};
use serde_json::json;

use super::{ALL, BREAK, FROM, World};
use crate::common::Shell;

#[test]
fn upgrades_each_node_once_drains_it_first_and_changes_nothing_the_second_time() {
    let world = World::new();
    world.patch("worker-1", json!({"spec": {"unschedulable": true}}));
    world.apply("").exits(0).says("GO  upgrade prod").says("FINISHED  run 1: upgrade prod to 1.34.3");
    assert_eq!((world.ran(), world.cordoned()), (ALL.map(String::from).to_vec(), vec!["worker-1"]));
    let writes = Vec::from_iter(
        world
            .cluster
            .seen()
            .into_iter()
            .filter(|seen| seen.is_write() && !seen.path.contains("/leases"))
            .map(|seen| seen.path),
    );
    let of_worker = [
        "/api/v1/nodes/worker-0",
        "/api/v1/namespaces/default/pods/web-5d9c-a/eviction",
        "/api/v1/nodes/worker-0",
    ];
    assert_eq!(writes[6..], of_worker);

    let timeline = world.status()["timeline"].take();
    world.cluster.reset();
    world.apply("").exits(0).says("carried out already");
    world.resume("").exits(0);
    assert_eq!((world.ran().len(), world.status()["timeline"].take()), (5, timeline));
    assert!(world.cluster.seen().iter().all(|seen| seen.method == "GET"));
}

#[test]
fn nothing_is_written_by_a_dry_run_a_no_go_or_a_run_that_nobody_said_yes_to() {
    let world = World::new();
    let shown = world.apply("--dry-run").exits(0).stdout;
    insta::assert_snapshot!("steps", shown.split_once("STEPS  ").unwrap().1);
    assert_eq!(
        world.apply("--dry-run --format json").json()["steps"][1]["nodes"],
        json!(["worker-0", "worker-1"])
    );
    world.shell.run("apply plan.json").exits(2).says("pass --yes");
    world.cluster.fail("/volumeattachments", holdshort_mock_servers::Fault::status(403));
    world.apply("").exits(3).says("Nothing was started");
    world.set_ready("worker-0", "False");
    world.apply("").exits(1).says("Nothing was started");
    assert!(!world.shell.path(".local").exists() && world.ran().is_empty());
    assert!(world.cluster.seen().iter().all(|seen| seen.method == "GET"));
    world.shell.run("status").exits(2).says("there is no run");
}

#[test]
fn steps_that_cannot_be_run_as_they_are_meant_are_refused() {
    let step = |id, each| json!({"id": id, "for_each": each, "run": ["upgrade"]});
    for (plan, says) in [
        (json!({"steps": []}), "the plan has no `steps`"),
        (json!({"steps": [step("a", "node:mastre-0")]}), "did you mean `master-0`?"),
        (json!({"pools": [{"name": "wrokers"}]}), "did you mean `workers`?"),
        (json!({"steps": [step("a", "workers"), step("b", "pool:workers")]}), "both run on worker-0"),
        (json!({"action": "create"}), "a create has no nodes"),
    ] {
        let world = World::new();
        world.plan(plan);
        world.apply("--skip plan/step-nodes").exits(2).says(says);
        assert!(world.ran().is_empty());
    }
}

#[test]
fn an_exit_code_of_0_is_not_enough_and_a_node_at_the_target_is_left_alone() {
    let world = World::new();
    world.patch("master-0", json!({"status": {"nodeInfo": {"kubeletVersion": "v1.34.3"}}}));
    world.on("master-2", "exit 0");
    world
        .apply("--skip version/*")
        .exits(4)
        .says("exited with 0, but it is not done")
        .says("master-2 is at 1.33.4, not 1.34.3");
    assert_eq!(world.cordoned(), [""; 0]);
    world.on("master-2", "");
    world.resume("").exits(0);
    assert_eq!(world.ran(), ["master-1", "master-2", "master-2", "worker-0", "worker-1"]);
}

#[test]
fn a_done_command_tells_several_steps_on_a_node_apart() {
    let world = World::new();
    let prepare = json!({"id": "prepare", "for_each": "node:master-1", "drain": false, "run": ["touch", "a b;$c"], "done": ["test", "-e", "a b;$c"]});
    let steps = [prepare, json!({"id": "masters", "for_each": "control-plane", "run": ["upgrade"]})];
    world.plan(json!({"pools": [{"name": "control-plane"}], "steps": steps}));
    world.apply("").exits(0).says("prepare on master-1: done, and verified");
    assert!(world.shell.path("a b;$c").exists());
    assert_eq!(
        (world.ran().len(), world.cluster.seen().iter().filter(|seen| seen.method == "PATCH").count()),
        (3, 6)
    );
}

#[test]
fn nodes_that_are_replaced_removed_or_added_meanwhile_are_followed() {
    let world = World::new();
    let (successor, member) =
        (control_plane_node("master-9", "v1.34.3"), static_pod("etcd", "master-9", "etcd:3.5.21-0"));
    world.on("master-0", &format!("put master-0 null; put etcd-master-0 null; put master-9 '{successor}'; put new '{member}'; exit 0"));
    world.on("worker-0", &format!("put worker-1 null; put worker-2 '{}'", node("worker-2", FROM)));
    world.apply("").exits(0).says("master-9 has replaced the node").says("worker-1: skipped");
    assert_eq!(world.ran(), ["master-0", "master-1", "master-2", "worker-0", "worker-2"]);
}

#[test]
fn each_hop_has_a_fresh_preflight() {
    let world = World::with("v1.32.3", Vec::new());
    // Only the preflight compares the region, so the gates of the first hop do not see this.
    world.plan(json!({"cluster": {"region": "here"}, "kubernetes": {"via": ["1.33.4"]}}));
    world.on(
        "worker-1",
        r#"put worker-0 '{"metadata": {"labels": {"topology.kubernetes.io/region": "there"}}}'"#,
    );
    world
        .apply("")
        .exits(4)
        .says("the preflight of 1.34.3 does not say go")
        .says("Not touched: the hop to 1.34.3");
    assert_eq!(world.ran(), ALL);
    world.on("worker-1", "");
    world.patch("worker-0", json!({"metadata": {"labels": {"topology.kubernetes.io/region": "here"}}}));
    world.resume("").exits(0);
    assert_eq!(world.ran(), [ALL, ALL].concat());
}

#[test]
fn an_edited_plan_is_refused_with_the_difference_and_three_ways_forward() {
    let world = World::new();
    world.shell.script("typo", &format!("{}\n{BREAK}", super::UPGRADE.split("if [").next().unwrap()));
    let steps = |program| json!({"steps": [{"id": "masters", "for_each": "control-plane", "run": [program]}], "pools": [{"name": "control-plane"}]});
    world.plan(steps("typo"));
    world.apply("").exits(4);
    world.plan(steps("upgrade"));
    let refused = world.apply("").exits(2);
    refused
        .says(r#"steps[0].run[0]: "typo" is now "upgrade""#)
        .says("--amend")
        .says("holdshort resume --run 1")
        .says("holdshort abandon --run 1");
    world.apply("--amend --to 1.34.2").exits(2).says("--amend accepts only");
    world.apply("--amend").exits(0);
    assert_eq!(world.ran(), ["master-0", "master-0", "master-1", "master-2"]);
    world.apply("").exits(0).says("carried out already");
}

#[test]
fn abandoning_lifts_cordons_and_the_next_run_takes_its_own_backup() {
    let world = World::new();
    let backup = json!({"id": "backup", "run": ["sh", "-c", "echo backup >> ran"]});
    world.plan(json!({"pools": [{"name": "control-plane"}], "steps": [backup, {"id": "masters", "for_each": "control-plane", "run": ["upgrade"]}]}));
    world.on("master-0", BREAK);
    world.apply("").exits(4).says("Cordoned by this run: master-0");
    world.shell.run("abandon").exits(0).says("ABANDONED");
    assert_eq!(world.cordoned(), [""; 0]);
    world.resume("").exits(2).says("abandoned run cannot be resumed");
    world.apply("--skip health/*").exits(4).says("Step: backup").says("master-0 is not Ready");
    world.set_ready("master-0", "True");
    world.on("master-0", "");
    world.resume("").exits(0).says("run 2");
    assert_eq!(world.ran(), ["backup", "master-0", "backup", "master-0", "master-1", "master-2"]);
}

#[test]
fn the_worked_plans_give_steps() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/plans")).unwrap() {
        let plan = entry.unwrap().path().join("plan.yaml").display().to_string();
        Shell::new().run(&format!("check {plan} --offline")).exits(0);
        let world = World::with("v1.22.4", Vec::new());
        let text = std::fs::read_to_string(&plan).unwrap().replace("node:cp-1", "node:master-0");
        let mut command = world.shell.command(crate::common::BINARY);
        command
            .args("apply - --context lab --dry-run --only health/*".split(' '))
            .current_dir(std::path::Path::new(&plan).parent().unwrap());
        crate::common::Run::of(command, text.as_bytes()).exits(0).says("STEPS").never_says("WARNING");
    }
}

#[test]
fn the_current_context_never_stands_in_for_a_variable() {
    let world = World::new();
    world.plan(json!({"cluster": {"context": "$CONTEXT"}}));
    world.apply("--kubeconfig .kube/config").exits(2).says("unexpanded variable");
    assert!(world.ran().is_empty());
    world.apply("--context lab").exits(0);
}

#[test]
fn a_later_apply_can_make_a_run_stricter() {
    let world = World::new();
    world.plan(json!({"kubernetes": {"via": ["1.34.3"], "to": "1.35.0"}}));
    world.on("worker-1", "rm on-worker-1; exit 1");
    world.apply("--skip api/*").exits(4);
    world.apply("--fail-on warning").exits(4).says("the preflight of 1.35.0 does not say go");
    world.resume("").exits(0);
}
