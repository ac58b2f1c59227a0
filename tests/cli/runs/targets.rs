//! Exit 0 means that the cluster is at the target, whatever a journal says.

use holdshort_mock_servers::objects::{Patch, node};
use serde_json::{Value, json};

use super::{ALL, FROM, MASTERS, World};

fn on_each(id: &str, each: &str) -> Value {
    json!({"id": id, "for_each": each, "run": ["upgrade"]})
}

fn once(id: &str, script: &str) -> Value {
    json!({"id": id, "run": ["sh", "-c", script]})
}

#[test]
fn a_cluster_that_was_restored_after_a_run_gets_a_new_run() {
    let world = World::new();
    world.apply("").exits(0);
    world.restore(FROM);
    world.resume("").exits(2).says("no longer at its target");
    world.apply("").exits(0).says("FINISHED  run 2");
    assert_eq!(world.ran(), [ALL, ALL].concat());
}

#[test]
fn a_cluster_that_was_restored_during_a_halt_gets_its_steps_again() {
    let world = World::new();
    world.on("master-2", "rm on-master-2; exit 1");
    world.apply("").exits(4);
    world.restore(FROM);
    world.resume("").exits(0).says("open again: masters on master-0, masters on master-1");
    assert_eq!(world.ran()[3..], ["master-2", "master-0", "master-1", "worker-0", "worker-1"]);
}

#[test]
fn a_halted_run_neither_skips_a_minor_nor_downgrades_a_cluster_that_has_moved() {
    for version in ["v1.32.3", "v1.35.0"] {
        let world = World::new();
        world.on("master-0", "rm on-master-0; exit 1");
        world.apply("").exits(4);
        world.restore(version);
        world
            .resume("--retry")
            .exits(4)
            .says("version was changed outside the run")
            .says("holdshort abandon");
        assert_eq!(world.ran(), MASTERS[..1]);
    }
}

#[test]
fn a_created_cluster_that_was_torn_down_is_created_again() {
    let world = World::new();
    let create = once("create", "echo create >> ran; echo v1.34.3 > inbox/version");
    world.plan(json!({"action": "create", "steps": [create]}));
    world.restore("v1.34.3");
    for already_there in [false, true, false] {
        if !already_there {
            world.shell.write("inbox/version", "away\n");
        }
        let applied = world.apply("--skip artifact/*").exits(0);
        assert_eq!(applied.stderr.contains("carried out already"), already_there);
    }
    assert_eq!(world.ran(), ["create", "create"]);
}

#[test]
fn a_finished_run_says_nothing_of_a_namesake_that_does_not_answer() {
    let world = World::new();
    world.apply("").exits(0);
    world.shell.write("other", world.cluster.kubeconfig().replace(&world.cluster.address, "127.0.0.1:1"));
    world.apply("--kubeconfig other").exits(3).never_says("FINISHED");
}

#[test]
fn an_older_patch_is_carried_out_and_verified() {
    let world = World::new();
    world.plan(json!({"kubernetes": {"to": "1.33.2"}}));
    world.shell.run("verify plan.json").exits(1).says("is not at 1.33.2");
    world.apply("").exits(0);
    assert_eq!(world.ran(), ALL);
    world.shell.run("verify plan.json").exits(0);
}

#[test]
fn a_pool_that_matches_nothing_is_refused_whatever_the_steps() {
    let world = World::new();
    let steps = [once("all", "true"), on_each("masters", "control-plane"), on_each("workers", "workers")];
    for pool in [json!({"name": "wokers"}), json!({"name": "wokers", "remove": true})] {
        world.plan(json!({"pools": [pool], "steps": steps}));
        world.apply("--skip drain/stall").exits(2).says("did you mean `workers`?");
    }
    assert!(!world.has_written());
    world.plan(json!({"pools": [{"name": "workers"}, {"name": "idle", "count": 0}], "steps": steps}));
    world.apply("").exits(0);
}

