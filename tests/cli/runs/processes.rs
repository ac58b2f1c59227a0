//! Signals, timeouts, and commands that outlive their runner.

use serde_json::json;

use super::{ALL, QUICKLY, WAIT, World};
use crate::common::{Shell, eventually, is_alive, signal};

const APPLY: &str = "apply plan.json --yes --settle 0";

fn pid(shell: &Shell, name: &str) -> String {
    eventually(|| std::fs::read_to_string(shell.path(name)).ok().filter(|pid| pid.ends_with('\n')))
        .trim()
        .to_owned()
}

#[test]
fn a_signal_starts_nothing_new_leaves_the_command_running_and_releases_the_lease() {
    for name in ["INT", "TERM", "HUP"] {
        let world = World::new();
        world.on("master-0", WAIT);
        let runner = world.shell.spawn(APPLY);
        let command = pid(&world.shell, "pid");
        world.resume("").exits(4).says("HELD").says("last heartbeat").says("--take-over");
        runner.signal(name);
        runner.wait().exits(4).says("it was interrupted").says("keeps running");
        assert!(is_alive(&command) && world.status()["holder"].is_null());
        world.shell.run("abandon").exits(4).says("still running");
        world.shell.write("release", "");
        world.resume("").exits(0);
        assert_eq!(world.ran(), ALL);
    }
}

#[test]
fn a_command_that_outlived_its_runner_and_its_supervisor_is_never_run_beside_its_retry() {
    let world = World::new();
    world.on("master-0", &format!("exec >/dev/null 2>&1; echo $PPID > supervisor; {WAIT}; exit 1"));
    let runner = world.shell.spawn(APPLY);
    let command = pid(&world.shell, "pid");
    runner.kill();
    signal("KILL", &pid(&world.shell, "supervisor"));
    world.resume("--take-over --retry --step-timeout 1s").exits(4).says("is still running");
    assert!(is_alive(&command) && world.ran().len() == 1);

    world.on("master-0", "");
    world.shell.write("release", "");
    world.resume("").exits(4).says("its outcome is unknown").says("--retry").says("--assume-done");
    assert_eq!((world.ran().len(), world.status()["steps"][0]["status"].take()), (1, json!("unknown")));
    world.resume("--retry").exits(0);
    assert_eq!(world.ran(), [&["master-0"][..], &ALL].concat());
}

#[test]
fn a_holder_that_was_taken_over_starts_no_further_step() {
    let world = World::new();
    world.on("master-0", WAIT);
    let old = world.shell.spawn(APPLY);
    pid(&world.shell, "pid");
    let new = world.shell.spawn("resume --take-over");
    eventually(|| world.status()["timeline"].to_string().contains("taken over").then_some(()));
    world.shell.write("release", "");
    old.wait().exits(4).says("has taken the run over");
    new.wait().exits(0);
    assert_eq!((world.ran(), world.cordoned()), (ALL.map(String::from).to_vec(), vec![]));
}

#[test]
fn a_timeout_ends_the_whole_process_group() {
    let world = World::new();
    world.on("master-0", "sh -c 'trap \"\" TERM; echo $$ > child; exec sleep 600' & wait");
    world.apply("").exits(4).says("did not end within --step-timeout");
    let child = pid(&world.shell, "child");
    eventually(|| (!is_alive(&child)).then_some(()));
}

#[test]
fn a_new_machine_needs_only_the_state_and_a_login() {
    let (world, other) = (World::new(), World::new());
    world.plan(json!({"pools": [{"name": "control-plane"}], "steps": [{"id": "masters", "for_each": "control-plane", "run": ["upgrade"], "repeatable": true}]}));
    world.on("master-0", &format!("{WAIT}; exit 1"));
    let state = format!("--state {}", other.shell.path("state").display());
    let runner = world.shell.spawn(&format!("{APPLY} {state}"));
    pid(&world.shell, "pid");
    runner.signal("TERM");
    runner.wait().exits(4);
    std::fs::remove_dir_all(other.shell.path("state/output")).unwrap();
    other.shell.write(".kube/config", world.cluster.kubeconfig());
    world.cluster.state().inbox = Some(other.shell.path("inbox"));

    // The first machine was seen alive with the command running, so that being repeatable is not enough.
    let resume = format!("resume {state} --directory . {QUICKLY}");
    other.shell.run(&resume).exits(4).says("started on another machine");
    other.shell.run(&format!("{resume} --retry")).exits(0);
    assert_eq!(other.ran(), ALL[..3]);
    world.shell.write("release", "");
    let command = pid(&world.shell, "pid");
    eventually(|| (!is_alive(&command)).then_some(()));
}

#[test]
fn a_program_that_is_not_there_is_named() {
    let world = World::new();
    world.plan(json!({"steps": [{"id": "once", "run": ["./upgarde"]}]}));
    world.apply("").exits(4).says("there is no ./upgarde in").says("./upgarde cannot be started");
}

#[test]
fn what_a_failed_try_left_running_holds_up_its_retry() {
    let world = World::new();
    world.on("master-0", &format!("({WAIT}) & exit 1"));
    world.apply("").exits(4);
    world.on("master-0", "");
    world.resume("").exits(4).says("something that it started is still running").says("--retry");
    assert_eq!(world.ran(), ["master-0"]);
    world.shell.write("release", "");
    world.resume("").exits(0);
}
