//! No file is passed over in silence, and no input costs without limit.

use std::os::unix::fs::symlink;
use std::process::Stdio;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use holdshort_mock_servers::FakeApiServer;
use holdshort_mock_servers::objects::{Patch, namespace, node, object};
use serde_json::json;

use crate::common::{BINARY, Run, Shell, TODAY};

const PLAN: &str = "holdshort: 1\nkubernetes: {from: 1.33.4, to: 1.34.3}\n";
const TERRAFORM: &str = include_str!("../../testdata/files/terraform.json");
const MANIFESTS: &str = "--offline --to 1.25 --only api/removed-in-file --manifests app";
const CURRENT: &str = "apiVersion: batch/v1\nkind: CronJob\nmetadata: {name: new}\n";
const REMOVED: &str = "apiVersion: batch/v1beta1\nkind: CronJob\nmetadata: {name: old}\n";

fn with(files: &[(&str, &str)]) -> Shell {
    let shell = Shell::new();
    files.iter().for_each(|(name, content)| shell.write(name, content));
    shell
}

/// A list in which each level repeats the one before it ten times.
fn nested_aliases(levels: usize) -> String {
    let level = |n: usize| format!("- &a{n} [{}]\n", vec![format!("*a{}", n - 1); 10].join(","));
    let levels: String = (1..=levels).map(level).collect();
    format!("kind: List\nitems:\n- &a0 [{{apiVersion: policy/v1beta1, kind: PodDisruptionBudget}}]\n{levels}")
}

#[test]
fn what_a_failed_command_left_beside_a_plan_withholds_go() {
    let state = r#"{"format_version": "1.0", "terraform_version": "1.9.0", "values": {}}"#;
    let pool =
        "apiVersion: kops.k8s.io/v1alpha2\nkind: InstanceGroup\nmetadata: {name: nodes}\nspec: {role: Node}";
    for (name, content, why) in [
        ("b.json", "", "it is empty"),
        ("b.yaml", " \n", "it is empty"),
        ("b.json", TERRAFORM.split_at(12).0, "cut short"),
        ("b.json", "Error: Failed to read the given file as a state or plan file\n", "error message"),
        (
            "b.yaml",
            "\u{1b}[31m╷\u{1b}[0m\n\u{1b}[31m│\u{1b}[0m \u{1b}[1mError: \u{1b}[0mno plan\n",
            "error message",
        ),
        ("b.yaml", "bash: line 1: kops: command not found\n", "error message"),
        ("b.yaml", "The connection to the server was refused\n", "plain text"),
        ("b.yaml", "apiVersion: eksc", "ends after its header"),
        ("b.yaml", "holdshort: 1\n", "ends after its header"),
        ("b.json", "No changes. Your infrastructure matches the configuration.\n", "not JSON"),
        ("b.json", "PK\x03\x04", "binary Terraform plan"),
        ("b.json", state, "Terraform state"),
        ("b.yaml", pool, "part of a kops cluster"),
    ] {
        let file = format!("plans/{name}");
        let run = with(&[("plans/a.yaml", PLAN), (&file, content)]).check("plans --offline").exits(3);
        assert_eq!(run.says(&file).says(why).outcome("plan/unread-file"), "unknown unsettled");
    }
}

#[test]
fn an_unread_file_stops_apply_and_stays_a_gap_in_a_snapshot() {
    let (_cluster, shell) = crate::small_run::start(json!([]));
    shell.write("plans/a.json", shell.read("plan.json"));
    shell.run("apply plans --dry-run").exits(0);
    shell.write("plans/b.json", "");
    shell.run("apply plans --yes").exits(3).says("plans/b.json");
    shell.run("snapshot plans --output facts.json").exits(3).says("plans/b.json");
    shell.check("--snapshot facts.json").exits(3).says("plans/b.json");
}

