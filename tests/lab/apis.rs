//! Removed APIs, against real API servers and the real Helm.

use std::collections::BTreeSet;

use holdshort_engine::knowledge::Apis;
use holdshort_mock_servers::lab::{Cluster, User, helm};
use holdshort_mock_servers::objects::{Patch, object};
use holdshort_mock_servers::scenes::Twin;
use holdshort_model::{Minor, Version, yaml};
use serde_json::json;

use crate::cluster::seeded;
use crate::common::{Run, Shell};

const CHECK: &str = "--to 1.25.3 --only api/*";
const CRON_JOB: &str = "kind: CronJob\nmetadata: {name: report}\nspec:\n  schedule: '@daily'\n  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: 'report:1'}]}}}}\n---\napiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {password: s3cret}\n";

#[test]
fn a_helm_release_blocks_until_its_chart_is_upgraded() {
    let cluster = seeded("1.24.3", Twin::Healthy);
    let shell = Shell::logged_in(&cluster.kubeconfig(User::Admin));
    let install = |version: &str, api: &str, range: &str| {
        shell.write(
            "shop/Chart.yaml",
            format!("apiVersion: v2\nname: shop\nversion: {version}\nkubeVersion: '{range}'"),
        );
        shell.write("shop/templates/all.yaml", format!("apiVersion: {api}\n{CRON_JOB}"));
        let mut command = shell.command(helm().to_str().unwrap());
        command.args(["upgrade", "--install", "shop", "./shop", "--namespace", "default"]);
        Run::of(command, b"").exits(0);
    };
    install("1.0.0", "batch/v1beta1", ">=1.19.0-0 <1.25.0-0");
    let blocked = shell.check(CHECK).exits(1);
    assert_eq!(
        blocked.findings(),
        ["blocker api/removed-in-helm-release", "warning api/chart-kube-version"]
            .map(|finding| format!("{finding} HelmRelease/default/shop"))
    );
    blocked.says("CronJob/report is batch/v1beta1").says("Use batch/v1");
    shell.run(&format!("snapshot {CHECK} --output facts.json")).exits(0);
    assert!(!shell.read("facts.json").contains("s3cret"));

    // The shipped role reads no Secrets, and the CronJob's label shows that there is a release to miss.
    let reader = Shell::logged_in(&cluster.kubeconfig(User::Reader)).check(CHECK).exits(3);
    assert_eq!(reader.outcome("api/removed-in-helm-release"), "unknown denied");
    assert_eq!(
        reader.findings(),
        [
            "warning api/still-called API/cronjobs.batch.v1beta1",
            "warning api/still-written CronJob/default/report"
        ]
    );

    // The old revision is still stored, and the server remembers the call until it restarts.
    install("2.0.0", "batch/v1", ">=1.21.0-0");
    let passed = shell.check(CHECK).exits(0);
    assert_eq!(passed.outcome("api/removed-in-helm-release"), "passed");
    assert_eq!(passed.findings(), ["warning api/still-called API/cronjobs.batch.v1beta1"]);
}

#[test]
fn a_helm_release_in_a_config_map_blocks() {
    let cluster = seeded("1.24.3", Twin::Healthy);
    let shell = Shell::logged_in(&cluster.kubeconfig(User::Admin)).env("HELM_DRIVER", "configmap");
    shell.write("shop/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0");
    shell.write("shop/templates/all.yaml", format!("apiVersion: batch/v1beta1\n{CRON_JOB}"));
    let mut command = shell.command(helm().to_str().unwrap());
    command.args(["install", "shop", "./shop", "--namespace", "default"]);
    Run::of(command, b"").exits(0);
    let blocked = shell.check(CHECK).exits(1);
    assert_eq!(blocked.findings(), ["blocker api/removed-in-helm-release HelmRelease/default/shop"]);
}

#[test]
fn looking_calls_no_deprecated_api_and_a_leftover_annotation_is_no_finding() {
    let cluster = seeded("1.24.3", Twin::Healthy);
    let applied = json!({"kubectl.kubernetes.io/last-applied-configuration": r#"{"apiVersion":"policy/v1beta1","kind":"PodDisruptionBudget"}"#});
    cluster.admin.create([object("policy/v1", "PodDisruptionBudget", "default/web")
        .with(json!({"metadata": {"annotations": applied}, "spec": {"maxUnavailable": 1}}))]);
    let shell = Shell::logged_in(&cluster.kubeconfig(User::Admin));
    for _ in 0..2 {
        let run = shell.check(CHECK).exits(0);
        assert_eq!((run.findings(), run.with_status("unknown")), (vec![], vec![]));
    }
}

#[test]
fn the_table_of_removals_agrees_with_what_each_server_serves() {
    let table: Apis = yaml::parse(include_bytes!("../../checks/data/apis.yaml")).unwrap();
    let mut before = BTreeSet::<(String, String)>::new();
    for version in ["1.21.2", "1.24.3", "1.25.3", "1.33.4", "1.34.3"] {
        let cluster = Cluster::with_flags(version, 1, "--runtime-config=api/all=true");
        let minor: Minor = version.parse::<Version>().unwrap().minor();
        let mut served = BTreeSet::new();
        for group in cluster.admin.get("/apis").unwrap()["groups"].as_array().unwrap() {
            for api in group["versions"]
                .as_array()
                .unwrap()
                .iter()
                .map(|version| version["groupVersion"].as_str().unwrap())
            {
                let resources = cluster.admin.get(&format!("/apis/{api}")).unwrap()["resources"].take();
                let whole = resources
                    .as_array()
                    .unwrap()
                    .iter()
                    .filter(|resource| !resource["name"].as_str().unwrap().contains('/'));
                served.extend(
                    whole.map(|resource| (api.to_owned(), resource["kind"].as_str().unwrap().to_owned())),
                );
            }
        }
        let is_gone = |(api, kind): &&(String, String)| {
            table.removal(api, kind).is_some_and(|removal| removal.is_gone_in(minor))
        };
        assert_eq!(
            Vec::from_iter(served.iter().filter(is_gone)),
            Vec::<&(String, String)>::new(),
            "{version} serves them"
        );
        // An alpha API may be missing for want of its feature gate.
        let missed = before.difference(&served).filter(|api| !is_gone(api) && !api.0.contains("alpha"));
        assert_eq!(Vec::from_iter(missed), Vec::<&(String, String)>::new(), "{version} has dropped them");
        before = served;
    }
}
