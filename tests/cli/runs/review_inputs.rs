//! `diff`, `merge`, `--approved` and `--snapshot` compare what a verdict was made from.

use holdshort_mock_servers::objects::{Patch, object, pod};
use holdshort_mock_servers::{Fault, Reply};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::World;
use super::review::{APPROVED, OLD_MANIFEST, PITFALL, WORKERS, crashing, disk_pressure};

/// Each gives a blocker.
const OWN_FILES: [&str; 3] = ["--data data", "--pitfalls ours", "--manifests k8s"];

fn with_own_files() -> World {
    let world = World::under_review();
    world.shell.write("data/pitfalls/gate.yaml", PITFALL);
    world.shell.write("ours/gate.yaml", PITFALL);
    world.shell.write("k8s/job.yaml", OLD_MANIFEST);
    world
}

fn fix_own_findings(world: &World) {
    let fixed = json!([{"name": "main", "image": "example.com/gate:1.0.3", "imagePullPolicy": "Never"}]);
    world.patch("gate-5d9c-a", json!({"spec": {"containers": fixed}}));
    world.shell.write("k8s/job.yaml", OLD_MANIFEST.replace("v1beta1", "v1"));
}

#[test]
fn a_blocker_that_went_with_its_input_is_not_fixed() {
    for flags in OWN_FILES {
        let world = with_own_files();
        world.review(flags).exits(1);
        world.diff("", "").exits(3).says("is left out").never_says("FIXED");
        let refused = world.apply(&format!("{APPROVED} --output refused.xml")).exits(1);
        refused.says("Since the review, ").says("[approved/not-as-reviewed]");
        assert!(refused.stdout.starts_with("NO-GO") && world.shell.read("refused.xml").contains("<failure"));
        assert_eq!(world.apply(&format!("{APPROVED} --format json")).exits(1).json()["verdict"], "no-go");
        assert!(!world.has_written());

        fix_own_findings(&world);
        world.diff(flags, "").exits(0).says("FIXED");
        world.review(flags).exits(0);
        world.apply(&format!("{APPROVED} {flags} --dry-run")).exits(0);
    }
}

#[test]
fn a_blocker_that_went_with_an_edit_of_its_pitfall_is_not_fixed() {
    let world = with_own_files();
    world.review("--pitfalls ours").exits(1);
    world.shell.write("ours/gate.yaml", PITFALL.replace("1.0.3", "1.0.1"));
    world.diff("--pitfalls ours", "").exits(3).says("the pitfall gate of --pitfalls has changed");
    world.apply(&format!("{APPROVED} --pitfalls ours")).exits(1);
}

#[test]
fn the_same_files_in_another_checkout_and_stricter_flags_are_as_reviewed() {
    let world = with_own_files();
    fix_own_findings(&world);
    world.review("--pitfalls ours --manifests k8s --skip storage/*").exits(0);
    world.shell.write("other/gate.yaml", format!("\u{feff}{}", PITFALL.replace('\n', "\r\n")));
    world.shell.write("other/more.yaml", PITFALL.replace("id: gate", "id: more"));
    world.shell.write("rendered.yaml", format!("# A comment\n{}", world.shell.read("k8s/job.yaml")));
    world.apply(&format!("{APPROVED} --pitfalls other --manifests rendered.yaml --dry-run")).exits(0);
}

#[test]
fn approved_takes_no_input_that_could_hide_a_finding() {
    let world = with_own_files();
    fix_own_findings(&world);
    world.waive("w.json", "health/*", "just in case");
    world.review("").exits(0);
    for (flags, difference) in [
        ("--waivers w.json", "a waiver is new: health/* on *"),
        ("--skip health/kube-proxy", "--skip health/kube-proxy is new"),
        ("--only version/*", "--only is version/*"),
        ("--skip-artifact dl.k8s.io", "--skip-artifact dl.k8s.io is new"),
        ("--mirror dl.k8s.io=https://me:s3cret@127.0.0.1:1/k8s", "the --mirror of dl.k8s.io is new"),
        ("--as-of 2026-01-01", "as of 2026-01-01"),
        ("--data data", "the --data file pitfalls/gate.yaml is new"),
    ] {
        world.apply(&format!("{APPROVED} {flags}")).exits(1).says(difference);
    }
    assert!(!world.has_written());

    // Nor can the waiver be slipped in once the run has halted.
    world.on("master-0", &WORKERS.map(|name| format!("put {name} '{}'\n", disk_pressure())).concat());
    world.apply(APPROVED).exits(4);
    world.apply(&format!("{APPROVED} --waivers w.json")).exits(1).says("a waiver is new");
    assert_eq!(world.ran(), ["master-0"]);
}