/// A folder of plans and one of manifests, with what else a repository holds.
fn repository() -> Shell {
    let shell = with(&[("plans/a.yaml", PLAN), ("app/job.yaml", CURRENT)]);
    for (name, content) in [
        ("README.md", REMOVED),
        (".git/old.yaml", REMOVED),
        ("job.yaml.orig", REMOVED),
        ("._job.yaml", "\0\x05\x16\x07"),
        (".vscode/settings.json", "// tabs\n{\"a\": {{1}}"),
        (".github/workflows/ci.yml", "on: push\nname: ${{ github.ref }}\n"),
        ("values.yaml", ""),
        ("off.yaml", "# nothing here yet\n"),
        ("package.json", r#"{"name": "tools"}"#),
        ("_helpers.tpl", "{{- define \"app.apiVersion\" -}}\n"),
        ("LICENSE", "Error: none\n"),
    ] {
        ["plans", "app"].iter().for_each(|folder| shell.write(&format!("{folder}/{name}"), content));
    }
    shell
}

#[test]
fn unrelated_files_and_the_commands_own_output_leave_go() {
    let shell = repository();
    shell.check("plans --manifests app --offline").exits(0);
    let mut redirected = shell.command("sh");
    redirected
        .args(["-c", &format!("{BINARY} check plans --offline {TODAY} --format json > plans/out.json")]);
    Run::of(redirected, b"").exits(0);
}

#[test]
fn every_format_says_which_files_were_read_and_which_were_passed_over() {
    let shell = repository();
    let arguments = "plans --manifests app --offline";
    let run = shell.check(&format!("{arguments} --output report.json")).exits(0);
    let files = run.json()["files"].take();
    for expected in [
        json!({"path": "plans/a.yaml", "given_as": "plan", "status": "read"}),
        json!({"path": "app/job.yaml", "given_as": "manifests", "status": "read"}),
        json!({"path": "app/.git/", "given_as": "manifests", "status": "passed-over", "reason": "it is a tool's own folder"}),
        json!({"path": "plans/package.json", "given_as": "plan", "status": "passed-over", "reason": "it holds no cluster or upgrade"}),
    ] {
        assert!(files.as_array().unwrap().contains(&expected), "{expected} is not in {files}");
    }
    assert_eq!(files.as_array().unwrap().len(), 24);
    assert_eq!(shell.run("merge report.json --format json").json()["files"], files);
    for format in ["text", "markdown", "html"] {
        let run = shell.run(&format!("check {arguments} {TODAY} --format {format}")).exits(0);
        run.says("Read: app/job.yaml, plans/a.yaml")
            .says("plans/package.json")
            .says("it holds no cluster or upgrade");
    }
    shell.run("inspect plans").exits(0).says("Ignored: plans/off.yaml");
}

#[test]
fn a_removed_api_in_a_dot_folder_or_a_template_is_found_or_named() {
    let templated = format!("{{% if job %}}\n{REMOVED}{{% endif %}}\n");
    for (name, content, code) in [
        (".k8s/job.yaml", REMOVED, 1),
        (".job.yaml", REMOVED, 1),
        ("job.yaml.tpl", &REMOVED.replace("old", "'${name}'"), 1),
        ("cronjob", REMOVED, 1),
        ("typed.yaml", &REMOVED.replace("CronJob", "CRONJOB"), 1),
        ("job.yaml.j2", &templated, 3),
        (".helm/templates/job.yaml", &templated, 3),
        ("job.jsonnet", "{job: {apiVersion: 'batch/v1beta1', kind: 'CronJob'}}", 3),
        ("typed.yaml", &REMOVED.replace("CronJob", "cronjob"), 3),
        ("typed.yaml", &REMOVED.replace("CronJob", "CronJob."), 3),
        ("typed.yaml", &REMOVED.replace("batch", "Batch"), 3),
        ("rendered.yaml", "", 3),
        ("rendered.yaml", "Error: chart not found\n", 3),
    ] {
        let file = format!("app/{name}");
        with(&[("app/job.yaml", CURRENT), (&file, content)]).check(MANIFESTS).exits(code).says(&file);
    }
    with(&[("app/.k8s/job.yaml", CURRENT), ("app/job.yaml.tpl", CURRENT)]).check(MANIFESTS).exits(0);
}

#[test]
fn a_format_that_is_not_read_gets_advice_that_works() {
    for (content, what) in [
        (
            "resource aks 'Microsoft.ContainerService/managedClusters@2024-05-01' = {\n  name: '${prefix}'\n}\n",
            "Bicep",
        ),
        (
            r#"{"$schema": "https://schema.invalid/deploymentTemplate.json#", "resources": []}"#,
            "ARM template",
        ),
        ("apiVersion: k0sctl.k0sproject.io/v1beta1\nkind: Cluster\nspec: {hosts: []}\n", "k0sctl"),
        (
            "version: v1alpha1\nmachine:\n  token: s3cret\ncluster:\n  id: a\n---\napiVersion: v1alpha1\nkind: HostnameConfig\n",
            "Talos",
        ),
    ] {
        let run = Shell::new().pipe(content, "check -").exits(2);
        run.says(what).never_says("--manifests").never_says("render");
        let advised = run.stderr.rsplit('`').nth(1).unwrap().replace("VERSION", "1.34.3");
        Shell::new().check(&advised.replace("holdshort check", "--offline")).exits(0);
    }
}

#[test]
fn aliases_are_expanded_only_within_a_limit() {
    let chain: String = (1..300_000).map(|n| format!("- &a{n} [*a{}]\n", n - 1)).collect();
    let many_documents = format!("{}---\n", nested_aliases(3)).repeat(1000);
    let long_text = format!("a: &a {}\nitems: [{}]", "x".repeat(100_000), "*a,".repeat(10_000));
    for text in [nested_aliases(9), format!("ignored:\n- &a0 []\n{chain}"), many_documents, long_text] {
        let shell = with(&[("app/a.yaml", &text)]);
        let run = shell.check(&MANIFESTS.replace("1.25", "1.20")).exits(3);
        run.says("app/a.yaml:").says("once aliases are expanded");
        shell.run("inspect app/a.yaml").exits(2).says("once aliases are expanded");
    }
    let run = with(&[("app/a.yaml", &nested_aliases(2))]).check(MANIFESTS).exits(1);
    assert_eq!(run.cluster()["findings"][0]["evidence"], json!(["it is written at app/a.yaml:3"]));
}

#[test]
fn a_helm_release_of_nested_aliases_is_a_gap() {
    let check = |manifest: &str| {
        let chart = json!({"metadata": {"name": "app", "version": "1.0.0"}});
        let release = json!({"name": "app", "version": 1, "chart": chart, "manifest": manifest});
        let secret = object("v1", "Secret", "default/sh.helm.release.v1.app.v1").with(json!({
            "metadata": {"labels": {"owner": "helm", "status": "deployed"}},
            "data": {"release": STANDARD.encode(STANDARD.encode(release.to_string()))},
        }));
        let server =
            FakeApiServer::start("v1.24.3", vec![namespace("kube-system"), node("a", "v1.24.3"), secret]);
        Shell::logged_in(&server.kubeconfig()).check("--to 1.25 --only api/removed-in-helm-release")
    };
    assert_eq!(
        check(&nested_aliases(9)).exits(3).outcome("api/removed-in-helm-release"),
        "unknown unparsable"
    );
    check(CURRENT).exits(0);
}

#[test]
fn each_linked_folder_is_read_once() {
    let shell = with(&[("levels/40/job.yaml", REMOVED), ("app/job.yaml", CURRENT)]);
    for level in 0..40 {
        std::fs::create_dir_all(shell.path(&format!("levels/{level}"))).unwrap();
        for name in ["a", "b"] {
            symlink(format!("../{}", level + 1), shell.path(&format!("levels/{level}/{name}"))).unwrap();
        }
    }
    symlink(".", shell.path("app/loop")).unwrap();
    shell.check(MANIFESTS).exits(0);
    symlink("../levels/20", shell.path("app/more")).unwrap();
    for arguments in [MANIFESTS, &MANIFESTS.replace("app", "levels")] {
        let run = shell.check(arguments).exits(1);
        assert_eq!(run.cluster()["findings"][0]["evidence"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn the_timeout_ends_the_reading_of_a_pipe_that_never_closes() {
    let shell = with(&[("plan.yaml", PLAN)]);
    for arguments in
        ["check - --offline", "check plan.yaml --offline --manifests -", "snapshot - --output facts.json"]
    {
        let mut command = shell.command(BINARY);
        command
            .args(arguments.split(' '))
            .args(["--timeout", "1s"])
            .stdin(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let _open = child.stdin.take();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains("not read within --timeout"));
    }
    shell.check("plan.yaml --offline --timeout 1m").exits(0);
}

#[test]
fn each_of_thousands_of_waivers_covers_its_own_finding() {
    let waiver =
        |n| format!("- {{check: api/*, subject: '*/job-{n}', owner: me, reason: r{n}, until: 2999-01-01}}\n");
    let jobs = Vec::from_iter((0..2000).map(|n| REMOVED.replace("old", &format!("job-{n}"))));
    let waivers = format!("waivers:\n{}", String::from_iter((1..=2000).map(waiver)));
    let shell = with(&[("app/all.yaml", &jobs.join("---\n")), ("waivers.yaml", &waivers)]);
    let report = shell.check(&format!("{MANIFESTS} --waivers waivers.yaml")).exits(1).json();
    for finding in report["clusters"][0]["findings"].as_array().unwrap() {
        let reason = finding["subject"].as_str().unwrap().replace("CronJob/job-", "r");
        assert_eq!(finding["waiver"]["reason"].as_str(), Some(&*reason).filter(|reason| *reason != "r0"));
    }
    assert_eq!([&report["waivers"][0]["state"], &report["waivers"][1999]["state"]], ["applied", "unused"]);
}

#[test]
fn the_timeout_ends_the_judging() {
    // Each of these globs backtracks over each name, which comes to billions of steps.
    let glob = format!("*{}b", "a?".repeat(100));
    let waiver =
        |n| format!("- {{check: '*', subject: '{glob}', owner: me, reason: r{n}, until: 2999-01-01}}\n");
    let jobs = Vec::from_iter((0..300).map(|n| REMOVED.replace("old", &format!("{n}{}", "a".repeat(380)))));
    let waivers = format!("waivers:\n{}", String::from_iter((0..300).map(waiver)));
    let shell = with(&[("app/all.yaml", &jobs.join("---\n")), ("waivers.yaml", &waivers)]);
    let run = shell.check(&format!("{MANIFESTS} --waivers waivers.yaml --timeout 3s")).exits(3);
    assert_eq!(run.outcome("api/removed-in-file"), "unknown timed-out");
}
