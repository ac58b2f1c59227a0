//! One run at a time for a cluster, whatever store each has.

use std::time::Duration;

use holdshort_mock_servers::Fault;
use serde_json::json;

use super::{ALL, BREAK, MASTERS, WAIT, World};
use crate::common::eventually;

const SECOND: &str = "--state second";

#[test]
fn a_second_operator_is_told_who_holds_the_cluster_and_cannot_take_it_from_a_live_run() {
    let world = World::new();
    world.on("master-0", WAIT);
    let first = world.shell.spawn("step upgrade --to 1.34.3 --node master-0 --settle 0 -- upgrade");
    eventually(|| world.shell.path("pid").exists().then_some(()));
    let second =
        |flags| world.step(&format!("upgrade --to 1.34.3 --node master-1 {SECOND} {flags} -- upgrade"));
    second("").exits(4).says("names run 1 of").says(".local/state/holdshort").says("upgrade on master-0");
    world.apply(SECOND).exits(4).says("another run holds the cluster");
    assert!(!world.shell.path("second").exists());
    assert_eq!(
        world.shell.check("plan.json").exits(0).findings(),
        ["warning plan/run-in-progress Cluster/prod"]
    );

    second("--take-over").exits(4).says("still running on this machine");
    world.shell.run("abandon --take-over --context lab --state third").exits(4).says("still running");
    first.kill();
    second("--take-over").exits(4).says("still running on this machine");
    assert_eq!(world.ran(), MASTERS[..1]);

    world.shell.write("release", "");
    world.resume("--take-over").exits(0);
    second("").exits(0);
    assert_eq!(world.shell.check("plan.json").exits(0).outcome("plan/run-in-progress"), "passed");
}

#[test]
fn of_two_that_begin_together_one_runs() {
    let world = World::new();
    world.on("master-0", WAIT);
    // Both read that the Lease is free before either writes it.
    world.cluster.fail_times(2, "POST /apis/coordination.k8s.io", Fault::Delay(Duration::from_secs(3)));
    let mut both = ["first", "second"]
        .map(|state| world.shell.spawn(&format!("apply plan.json --yes --settle 0 --state {state}")));
    let loser = eventually(|| both.iter_mut().position(|runner| runner.has_ended()));
    let losers_state = ["first", "second"][loser];
    both.swap(0, loser);
    let [loser, winner] = both;
    loser.wait().exits(4).says("another run holds the cluster");
    world.shell.write("release", "");
    winner.wait().exits(0);
    assert_eq!(world.ran(), ALL);
    assert_ne!(world.shell.run(&format!("status --state {losers_state}")).code, 4);
}

#[test]
fn a_halted_run_holds_the_cluster_until_it_is_abandoned_or_taken_over() {
    for release in ["abandon", "abandon --take-over --context lab --state third", "take over"] {
        let world = World::new();
        world.on("master-1", "rm on-master-1; exit 1");
        world.apply("").exits(4);
        world.apply(SECOND).exits(4).says("it halted at");
        let flag = if release == "take over" { "--take-over" } else { "" };
        if flag.is_empty() {
            world.shell.run(release).exits(0);
        }
        world.apply(&format!("{SECOND} {flag}")).exits(0);
        assert_eq!(world.ran(), [&MASTERS[..2], &ALL[1..]].concat());
    }
}

#[test]
fn a_run_that_was_taken_over_from_another_store_touches_nothing_more() {
    let world = World::new();
    world.on("master-0", "exit 1");
    world.apply("").exits(4);
    world.apply(&format!("{SECOND} --take-over")).exits(4);
    world.resume("--retry").exits(4).says("another run holds the cluster").says("second");
    world.shell.run("abandon").exits(0).says("Lease stays with run 1 of");
    assert_eq!(world.ran(), ["master-0", "master-0"]);
}