#[test]
fn a_review_that_failed_on_a_warning_does_not_pass_with_a_new_waiver() {
    let world = World::new();
    let flags = "--skip version/*";
    world.patch("worker-0", disk_pressure());
    world.waive("w.json", "health/*", "known");
    world.review(&format!("--fail-on warning {flags}")).exits(1);
    world.apply(&format!("{APPROVED} {flags} --waivers w.json")).exits(1).says("a warning has been waived");
    world.review(&format!("--fail-on warning {flags} --waivers w.json")).exits(0);
    world.apply(&format!("{APPROVED} {flags} --waivers w.json")).exits(0);
}

#[test]
fn a_review_that_failed_and_records_no_inputs_approves_nothing() {
    let world = with_own_files();
    world.review("--data data").exits(1);
    world.as_first_release("review.json");
    world.apply(APPROVED).exits(1).says("what has changed is unknown");
    world.diff("", "").exits(3).never_says("FIXED");
}

#[test]
fn a_reviewed_waiver_holds_under_another_name_of_the_context() {
    let world = World::new();
    world.plan(json!({"cluster": {"name": null, "context": null}}));
    let budget = object("policy/v1", "PodDisruptionBudget", "default/frozen");
    world.add(
        budget.with(json!({"spec": {"maxUnavailable": 0, "selector": {"matchLabels": {"app": "web"}}}})),
    );
    world.add(pod("default/debug", "worker-1", "shell:1"));
    let waiver = json!({"check": "drain/*", "subject": "*", "cluster": "prod-*", "owner": "a", "reason": "b", "until": "2099-01-01"});
    world.shell.write("w.json", json!({"waivers": [waiver]}).to_string());
    world.shell.write("reviewer", world.cluster.kubeconfig().replace("\"lab\"", "\"prod-eu\""));
    world.review("--kubeconfig reviewer --context prod-eu --waivers w.json").exits(0);
    world.apply("--context lab --waivers w.json").exits(1);
    world.apply(&format!("{APPROVED} --context lab")).exits(0);
}

#[test]
fn another_clusters_report_fixes_and_excuses_nothing() {
    let world = World::under_review();
    world.patch("agent-worker-0", crashing());
    world.review("").exits(1);
    world.patch("kube-system", json!({"metadata": {"uid": "another"}}));
    world.diff("", "").exits(3).says("this is a different cluster");
    world.cluster.state().objects.retain(|object| object["metadata"]["name"] != "agent-worker-0");
    world.diff("", "").exits(3).never_says("FIXED");
}

#[test]
fn a_crash_loop_that_a_pitfall_now_explains_is_not_fixed() {
    let world = with_own_files();
    world.patch("gate-5d9c-a", crashing());
    world.review("").exits(0);
    let difference = world.diff("--pitfalls ours", "--format json").exits(1).json();
    assert_eq!(difference["fixed"], json!([]));
    assert!(difference["unchanged"].to_string().contains("another finding now explains it"));
}

fn shard(world: &World, share: usize, flags: &str) {
    world.shell.write("other.json", world.shell.read("plan.json").replace("prod", "stage"));
    let run = world
        .shell
        .run(&format!("check plan.json other.json --shard {share}/2 --output {share}.json {flags}"));
    assert_ne!(run.code, 2, "{}", run.stderr);
}

#[test]
fn shards_of_other_inputs_are_not_merged() {
    let world = with_own_files();
    fix_own_findings(&world);
    shard(&world, 0, "");
    for flags in OWN_FILES.into_iter().chain([
        "--skip-artifact dl.k8s.io",
        "--as-of 2026-01-01",
        "--mirror a.invalid=127.0.0.1:1",
    ]) {
        shard(&world, 1, flags);
        world.shell.run("merge 0.json 1.json").exits(2).says(flags.split(' ').next().unwrap());
    }
    shard(&world, 1, "");
    world.shell.run("merge 0.json 1.json").exits(0);
}

