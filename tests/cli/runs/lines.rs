//! `holdshort step`, as a runbook uses it.

use serde_json::json;

use super::{BREAK, FROM, MASTERS, World};

#[test]
fn a_second_run_of_a_runbook_skips_what_is_done_and_takes_no_second_master() {
    let world = World::new();
    world.on("master-1", BREAK);
    let runbook = || {
        let backup = world.step("backup --to 1.34.3 -- echo saved");
        let masters = ["master-0", "master-1", "master-2"]
            .map(|node| world.step(&format!("upgrade --to 1.34.3 --node {node} -- upgrade")).code);
        (backup.stdout, masters)
    };
    assert_eq!(runbook(), ("saved\n".into(), [0, 4, 4]));
    assert_eq!(runbook(), (String::new(), [0, 4, 4]));
    world.on("master-1", "");
    assert_eq!(runbook(), (String::new(), [0, 0, 0]));
    assert_eq!(world.ran(), ["master-0", "master-1", "master-1", "master-1", "master-2"]);
    assert_eq!(
        (world.step("backup --to 1.35.0 -- echo saved").stdout, world.cordoned()),
        ("saved\n".into(), vec![])
    );
}

#[test]
fn a_line_has_the_gates_of_a_plan() {
    let world = World::new();
    world.set_ready("master-0", "False");
    world
        .step("upgrade --to 1.34.3 --node master-1 --skip health/* -- upgrade")
        .exits(4)
        .says("No flag overrides this");
    world
        .step("upgrade --to 1.34.3 --node master-1 -- upgrade --force")
        .exits(2)
        .says("this is not its line");
    world.shell.run("abandon").exits(0);
    world.shell.write("inbox/version", "away\n");
    world.step("anything -- upgrade").exits(3).says("Nothing was started");
    assert!(world.ran().is_empty());
}

#[test]
fn a_line_of_a_create_needs_no_cluster() {
    let shell = crate::common::Shell::new();
    let line = || shell.run("step network --create new -- echo made").exits(0).stdout;
    assert_eq!([line(), line()], ["made\n", ""]);
}

#[test]
fn a_line_needs_no_target_and_two_that_only_the_version_could_show_done_are_refused() {
    let world = World::new();
    world.step("greet -- echo hello").exits(0).says("hello");
    world.step("first --to 1.34.3 --node master-0 -- upgrade").exits(0);
    world
        .step("second --to 1.34.3 --node master-0 -- upgrade")
        .exits(2)
        .says("`first` and `second` both run on master-0");
}

#[test]
fn a_line_runs_again_on_a_cluster_that_was_restored() {
    let world = World::new();
    let runbook = || {
        world.step("backup --to 1.34.3 -- sh -c upgrade").exits(0);
        world.step("upgrade --to 1.34.3 --node master-0 -- upgrade").exits(0);
    };
    world.on("", "exit 0");
    runbook();
    runbook();
    assert_eq!(world.ran(), ["", "master-0"]);
    world.restore(FROM);
    world.resume("").exits(2).says("no longer at its target");
    runbook();
    assert_eq!(world.ran(), ["", "master-0", "", "master-0"]);
}

#[test]
fn a_line_with_no_target_runs_again_once_the_clusters_version_has_changed() {
    let world = World::new();
    let backup = || world.step("backup -- echo saved").exits(0).stdout;
    assert_eq!([backup(), backup()], ["saved\n", ""]);
    world.restore("v1.34.3");
    assert_eq!([backup(), backup()], ["saved\n", ""]);
    assert_eq!(world.step("backup -- echo elsewhere").exits(0).stdout, "elsewhere\n");
}

#[test]
fn a_line_with_a_done_command_is_done_only_while_that_says_so() {
    let world = World::new();
    world.shell.script("is-there", "test -e file");
    world.shell.script("make", "echo made; touch file");
    let line = || world.step("file --done is-there -- make").exits(0).stdout;
    assert_eq!([line(), line()], ["made\n", ""]);
    std::fs::remove_file(world.shell.path("file")).unwrap();
    assert_eq!(line(), "made\n");
}