#[test]
fn a_live_run_between_two_commands_is_not_taken_over() {
    let world = World::new();
    let first = world.shell.spawn("apply plan.json --yes --settle 10m");
    eventually(|| first.log().contains("the cluster to stay healthy").then_some(()));
    world.apply(&format!("{SECOND} --take-over")).exits(4).says("it has just renewed the Lease");
    assert!(world.ran().is_empty());
}

#[test]
fn a_node_that_another_stores_run_has_lost_still_counts_as_down() {
    let world = World::new();
    world.on("master-0", "put master-0 null; put etcd-master-0 null; exit 1");
    world.apply("").exits(4);
    world.shell.run("abandon").exits(0);
    world.apply(SECOND).exits(4).says("master-0 is gone").says("--retired master-0");
    assert!(world.ran().iter().all(|node| node == "master-0"));
}

#[test]
fn the_lease_of_a_finished_run_that_a_restore_brings_back_stops_no_run_of_its_store() {
    let world = World::new();
    world.on("master-0", &format!("rm on-master-0; {BREAK}"));
    world.apply("").exits(4);
    let in_backup = world.cluster.state().named("holdshort-run").unwrap().clone();
    world.resume("").exits(0);
    world.restore(super::FROM);
    *world.cluster.state().named("holdshort-run").unwrap() = in_backup;
    world.apply("").exits(0).says("run 2");
}

#[test]
fn a_lease_whose_annotation_cannot_be_read_is_held() {
    let world = World::new();
    let lease =
        holdshort_mock_servers::objects::object("coordination.k8s.io/v1", "Lease", "default/holdshort-run");
    world.add(lease);
    world.patch(
        "holdshort-run",
        json!({"metadata": {"resourceVersion": "0"}, "spec": {"holderIdentity": "someone"}}),
    );
    world.apply("").exits(4).says("a holder whose details cannot be read");
    world.apply("--take-over").exits(0);
}

#[test]
fn missing_rights_are_named_before_the_first_write_and_cost_a_check_nothing() {
    let world = World::new();
    world.cluster.state().denied = ["create leases", "patch nodes"].map(String::from).into();
    world.apply("").exits(3).says("grant create leases.coordination.k8s.io in default, patch nodes");
    assert!(!world.has_written() && !world.shell.path(".local").exists());
    world.cluster.fail("/leases", Fault::status(403));
    let checked = world.shell.check("plan.json --fail-on warning").exits(0);
    assert_eq!(checked.outcome("plan/run-in-progress"), "unknown denied");
}

#[test]
fn such_a_lease_stops_no_resume_of_a_later_line_and_is_released_with_it() {
    for command in ["resume", "abandon"] {
        let world = World::new();
        world.step("backup --to 1.34.3 -- false").exits(4);
        let in_backup = world.cluster.state().named("holdshort-run").unwrap().clone();
        world.resume("--assume-done").exits(0);
        world.on("master-0", "rm on-master-0; exit 1");
        world.step("upgrade --to 1.34.3 --node master-0 -- upgrade").exits(4);
        *world.cluster.state().named("holdshort-run").unwrap() = in_backup;
        world.shell.run(command).exits(0);
        world.step(&format!("look {SECOND} -- true")).exits(0);
    }
}

#[test]
fn releasing_one_clusters_lease_does_not_abandon_the_stores_run_of_another() {
    let (ours, theirs) = (World::new(), World::new());
    theirs.patch("kube-system", json!({"metadata": {"uid": "theirs"}}));
    for world in [&ours, &theirs] {
        world.on("master-0", "exit 1");
        world.apply("").exits(4);
    }
    ours.shell.write("theirs", theirs.cluster.kubeconfig());
    ours.shell.run("abandon --take-over --kubeconfig theirs").exits(0).says("Released the Lease of run 1");
    assert_eq!(ours.status()["state"], "halted");
    ours.shell.run("abandon --take-over --context lab").exits(0).says("ABANDONED");
}
