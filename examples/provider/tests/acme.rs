//! The example's binary, against a fake cluster and a script in place of `acmectl`.

#![allow(clippy::unwrap_used, reason = "helpers of tests")]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use holdshort_mock_servers::FakeApiServer;
use holdshort_mock_servers::objects::{namespace, node};

const ACMECTL: &str = r#"#!/bin/sh
case $1 in
  freezes) cat freezes ;;
  status) if grep -qs "$4" upgraded; then echo done; else echo none; fi ;;
  upgrade)
    echo "$6" >> upgraded
    if [ "$6" = control-plane ]; then echo "v$7" > inbox/version
    else echo '{"status": {"nodeInfo": {"kubeletVersion": "v'"$7"'"}}}' > inbox/worker; fi ;;
esac
"#;

#[test]
fn its_fact_check_and_driver_work_like_the_built_in_ones() {
    let (cluster, home) = (
        FakeApiServer::start("v1.33.4", vec![namespace("kube-system"), node("worker", "v1.33.4")]),
        tempfile::tempdir().unwrap(),
    );
    let write = |name: &str, text: &str| fs::write(home.path().join(name), text).unwrap();
    write("config", &cluster.kubeconfig());
    write("plan.yaml", "holdshort: 1\ncluster: {name: acme-prod, context: lab}\nkubernetes: {to: 1.34.3}");
    write("acmectl", ACMECTL);
    fs::set_permissions(home.path().join("acmectl"), fs::Permissions::from_mode(0o755)).unwrap();
    fs::create_dir(home.path().join("inbox")).unwrap();
    cluster.state().inbox = Some(home.path().join("inbox"));
    let run = |arguments: &str, code, says: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_acme-holdshort"));
        command
            .env_clear()
            .env("HOME", home.path())
            .env("KUBECONFIG", "config")
            .env("PATH", format!("{}:/usr/bin:/bin", home.path().display()));
        let output = command.current_dir(home.path()).args(arguments.split(' ')).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.code() == Some(code) && said.contains(says), "{arguments}: {said}");
    };
    run("explain acme/*", 0, "acme/freezes");
    run("check plan.yaml", 3, "acmectl failed");
    write("freezes", "the end of the quarter\n");
    run("snapshot plan.yaml --output facts.json", 0, "Saved");
    run("apply plan.yaml --yes", 1, "the end of the quarter");
    write("freezes", "");
    run("check --snapshot facts.json", 1, "[acme/change-freeze]");
    run("apply plan.yaml --yes --settle 0", 0, "pool:workers");
    assert_eq!(fs::read_to_string(home.path().join("upgraded")).unwrap(), "control-plane\npool:workers\n");
}