#[test]
fn kubelets_never_go_ahead_of_the_api_server() {
    let world = World::new();
    let [masters, workers] = [on_each("masters", "control-plane"), on_each("workers", "workers")];
    world.plan(json!({"steps": [workers, masters]}));
    world.apply("").exits(2).says("must not be ahead");
    assert!(!world.has_written());
    // A step that runs once might have upgraded the control plane, so only the gate can tell.
    world.plan(json!({"steps": [once("backup", "true"), workers, masters]}));
    world.apply("").exits(4).says("kubelets would be ahead of the API server").never_says("--accept");
    assert_eq!((world.ran(), world.cordoned()), (vec![], vec![]));
}

#[test]
fn another_plans_step_of_the_same_name_is_run() {
    let world = World::new();
    for place in ["here", "there"] {
        let backup = once("backup", &format!("echo {place} >> backups"));
        world.plan(
            json!({"steps": [backup, on_each("masters", "control-plane"), on_each("workers", "workers")]}),
        );
        world.apply("").exits(0);
    }
    assert_eq!(world.shell.read("backups"), "here\nthere\n");
}

#[test]
fn an_amendment_gets_the_preflight_and_is_not_held_to_the_damage_that_it_is_to_mend() {
    let world = World::new();
    world.on("master-0", &format!("rm on-master-0; {}", super::BREAK));
    world.apply("").exits(4);
    let etcd = |version| json!({"components": [{"name": "etcd", "version": version}]});
    world.plan(etcd("2.5.2"));
    world.apply("--amend").exits(1).says("no such release: etcd 2.5.2");
    assert_eq!(world.ran(), MASTERS[..1]);
    world.plan(etcd("3.5.21"));
    world.apply("--amend").exits(0);
}

#[test]
fn a_pools_own_patch_is_what_its_command_is_told_and_what_is_verified() {
    let world = World::new();
    world.plan(json!({"pools": [{"name": "workers", "version": "1.34.1"}]}));
    world.on("worker-0", "ready worker-0 True $HOLDSHORT_TO; exit 0");
    world.on("worker-1", "ready worker-1 True 1.34.3; exit 0");
    world.apply("").exits(4).says("worker-1 is at 1.34.3, not 1.34.1").says("Done: 4 of 5");
}

#[test]
fn a_pools_size_image_and_labels_are_part_of_its_nodes_target() {
    let labels = |size, ami, tier| {
        let labels = json!({"node.kubernetes.io/instance-type": size, "eks.amazonaws.com/nodegroup-image": ami, "tier": tier});
        json!({"metadata": {"labels": labels}})
    };
    let pool = json!({"name": "workers", "size": "large", "image": "ami-2", "labels": {"tier": "web"}});
    for (size, ami, tier, says) in [
        ("small", "ami-2", "web", "worker-0 has the size small"),
        ("large", "ami-1", "web", "worker-0 runs ami-1"),
        ("large", "ami-2", "db", "worker-0 has tier=db"),
    ] {
        let world = World::with("v1.34.3", Vec::new());
        world.plan(json!({"pools": [pool]}));
        world.patch("worker-0", labels(size, ami, tier));
        world.patch("worker-1", labels("Large", "ami-2", "web"));
        world.shell.run("verify plan.json").exits(1).says(says);
        world.apply("--skip drain/stall").exits(4).says(says);
        assert_eq!(world.ran(), ["worker-0"]);
        world.patch("worker-0", labels("large", "ami-2", "web"));
        world.resume("").exits(0);
        world.shell.run("verify plan.json").exits(0);
    }
}

#[test]
fn a_label_that_is_an_unexpanded_variable_is_an_error() {
    let world = World::new();
    world.plan(json!({"pools": [{"name": "workers", "labels": {"tier": "${TIER}"}}]}));
    world.apply("").exits(2).says("this label's value is an unexpanded variable");
}