#[test]
fn a_shard_that_an_earlier_job_left_is_not_merged_and_an_old_report_shows_its_date() {
    let world = World::new();
    let age = |file: &str| {
        let mut report: Value = serde_json::from_str(&world.shell.read(file)).unwrap();
        let old =
            json!({"observed_at": "2026-02-01T00:00:00Z", "inputs": {"read_at": "2026-02-01T00:00:00Z"}});
        report["clusters"][0] = report["clusters"][0].take().with(old);
        world.shell.write(file, report.to_string());
    };
    shard(&world, 0, "");
    shard(&world, 1, "");
    age("1.json");
    world.shell.run("merge 0.json 1.json").exits(2).says("not at 2026-02-01");
    ["0.json", "1.json"].iter().for_each(|file| world.as_first_release(file));
    world.shell.run("merge 0.json 1.json").exits(2).says("not at 2026-02-01");

    world.review("").exits(0);
    world.shell.write("old.json", world.shell.read("review.json"));
    age("old.json");
    for format in ["text", "markdown", "html", "junit"] {
        world
            .shell
            .run(&format!("merge review.json old.json --format {format}"))
            .exits(0)
            .says("as it was on 2026");
    }
}

#[test]
fn a_report_names_the_users_data_and_a_snapshot_says_what_it_was_taken_with() {
    let world = with_own_files();
    for format in ["text", "markdown", "html"] {
        world
            .review(&format!("--data data --format {format}"))
            .exits(1)
            .says("Data from data")
            .says("gate.yaml");
    }
    world.shell.run("snapshot plan.json --output facts.json --pitfalls ours --manifests k8s").exits(0);
    let replayed = world.shell.check("--snapshot facts.json").exits(1);
    replayed.says("Since the snapshot, the pitfall gate of --pitfalls is left out.");
    assert_eq!(replayed.cluster()["inputs"]["given"]["manifests"][0]["name"], "k8s");
    world.shell.check("--snapshot facts.json --pitfalls ours").exits(1).never_says("Since the snapshot");
}

fn edit_report(world: &World, file: &str, edit: impl FnOnce(&mut Value)) {
    let mut report: Value = serde_json::from_str(&world.shell.read(file)).unwrap();
    edit(&mut report);
    world.shell.write(file, report.to_string());
}

fn backdate(world: &World, file: &str, minutes: i64) {
    let time = (Timestamp::now() - SignedDuration::from_mins(minutes)).to_string();
    edit_report(world, file, |report| {
        let cluster = &mut report["clusters"][0];
        *cluster = cluster.take().with(json!({"observed_at": time, "inputs": {"read_at": time}}));
    });
}

#[test]
fn a_blocker_whose_check_has_a_new_waived_gap_is_not_cleared() {
    let world = World::new();
    let budget = object("policy/v1", "PodDisruptionBudget", "default/frozen");
    world.add(
        budget.with(json!({"spec": {"maxUnavailable": 0, "selector": {"matchLabels": {"app": "web"}}}})),
    );
    let waiver = json!({"check": "*", "owner": "a", "reason": "b", "until": "2099-01-01"});
    world.shell.write("w.json", json!({"waivers": [waiver]}).to_string());
    world.review("--waivers w.json").exits(1);
    world.cluster.state().objects.pop();
    world.diff("--waivers w.json", "").exits(0).says("FIXED");

    world.cluster.fail("poddisruptionbudgets", Fault::status(403));
    world.diff("--waivers w.json", "").exits(3).never_says("FIXED");
}

#[test]
fn a_blocker_whose_check_has_a_new_routine_gap_is_not_cleared() {
    for system in ["Ubuntu 22.04.4 LTS", "CentOS Linux 7 (Core)"] {
        let world = World::with("v1.34.3", Vec::new());
        world.plan(json!({"cluster": {"platform": "kubeadm"}, "kubernetes": {"to": "1.35.1"}}));
        world.patch(
            "worker-0",
            json!({"status": {"nodeInfo": {"osImage": system, "kernelVersion": "5.4.0"}}}),
        );
        let flags = "--only api/cgroup-v1";
        world.cluster.fail_times(
            1,
            "worker-0/proxy/metrics",
            Fault::Reply(Reply::new(200, "kubelet_cgroup_version 1\n")),
        );
        world.review(flags).exits(1);
        world.cluster.fail("/proxy/", Fault::status(403));
        world.diff(flags, "").exits(3).never_says("FIXED");
        world.apply(&format!("{APPROVED} {flags}")).exits(1).says("a blocker can no longer be checked");
        assert!(!world.has_written());
    }
}