#[test]
fn a_runbook_reaches_its_halted_line_while_the_api_server_is_away() {
    let world = World::new();
    let line = |node| world.step(&format!("upgrade --to 1.34.3 --node {node} -- upgrade"));
    line("master-0").exits(0);
    world.on("master-1", "put version away; exit 1");
    line("master-1").exits(4);
    world.on("master-1", "");
    line("master-0").exits(0).says("The cluster could not be read");
    line("master-1").exits(0);
    world.shell.write("inbox/version", "away\n");
    line("master-0").exits(3);
    assert_eq!(world.ran(), ["master-0", "master-1", "master-1"]);
}

#[test]
fn a_line_to_an_older_version_is_carried_out_or_refused() {
    let world = World::new();
    world.step("down --to 1.32.3 --node master-0 -- upgrade").exits(2).says("is an older minor");
    assert!(!world.has_written());
    world.step("down --to 1.33.2 --node master-0 -- upgrade").exits(0);
    assert_eq!(world.ran(), MASTERS[..1]);
}

#[test]
fn a_line_never_takes_a_kubelet_past_the_api_server() {
    let world = World::new();
    world.step("upgrade --to 1.34.3 --node worker-0 -- upgrade").exits(2).says("must not be ahead");
    assert!(!world.has_written());
    world.patch("worker-0", json!({"status": {"nodeInfo": {"kubeletVersion": "v1.32.3"}}}));
    world.step("upgrade --to 1.33.4 --node worker-0 -- upgrade").exits(0);
}

#[test]
fn every_line_that_runs_once_runs_again_after_a_restore() {
    let world = World::new();
    let runbook = || {
        let printed = ["etcd", "volumes"]
            .map(|id| world.step(&format!("{id} --to 1.34.3 -- echo saved")).exits(0).stdout);
        world.step("upgrade --to 1.34.3 --node master-0 -- upgrade").exits(0);
        printed.concat()
    };
    assert_eq!([runbook(), runbook()], ["saved\nsaved\n", ""]);
    world.restore(FROM);
    assert_eq!([runbook(), runbook()], ["saved\nsaved\n", ""]);
}

#[test]
fn a_runbook_with_no_target_takes_no_node_down_again_in_the_middle_of_its_upgrade() {
    let world = World::new();
    world.shell.script("to-1.34", "HOLDSHORT_TO=1.34.3 upgrade");
    world.on("master-0", "exit 0");
    for _ in 0..2 {
        for node in ["master-0", "master-1"] {
            world.step(&format!("upgrade --node {node} -- to-1.34")).exits(0);
        }
    }
    assert_eq!(world.ran(), MASTERS[..2]);
}

#[test]
fn a_halted_line_of_a_later_upgrade_does_not_keep_an_old_line_done() {
    let world = World::new();
    world.step("backup -- true").exits(0);
    world.restore("v1.34.3");
    world.step("other -- false").exits(4);
    world.step("backup -- true").exits(4).never_says("Skipped");
}

#[test]
fn a_line_that_is_taken_as_done_still_answers_for_its_nodes_version() {
    let world = World::new();
    world.step("upgrade --to 1.34.3 --node master-0 -- false").exits(4);
    world.resume("--assume-done").exits(4).says("master-0 is at 1.33.4");
}

#[test]
fn a_done_command_lets_no_kubelet_past_the_api_server_unnoticed() {
    let world = World::new();
    world.shell.script("is-done", "test -s ran");
    let line =
        |flags| world.step(&format!("upgrade --to 1.34.3 --node worker-0 --done is-done {flags} -- upgrade"));
    line("").exits(2).says("must not be ahead");
    world.on("worker-0", "ready worker-0 True 1.34.3; exit 0");
    line("--no-drain").exits(4).says("a kubelet is ahead of the API server");
}
