//! The example's binary, against a fake cluster and a script in place of `acmectl`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use holdshort_mock_servers::FakeApiServer;
use holdshort_mock_servers::objects::{Patch, namespace, node};
use serde_json::{Value, json};
use tempfile::TempDir;

const ACMECTL: &str = r#"#!/bin/sh
case $1 in
  status) if grep -qs "$4" upgraded; then echo done; else echo none; fi ;;
  upgrade)
    echo "$6" >> upgraded
    if [ "$6" = control-plane ]; then echo "v$7" > inbox/version
    else for node in web-0 web-1; do echo '{"status": {"nodeInfo": {"kubeletVersion": "v'"$7"'"}}}' > inbox/$node; done; fi ;;
esac
"#;

/// A cluster with one pool of two nodes.
struct Acme {
    _cluster: FakeApiServer,
    home: TempDir,
}

impl Acme {
    fn new() -> Self {
        let labels = json!({"metadata": {"labels": {"acme.example/pool": "web"}}});
        let [first, second] = ["web-0", "web-1"].map(|name| node(name, "v1.33.4").with(labels.clone()));
        let cluster = FakeApiServer::start("v1.33.4", vec![namespace("kube-system"), first, second]);
        let home = tempfile::tempdir().unwrap();
        fs::write(home.path().join("config"), cluster.kubeconfig()).unwrap();
        fs::write(home.path().join("acmectl"), ACMECTL).unwrap();
        fs::set_permissions(home.path().join("acmectl"), fs::Permissions::from_mode(0o755)).unwrap();
        fs::create_dir(home.path().join("inbox")).unwrap();
        cluster.state().inbox = Some(home.path().join("inbox"));
        Self { _cluster: cluster, home }
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.home.path().join(name), text).unwrap();
    }

    fn write_plan(&self, section: &str) {
        let cluster = format!("cluster:\n  name: shop\n  context: lab\n  {section}");
        self.write("plan.yaml", &format!("holdshort: 1\n{cluster}\nkubernetes: {{to: 1.34.3}}"));
    }

    /// Asserts the exit code, and that the output has `says`. Returns standard output.
    fn run(&self, arguments: &str, code: i32, says: &str) -> String {
        let home = self.home.path();
        let mut command = Command::new(env!("CARGO_BIN_EXE_acme-platform"));
        command.env_clear().env("HOME", home).env("KUBECONFIG", "config");
        command.env("PATH", format!("{}:/usr/bin:/bin", home.display()));
        let output = command.current_dir(home).args(arguments.split(' ')).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let said = format!("{stdout}{stderr}");
        assert!(output.status.code() == Some(code) && said.contains(says), "{arguments}: {said}");
        stdout
    }
}

#[test]
fn the_platform_is_detected_and_its_rollout_is_used() {
    let acme = Acme::new();
    acme.run("check --to 1.34.3", 3, "give `cluster.acme.tier`");
    acme.write_plan("acme: {tier: standard}");
    let report: Value = serde_json::from_str(&acme.run("check plan.yaml --format json", 0, "")).unwrap();
    assert_eq!(report["clusters"][0]["detected"]["platform"], "acme");
    acme.run("check plan.yaml", 0, "2 replaced");
    acme.run("check plan.yaml --platform generic", 0, "2 upgraded in place");
    acme.run("check plan.yaml --platform acne", 2, "did you mean `acme`");
}

#[test]
fn the_plan_key_is_read_like_the_built_in_ones() {
    let acme = Acme::new();
    acme.write_plan("acme: {tier: free}");
    acme.run("inspect plan.yaml", 0, "cluster.acme.tier");
    acme.run("snapshot plan.yaml --output facts.json", 0, "Saved");
    acme.run("check --snapshot facts.json", 1, "[acme/too-many-nodes]");
    acme.run("schema plan", 0, "the name of a paid tier");
    acme.write_plan("acme: {teir: free}");
    acme.run("check plan.yaml", 2, "plan.yaml:5:10: unknown key `teir`; did you mean `tier`?");
    acme.write_plan("acme: {tier: $TIER}");
    acme.run("check plan.yaml", 3, "the tier is not known");
}

#[test]
fn a_terraform_plan_is_checked_and_applied() {
    let acme = Acme::new();
    let write_terraform = |tier: &str| {
        let side = |version| json!({"name": "shop", "version": version, "tier": tier});
        let change = json!({"actions": ["update"], "before": side("1.33.4"), "after": side("1.34.3")});
        let resource = json!({"address": "acme_cluster.shop", "type": "acme_cluster", "change": change});
        acme.write(
            "tfplan.json",
            &json!({"format_version": "1.2", "resource_changes": [resource]}).to_string(),
        );
    };
    write_terraform("free");
    acme.run("apply tfplan.json --context lab --yes", 1, "the upgrade needs 4 nodes at once");
    assert!(!acme.home.path().join("upgraded").exists());
    write_terraform("standard");
    acme.run("check tfplan.json --context lab", 0, "upgrade shop from 1.33.4 to 1.34.3 (acme");
    acme.run("apply tfplan.json --context lab --yes --settle 0", 0, "FINISHED");
    let upgraded = fs::read_to_string(acme.home.path().join("upgraded")).unwrap();
    assert_eq!(upgraded, "control-plane\npool:web\n");
}

#[test]
fn a_build_without_a_cloud_says_unknown_about_it() {
    let acme = Acme::new();
    for (platform, section) in [("eks", "aws: {}"), ("aks", "azure: {subscription: s, resource_group: g}")] {
        let cluster = format!("{{name: shop, platform: {platform}, region: eu-west-1, {section}}}");
        let pools = "[{name: web, size: large, count: 1}]";
        acme.write(
            "plan.yaml",
            &format!(
                "holdshort: 1\naction: create\ncluster: {cluster}\nkubernetes: {{to: '1.34'}}\npools: {pools}"
            ),
        );
        acme.run("check plan.yaml", 3, "this holdshort was built without its");
    }
}