#[test]
fn an_unfinished_run_goes_on_only_under_a_review_that_said_go_with_its_flags() {
    let halted = |flags: &str| {
        let world = with_own_files();
        world.waive("w.json", "health/*", "just in case");
        world.review("").exits(0);
        world.on("master-1", "exit 1");
        world.apply(flags).exits(4);
        world.on("master-1", "");
        world
    };
    for (flags, difference) in
        [("--skip health/*", "--skip health/* is new"), ("--waivers w.json", "a waiver is new")]
    {
        let world = halted(flags);
        let refused = world.apply(&format!("{APPROVED} --format json --output refused.xml")).exits(1);
        assert_eq!(refused.says(difference).json()["verdict"], "no-go");
        assert!(world.shell.read("refused.xml").contains("<failure"));
        assert_eq!(world.ran(), ["master-0", "master-1"]);
    }
    let world = halted("");
    world.shell.run("check plan.json --manifests k8s --output no-go.json").exits(1);
    world
        .apply("--approved no-go.json --manifests k8s")
        .exits(1)
        .says("the review said NO-GO")
        .never_says("partial: .");
    world.apply(APPROVED).exits(0);
}

#[test]
fn older_facts_fix_nothing_unless_they_were_read_side_by_side() {
    let world = World::under_review();
    world.shell.run("check plan.json --output earlier.json").exits(0);
    world.patch("agent-worker-0", crashing());
    world.review("").exits(1);
    backdate(&world, "earlier.json", 20);
    world.shell.run("diff review.json earlier.json").exits(0);
    backdate(&world, "earlier.json", 90);
    world
        .shell
        .run("diff review.json earlier.json")
        .exits(3)
        .says("the facts were read at")
        .never_says("FIXED");
}

#[test]
fn last_nights_shard_is_not_merged_and_a_late_one_shows_its_time() {
    let world = World::new();
    shard(&world, 0, "");
    shard(&world, 1, "");
    world.shell.run("merge 0.json 1.json").exits(0).never_says("not read together");
    backdate(&world, "1.json", 120);
    world.shell.run("merge 0.json 1.json").exits(0).says("not read together: 1.json is from");
    backdate(&world, "1.json", 7 * 60);
    world.shell.run("merge 0.json 1.json").exits(2).says("the facts were read at");
}

#[test]
fn without_a_uid_another_name_is_another_cluster() {
    let world = World::new();
    let check = |file: &str, name: &str, to: &str| {
        let plan = json!({"holdshort": 1, "cluster": {"name": name, "platform": "kubeadm"}, "kubernetes": {"from": "1.33.4", "to": to}});
        world.shell.pipe(plan.to_string(), &format!("check - --offline --output {file}"))
    };
    check("old.json", "prod", "1.35.1").exits(1);
    check("new.json", "staging", "1.34.3").exits(0);
    world.shell.run("diff old.json new.json").exits(3).says("it is staging, not prod").never_says("FIXED");
    check("new.json", "prod", "1.34.3").exits(0);
    world.shell.run("diff old.json new.json").exits(0).says("FIXED");
}

#[test]
fn manifests_pair_by_their_objects() {
    let world = World::new();
    let fixed = OLD_MANIFEST.replace("v1beta1", "v1");
    let services = |prefix: &str, number: usize| {
        let service = |index| format!("---\n{}\n", object("v1", "Service", &format!("a/{prefix}{index}")));
        String::from_iter((0..number).map(service))
    };
    for (file, text) in [
        ("main.yaml", OLD_MANIFEST.to_owned()),
        ("pr.yaml", fixed.clone()),
        ("prod/k8s/job.yaml", OLD_MANIFEST.to_owned()),
        ("prod/k8s/web/all.yaml", services("web", 600)),
        ("staging/k8s/all.yaml", services("other", 600)),
        ("pr/k8s/web/all.yaml", services("web", 600)),
        ("branch/job.yaml", fixed),
        ("branch/web/all.yaml", services("web", 600)),
    ] {
        world.shell.write(file, text);
    }
    for (old, new, code) in [
        ("main.yaml", "pr.yaml", 0),
        ("prod/k8s", "branch", 0),
        ("prod/k8s", "staging/k8s", 3),
        ("prod/k8s", "prod/k8s/web", 3),
        ("prod/k8s", "./prod/k8s/web", 3),
        ("prod/k8s", "pr/k8s/web", 3),
    ] {
        world.review(&format!("--manifests {old}")).exits(1);
        world.diff(&format!("--manifests {new}"), "").exits(code);
    }
    world.apply(&format!("{APPROVED} --manifests branch")).exits(1).says("have changed");
    for part in ["branch/job.yaml", "branch/web"] {
        world.review(&format!("--manifests {part}")).exits(0);
        world.apply(&format!("{APPROVED} --manifests branch --dry-run")).exits(0);
    }
    let record = world.review("--manifests branch --format json").cluster()["inputs"].to_string();
    assert!(record.len() < 6000, "{record}");
}