#[test]
fn a_count_is_a_target_only_where_the_plan_changes_it_and_no_autoscaler_owns_it() {
    for (pool, code) in [
        (json!({"name": "workers", "count": 3}), 4),
        (json!({"name": "workers", "count": 3, "max_count": 9}), 0),
        (json!({"name": "workers", "count": 2}), 0),
    ] {
        let world = World::new();
        world.plan(json!({"pools": [pool]}));
        world.shell.run("snapshot plan.json --output before.json").exits(0);
        world.on("worker-0", "put worker-1 null");
        let applied = world.apply("").exits(code);
        assert_eq!(applied.stdout.contains("pool workers has 1 node"), code == 4);
        let verified = world.shell.run("verify --before before.json");
        assert_eq!(verified.stdout.contains("does not have the count 3"), code == 4);
    }
}

#[test]
fn a_pool_that_is_to_be_removed_must_be_gone() {
    let old = node("old-0", FROM).with(json!({"metadata": {"labels": {"agentpool": "old"}}}));
    let world = World::with(FROM, vec![old]);
    world.plan(json!({"pools": [{"name": "workers"}, {"name": "old", "remove": true}]}));
    world.apply("").exits(4).says("Pool/old has not been removed");
    world.shell.write("inbox/old-0", "null\n");
    world.resume("").exits(0);
    assert_eq!(world.ran(), ALL);
}

#[test]
fn what_the_cluster_does_not_show_is_named_when_the_run_finishes() {
    let world = World::new();
    world.plan(json!({"components": [{"name": "agent", "version": "2.0.0"}]}));
    world
        .apply("")
        .exits(0)
        .says("Except: not verified, since the cluster does not show it: Component/agent");
}

#[test]
fn a_steps_default_context_is_the_runs_cluster() {
    let (world, other) = (World::new(), World::new());
    let mut config: Value = serde_json::from_str(&world.cluster.kubeconfig()).unwrap();
    config["clusters"]
        .as_array_mut()
        .unwrap()
        .push(json!({"name": "other", "cluster": {"server": other.cluster.url("")}}));
    config["contexts"]
        .as_array_mut()
        .unwrap()
        .push(json!({"name": "other", "context": {"cluster": "other", "user": "lab"}}));
    config["current-context"] = json!("other");
    world.shell.write(".kube/config", config.to_string());
    // Like kubectl, holdshort itself goes by the current context.
    let look = format!("look --context lab -- {} check --to 1.34.3", crate::common::BINARY);
    world.step(&look).exits(0).says("GO  upgrade context lab");
    assert!(other.cluster.seen().is_empty());
    assert_eq!(world.shell.read(".kube/config"), config.to_string());
    // Where the run's context is the current one, a step reads and writes the user's own kubeconfig.
    world.shell.write(".kube/config", config.with(json!({"current-context": "lab"})).to_string());
    world.step("print -- printenv KUBECONFIG").exits(4).says("exited with 1");
}

#[test]
fn a_change_that_moves_no_version_is_not_found_done() {
    let runtime = |version| json!({"status": {"nodeInfo": {"containerRuntimeVersion": format!("containerd://{version}")}}});
    let containerd = json!({"name": "containerd", "version": "2.1.4", "pools": ["workers"]});
    for change in [
        json!({"pools": [{"name": "workers", "image": "ubuntu-24.04"}]}),
        json!({"components": [containerd]}),
    ] {
        let world = World::with("v1.34.3", Vec::new());
        world.plan(change);
        for node in ["worker-0", "worker-1"] {
            world.patch(node, runtime("2.0.5"));
            world.on(node, &format!("put {node} '{}'; exit 0", runtime("2.1.4")));
        }
        world.apply("--skip artifact/*").exits(0);
        assert_eq!(world.ran(), ALL[3..]);
    }
}

#[test]
fn an_amendment_says_that_a_step_which_is_done_does_not_get_its_new_command() {
    let world = World::new();
    let plan = |script| {
        world.plan(json!({"steps": [once("backup", script), on_each("masters", "control-plane"), on_each("workers", "workers")]}))
    };
    plan("true");
    world.on("master-0", "rm on-master-0; exit 1");
    world.apply("").exits(4);
    plan("false");
    world.apply("--amend").exits(0).says("The new command of step backup is not run");
}
