//! The Action's installer against a stand-in for GitHub, and SARIF as code scanning requires it.

use std::collections::BTreeSet;
use std::fs;

use holdshort_mock_servers::objects::node;
use holdshort_mock_servers::{FakeApiServer, Fault, FileServer, Ranges};
use serde_json::{Value, json};

use crate::common::{Run, Shell};
use crate::create_with;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const TAG: &str = concat!("v", env!("CARGO_PKG_VERSION"));
const ARCHIVE: &str = "holdshort-x86_64-unknown-linux-gnu.tar.gz";
const RELEASED: &str = "1111111111111111111111111111111111111111";
const LATER: &str = "2222222222222222222222222222222222222222";

/// It has one release, whose `holdshort` holds the word `released`.
fn github() -> FileServer {
    let (server, shell) = (FileServer::start(Ranges::Ignored), Shell::new());
    shell.write("holdshort", "released\n");
    let mut pack = shell.command("sh");
    pack.args(["-c", r#"tar -czf "$0" holdshort && sha256sum "$0" > "$0.sha256""#, ARCHIVE]);
    Run::of(pack, b"").exits(0);
    for file in [ARCHIVE.to_owned(), format!("{ARCHIVE}.sha256")] {
        server
            .put(&format!("/team/tool/releases/download/{TAG}/{file}"), fs::read(shell.path(&file)).unwrap());
    }
    let tag = format!("tags/{TAG}");
    for (name, commit) in
        [(&*tag, RELEASED), (RELEASED, RELEASED), ("v0", RELEASED), (LATER, LATER), ("very/new", LATER)]
    {
        server.put(&format!("/api/repos/team/tool/commits/{name}"), commit);
    }
    server
}

/// Runs the installer from that folder of a runner, inside an outer action that has a ref of its own.
fn install(github: &FileServer, folder: &str) -> (Run, String) {
    let shell = Shell::new();
    shell.write(&format!("{folder}/Cargo.toml"), fs::read(format!("{ROOT}/Cargo.toml")).unwrap());
    shell.script("cargo", "echo built > temp/holdshort/bin/holdshort");
    shell.script("gh", "exit 127");
    let [action, temp] = [folder, "temp"].map(|name| shell.path(name).display().to_string());
    let shell = shell
        .env("NO_PROXY", "127.0.0.1")
        .env("GITHUB_ACTION_PATH", action)
        .env("GITHUB_ACTION_REF", "v9")
        .env("GITHUB_SERVER_URL", github.url(""))
        .env("GITHUB_API_URL", github.url("/api"))
        .env("GITHUB_PATH", format!("{temp}/path"))
        .env("GH_TOKEN", "job-s3cret")
        .env("RUNNER_TEMP", temp)
        .env("RUNNER_OS", "Linux")
        .env("RUNNER_ARCH", "X64");
    let run = Run::of(shell.command(&format!("{ROOT}/deploy/ci/install")), b"");
    let on_path = fs::read_to_string(shell.path("temp/path"));
    let installed = on_path.map(|folder| shell.read(&format!("{}/holdshort", folder.trim())));
    (run, installed.unwrap_or_default().trim().to_owned())
}

#[test]
fn the_action_installs_the_release_that_its_ref_is_and_builds_any_other() {
    let github = github();
    for (folder, expected) in [
        (format!("_actions/team/tool/{TAG}"), "released"),
        (format!("_actions/team/tool/{RELEASED}"), "released"),
        ("_actions/team/tool/v0".to_owned(), "released"),
        (format!("_actions/team/tool/{LATER}"), "built"),
        ("_actions/team/tool/very/new".to_owned(), "built"),
        (format!("_actions/fork/tool/{TAG}"), "built"),
        ("checkout".to_owned(), "built"),
    ] {
        let (run, installed) = install(&github, &folder);
        assert_eq!((run.code, installed.as_str()), (0, expected), "{folder}: {run:?}");
    }

    github.put(&format!("/team/tool/releases/download/{TAG}/{ARCHIVE}"), "something else");
    let (run, installed) = install(&github, &format!("_actions/team/tool/{TAG}"));
    run.exits(1).says("did NOT match");
    assert_eq!(installed, "");
}

/// The results, once they are seen to meet GitHub's requirements.
#[track_caller]
fn uploadable(run: &Run) -> Vec<Value> {
    let sarif = &run.json()["runs"][0];
    assert_eq!(sarif["invocations"][0]["executionSuccessful"], true);
    let rules = sarif["tool"]["driver"]["rules"].as_array().unwrap();
    let results = sarif["results"].as_array().unwrap();
    let mut fingerprints = BTreeSet::new();
    for result in results {
        let uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].as_str().unwrap();
        assert!(!uri.contains(':') && rules.iter().any(|rule| rule["id"] == result["ruleId"]), "{result}");
        assert!(
            fingerprints.insert(result["partialFingerprints"]["primaryLocationLineHash"].as_str().unwrap())
        );
    }
    assert!(results.len() <= 25_000);
    results.clone()
}

fn errors(run: &Run) -> Vec<String> {
    let errors = uploadable(run).into_iter().filter(|result| result["level"] == "error");
    errors.map(|result| result["ruleId"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn sarif_of_a_live_cluster_can_be_uploaded_whatever_the_verdict() {
    let cluster = FakeApiServer::start("v1.33.4", vec![node("worker", "v1.33.4")]);
    let shell =
        Shell::logged_in(&cluster.kubeconfig().replace("\"lab\"", "\"arn:aws:eks:eu-west-1:1:cluster/a\""));
    let check = |to: &str| shell.run(&format!("check --to {to} --as-of 2026-10-01 --format sarif"));
    assert_eq!(errors(&check("1.34.3").exits(0)), [""; 0]);
    assert!(errors(&check("1.35.0").exits(1)).contains(&"version/skipped-minor".to_owned()));
    cluster.fail("/pods", Fault::status(403));
    assert_eq!(errors(&check("1.34.3").exits(3)), ["incomplete"]);
}

#[test]
fn a_waived_blocker_is_no_error_in_sarif() {
    let shell = Shell::new();
    shell.write("plan.json", create_with(json!([{"name": "etcd", "version": "2.5.2"}])));
    let waiver = json!({"check": "version/never-released", "subject": "*", "owner": "me", "reason": "a fork", "until": "2026-10-01"});
    shell.write("waivers.json", json!({"waivers": [waiver]}).to_string());
    let check = "check plan.json --offline --as-of 2026-10-01 --format sarif";
    assert_eq!(errors(&shell.run(check).exits(1)), ["version/never-released"]);
    let waived = shell.run(&format!("{check} --waivers waivers.json")).exits(0);
    assert_eq!(errors(waived.says("This blocker is waived").says("justification")), [""; 0]);
}

#[test]
fn sarif_keeps_the_most_severe_results_that_github_will_take() {
    let shell = Shell::new();
    let mut report = shell.run("demo --format json").json();
    let copy = |number: usize| {
        let severity = if number == 25_000 { "blocker" } else { "warning" };
        json!({
            "fingerprint": number.to_string(), "check": "drain/stall", "severity": severity, "subject": "Pod/a/b",
            "message": "m", "evidence": [], "fix": "f", "references": [],
        })
    };
    report["clusters"][0]["findings"] = (0..=25_000).map(copy).collect();
    shell.write("large.json", report.to_string());
    let run = shell.run("merge large.json --format sarif").exits(1);
    assert_eq!(errors(run.says("leaves out the least severe 1 result.")), ["drain/stall"]);
}