#[test]
fn a_selection_that_leaves_out_less_is_as_reviewed() {
    let world = World::new();
    for (reviewed, wider, narrower) in [
        ("--skip health/*", "--skip health/etcd", "--skip h*"),
        ("--only health/etcd", "--only health/*", "--only health/kube-proxy"),
    ] {
        world.review(reviewed).exits(0);
        world.apply(&format!("{APPROVED} {wider} --dry-run")).exits(0);
        world.apply(&format!("{APPROVED} {narrower} --dry-run")).exits(1);
    }
}

#[test]
fn a_fleets_clusters_pair_by_uid_under_any_name() {
    let world = World::under_review();
    world.patch("agent-worker-0", crashing());
    world.review("").exits(1);
    let write_fleet = |file: &str, names: [&str; 2]| {
        world.shell.write(file, world.shell.read("review.json"));
        edit_report(&world, file, |report| {
            let first = report["clusters"][0].take().with(json!({"name": names[0]}));
            let second = json!({"name": names[1], "findings": [], "detected": {"id": {"uid": "two"}}, "inputs": {"cluster": "two"}});
            report["clusters"] = json!([first, first.clone().with(second)]);
        });
    };
    write_fleet("old.json", ["a", "b"]);
    write_fleet("new.json", ["b", "admin@b"]);
    world.shell.run("diff old.json new.json").exits(0).never_says("FIXED");
}

#[test]
fn one_overlay_does_not_stand_in_for_another() {
    let world = World::new();
    let fixed = OLD_MANIFEST.replace("v1beta1", "v1");
    let grown = format!("{fixed}\n---\n{}", object("v1", "Service", "a/new"));
    world.shell.write("prod/job.yaml", OLD_MANIFEST);
    world.shell.write("staging/job.yaml", &fixed);
    world.review("--manifests prod --manifests staging").exits(1);
    for staging in [&fixed, &grown] {
        for root in ["", "pr/"] {
            world.shell.write(&format!("{root}prod/job.yaml"), &fixed);
            world.shell.write(&format!("{root}staging/job.yaml"), staging);
            let only_staging = format!("--manifests {root}staging");
            world.diff(&only_staging, "").exits(3).says("--manifests prod is left out").never_says("FIXED");
            if root.is_empty() || *staging == fixed {
                world.diff(&format!("--manifests {root}prod {only_staging}"), "").exits(0).says("FIXED");
            }
        }
    }
}

#[test]
fn a_review_that_warns_only_of_the_halted_run_continues_it() {
    let world = World::new();
    let flags = "--fail-on warning --as-of 2026-10-01";
    world.review(flags).exits(0);
    world.on("master-1", "exit 1");
    world.apply(&format!("{APPROVED} {flags}")).exits(4);
    world.on("master-1", "");
    world.review(flags).exits(1).says("a run is in progress");
    world.apply(&format!("{APPROVED} {flags}")).exits(0);
}

#[test]
fn the_next_run_of_a_cronjob_is_no_new_gap() {
    let job = |name: &str| {
        pod(&format!("batch/{name}-x"), "worker-0", "report:1").with(json!({
            "metadata": {"ownerReferences": [{"kind": "Job", "name": name, "controller": true}]},
            "spec": {"schedulerName": "batch"},
        }))
    };
    let budget = |name: &str, allowed: u32| {
        object("policy/v1", "PodDisruptionBudget", name)
            .with(json!({"spec": {"maxUnavailable": allowed, "selector": {}}}))
    };
    let world = World::with(
        super::FROM,
        vec![budget("batch/jobs", 1), budget("default/frozen", 0), job("report-29000000")],
    );
    world.review("").exits(1).says("a custom scheduler");
    world.cluster.state().objects.pop();
    world.add(job("report-29000005"));
    world.patch("frozen", json!({"spec": {"maxUnavailable": 1}}));
    world.diff("", "").exits(0);
    world.apply(&format!("{APPROVED} --dry-run")).exits(0);
}
