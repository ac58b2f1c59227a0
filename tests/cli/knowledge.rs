//! `pitfalls lint`, `--data` and `--route`.

mod overrides;
mod tables;

use crate::common::{Shell, TODAY};

const PITFALL: &str = "holdshort: 1\nid: gate\ntitle: it fails\nseverity: warning\nevidence: maintainer\ncomponent: gate\n\
    affected: ['>=1.0.0, <1.0.3']\nfixed: [1.0.3]\nwhy: x\nfix: y\nsources: [https://example.com/gate]\nexamples:\n  \
    matching: {kubernetes: {to: '1.34'}, running: ['example.com/gate:1.0.1']}\n  \
    not_matching: {kubernetes: {to: '1.34'}, running: ['example.com/gate:0.9.0']}\n";

#[test]
fn every_built_in_pitfall_fires_on_its_example_and_not_on_the_other_or_at_its_fix() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/checks/data/pitfalls");
    let shell = Shell::new();
    let mut command = shell.command(crate::common::BINARY);
    command.args(["pitfalls", "lint", folder]);
    crate::common::Run::of(command, b"").exits(0).says("0 faults in");
}

#[test]
fn lint_tells_each_kind_of_fault() {
    let shell = Shell::new();
    shell.write("ours/a.yaml", PITFALL);
    shell.run("pitfalls lint ours").exits(0);
    for (from, to, fault) in [
        ("id: gate", "id: gate", "is the id of ours/a.yaml too"),
        ("id: gate", "id: Gate", "b.yaml:2:5: an id is"),
        ("id: gate", "id: etcd-data-inconsistency", "a built-in pitfall"),
        ("<1.0.3", "<0.5.0", "no version is in the range"),
        ("fixed: [1.0.3]", "fixed: [1.0.2]", "1.0.2 is listed as fixed"),
        ("https://example.com/gate", "a colleague", "is not an https address"),
        ("gate:1.0.1", "gate:2.0.0", "silent on its `matching`"),
        ("gate:0.9.0", "gate:1.0.0", "fires on its `not_matching`"),
        (PITFALL.split_at(PITFALL.find("examples").unwrap()).1, "", "no `examples`"),
    ] {
        shell.write("ours/b.yaml", PITFALL.replace(from, to));
        shell.run("pitfalls lint ours").exits(1).says(fault);
    }
}

#[test]
fn newer_data_is_used_without_a_rebuild() {
    let shell = Shell::new();
    let releases = include_str!("../../checks/data/releases/kubernetes.yaml");
    let date = releases.lines().find(|line| line.starts_with("as_of")).unwrap();
    shell.write("data/releases/kubernetes.yaml", releases.replace(date, "as_of: 2031-01-02"));
    shell.write("data/pitfalls/gate.yaml", PITFALL);
    shell.write(
        "plan.yaml",
        "holdshort: 1\nkubernetes: {to: 1.34.3}\ncomponents: [{name: gate, version: 1.0.1}]",
    );
    shell.run("check plan.yaml --offline").never_says("pitfall/gate");
    shell
        .run("check plan.yaml --offline --data data/")
        .says("The data is as of 2031-01-02")
        .says("[pitfall/gate]");
    shell.write("data/gate.yaml", PITFALL);
    shell.run("check plan.yaml --offline --data data").exits(2).says("gate.yaml is not a data file");
}

#[test]
fn a_route_is_written_as_a_plan_that_check_accepts() {
    let cert_manager = holdshort_mock_servers::objects::replica(
        "certs/cert-manager",
        "a",
        "node",
        "quay.io/jetstack/cert-manager-controller:v1.16.5",
    );
    let objects = vec![holdshort_mock_servers::objects::node("node", "v1.31.4"), cert_manager];
    let server = holdshort_mock_servers::FakeApiServer::start("v1.31.4", objects);
    let shell = Shell::logged_in(&server.kubeconfig());
    let flags = format!("{TODAY} --skip artifact/* --skip version/end-of-life");
    let refused = shell.run(&format!("check --to 1.34.1 --route route.json {flags}")).exits(1);
    insta::assert_snapshot!(
        "route",
        refused.stdout.split("\n\n").find(|part| part.starts_with("ROUTE")).unwrap()
    );
    shell.run(&format!("check route.json --fail-on warning {flags}")).exits(0).never_says("ROUTE");
}

#[test]
fn a_written_route_keeps_what_is_set_and_moves_what_was_pinned_to_the_old_patch() {
    let shell = Shell::new();
    let plan = "holdshort: 1\naction: create\ncluster: {platform: kops, region: ap-southeast-5}\nkubernetes: {to: 1.35.1}\npools: [{name: a, version: 1.35.1}]\ncomponents:\n\
        - {name: kubelet, version: v1.35.1}\n- {name: aws-node-termination-handler, version: 1.22.0, env: {ENABLE_SQS_TERMINATION_DRAINING: 'true', AWS_REGION: s3cret}}\n";
    shell.pipe(plan, &format!("check - --offline --route route.json {TODAY}")).exits(0);
    assert!(!shell.read("route.json").contains("1.35.1\""));
    assert_eq!(shell.check("route.json --offline").exits(0).findings(), [""; 0]);
    shell
        .pipe(format!("{plan}- {{name: late, version: 1.0.0, before: '1.36'}}"), "check - --offline")
        .exits(2)
        .says("past the plan's target");
}
