//! Runs that leave the control plane as it is: node images, launch templates and add-ons.

use holdshort_mock_servers::Fault;
use holdshort_mock_servers::aws::scene::{ARN, RELEASE, node_labels};
use holdshort_mock_servers::azure::scene::{IMAGE, LATEST_IMAGE, pool_upgrade_profile};
use holdshort_mock_servers::objects::{Patch, object, replica};
use serde_json::{Value, json};

use super::{AKS, EKS, aks, apply, eks, eks_with, printed_actions};
use crate::common::{Run, Shell, eventually};

const APPLY: &str = "apply plan.json --yes --settle 0 --skip artifact/*";
/// Its kubelet is that of the groups' own release.
const NEWER: &str = "1.33.4-20260915";
const NEWEST: &str = "1.33.5-20261001";

fn write(shell: &Shell, plan: Value) {
    shell.write("plan.json", json!({"holdshort": 1, "cluster": {"context": "lab"}}).with(plan).to_string());
}

/// Applies a plan that names no version of Kubernetes.
fn change(shell: &Shell, plan: Value, arguments: &str) -> Run {
    write(shell, plan);
    let timeout = if arguments.contains("--step-timeout") { "" } else { "--step-timeout 20s" };
    shell.run(&format!("{APPLY} {timeout} {arguments}"))
}

fn image(pool: &str, release: &str) -> Value {
    json!({"pools": [{"name": pool, "image_version": release}]})
}

#[test]
fn eks_moves_one_group_to_a_release_and_verify_agrees() {
    let (cloud, shell, cluster) = eks();
    change(&shell, image("group1", NEWER), "--dry-run")
        .exits(0)
        .says("1. pool:group1")
        .says(NEWER)
        .never_says("2. ");
    shell.run("verify plan.json").exits(1).says(&format!("the cloud has pool group1 at {RELEASE}"));
    change(&shell, image("group1", NEWER), "")
        .exits(0)
        .says("FINISHED  run 1: change lab, which stays at 1.33")
        .never_says("Except");
    shell.run("verify plan.json").exits(0);
    change(&shell, image("group1", NEWER), "").exits(0).says("carried out already");
    change(&shell, image("group1", NEWEST), "").exits(0).says("FINISHED  run 2");
    assert_eq!(cloud.state().upgrades.history(), [NEWER, NEWEST].map(|to| format!("pool:group1 1.33 {to}")));

    // A node's AMI does not say which release it is of, so the finished run is held against EKS.
    cloud.state().put("nodegroup", "group1", json!({"releaseVersion": RELEASE}));
    cluster.labeller()("pool:group1", &node_labels(Some(RELEASE), None));
    shell.run("resume").exits(2).says("the cloud does not show pool:group1");
    change(&shell, image("group1", NEWEST), "").exits(0).says("FINISHED  run 3");
    assert_eq!(cloud.state().upgrades.history().len(), 3);
}

#[test]
fn verify_does_not_pass_a_release_that_it_may_not_read() {
    let (cloud, shell, _cluster) = eks();
    write(&shell, image("group1", RELEASE));
    shell.run("verify plan.json").exits(0);
    cloud.fail("/node-groups", Fault::status(403));
    shell.run("verify plan.json").exits(3).says("eks:ListNodegroups");
}

#[test]
fn a_second_upgrade_to_the_latest_image_really_runs() {
    let (cloud, shell, _cluster) = eks();
    change(&shell, image("group0", "latest"), "").exits(0);
    assert_eq!(cloud.state().one("nodegroup", "group0").unwrap()["releaseVersion"], NEWEST);
    cloud.state().put("releases", "1.33.6-20261101", json!({}));
    change(&shell, image("group0", "latest"), "").exits(0).says("FINISHED  run 2");
    assert_eq!(cloud.state().one("nodegroup", "group0").unwrap()["releaseVersion"], "1.33.6-20261101");

    let (cloud, shell, _cluster) = aks();
    cloud.state().role = Some(printed_actions("azure", "/Actions"));
    change(&shell, image("pool1", "latest"), "").exits(0).never_says("Except");
    shell.run("verify plan.json").exits(0);
    change(&shell, image("pool1", "latest"), "").exits(0);
    let later = "AKSUbuntu-2204gen2containerd-202511.07.0";
    cloud
        .state()
        .put(&pool_upgrade_profile("pool1"), json!({"properties": {"latestNodeImageVersion": later}}));
    shell.run("verify plan.json").exits(1).says(later);
    change(&shell, image("pool1", "latest"), "").exits(0);
    assert_eq!(
        cloud.state().upgrades.history(),
        [LATEST_IMAGE, later].map(|to| format!("pool:pool1 1.33.4 {to}"))
    );
}

#[test]
fn a_killed_image_upgrade_is_not_repeated_and_a_failed_one_is() {
    let (cloud, shell, _cluster) = eks();
    change(&shell, image("group0", "latest"), "").exits(0);
    cloud.state().upgrades.stalled = true;
    // The answer never comes, so the journal lacks the id that tells this update from the first.
    cloud.fail_times(1, "POST /clusters/prod/node-groups", Fault::Stall);
    let runner = shell.spawn(APPLY);
    eventually(|| cloud.state().upgrades.running().map(drop));
    runner.kill();
    shell.run("resume --take-over --step-timeout 1s").exits(4).says("following the operation u-1");
    cloud.state().upgrades.stalled = false;
    shell.run("resume").exits(0);
    assert_eq!(cloud.state().upgrades.history(), ["pool:group0 1.33"; 2]);

    let (cloud, shell, _cluster) = aks();
    write(&shell, image("pool0", LATEST_IMAGE));
    cloud.state().upgrades.stalled = true;
    cloud.state().upgrades.doomed.push("pool:pool0".into());
    let runner = shell.spawn(APPLY);
    eventually(|| cloud.state().upgrades.running().map(drop));
    runner.kill();
    shell.run("resume --take-over --step-timeout 1s").exits(4).says("UpgradingNodeImageVersion");
    assert_eq!(cloud.state().upgrades.history().len(), 1);
    // The pool shows the new image although the operation fails.
    cloud.state().upgrades.stalled = false;
    shell.run("resume").exits(0);
    assert_eq!(cloud.state().upgrades.history().len(), 2);
}

#[test]
fn the_clouds_word_does_not_finish_a_run_whose_nodes_are_old() {
    let (cloud, shell, _cluster) = eks();
    cloud.state().upgrades.labeller = None;
    change(&shell, image("group0", NEWER), "--step-timeout 5s").exits(4).says("node-0 still runs ami-");

    let (cloud, shell, _cluster) = aks();
    cloud.state().upgrades.labeller = None;
    change(&shell, image("pool0", "latest"), "--step-timeout 5s").exits(4).says(&format!("runs {IMAGE}"));
}

#[test]
fn a_new_launch_template_keeps_the_groups_version_and_release_and_is_forced_only_on_request() {
    let (cloud, shell, _cluster) = eks_with(|scene| {
        scene.aws.put("launchTemplates", "lt-1", json!({"latestVersionNumber": 4}));
        scene.aws.put("nodegroup", "group1", json!({"amiType": "CUSTOM", "releaseVersion": "ami-1"}));
    });
    let pools = json!([
        {"name": "group0", "launch_template": "nodes", "launch_template_version": 4},
        {"name": "group1", "launch_template_version": 4, "force": true},
    ]);
    change(&shell, json!({"pools": pools}), "").exits(0).never_says("Except");
    shell.run("verify plan.json").exits(0);
    assert_eq!(
        cloud.state().upgrades.history(),
        [format!("pool:group0 1.33 {RELEASE} template 4"), "pool:group1 1.33 template 4 force".into()]
    );
}

#[test]
fn a_group_that_is_a_minor_behind_keeps_that_minor() {
    let (cloud, shell, _cluster) = eks_with(|scene| {
        scene.aws.put("nodegroup", "group0", json!({"version": "1.32", "releaseVersion": "1.32.8-20260801"}));
        scene.aws.put("releases", "1.32.9-20261001", json!({}));
        for node in &mut scene.kubernetes[1..3] {
            node["status"]["nodeInfo"]["kubeletVersion"] = json!("v1.32.8-eks-e386d34");
        }
    });
    change(&shell, image("group0", "latest"), "").exits(0);
    assert_eq!(cloud.state().upgrades.history(), ["pool:group0 1.32"]);
}

#[test]
fn an_image_can_come_with_an_upgrade_or_with_the_present_version() {
    let (cloud, shell, _cluster) = eks();
    apply(&shell, image("group0", NEWER).with(json!({"kubernetes": {"to": "1.33"}})), "").exits(0);
    apply(&shell, image("group0", "1.34.0-20260901"), "").exits(0).never_says("Except");
    let history = cloud.state().upgrades.history();
    assert_eq!(
        history,
        [&format!("pool:group0 1.33 {NEWER}"), EKS[0], EKS[1], "pool:group0 1.34 1.34.0-20260901"]
    );

    let (cloud, shell, _cluster) = aks();
    apply(&shell, image("pool0", "latest").with(json!({"kubernetes": {"to": "1.33"}})), "").exits(0);
    apply(&shell, image("pool1", "latest"), "").exits(0);
    assert_eq!(
        cloud.state().upgrades.history(),
        [&format!("pool:pool0 1.33.4 {LATEST_IMAGE}"), AKS[0], AKS[2]]
    );
}

#[test]
fn an_add_on_is_upgraded_alone() {
    let (cloud, shell, _cluster) = eks();
    let plan = || json!({"components": [{"name": "coredns", "version": "v1.12.4-eksbuild.1"}]});
    change(&shell, plan(), "").exits(0).says("FINISHED").never_says("pool:").never_says("Except");
    change(&shell, plan(), "").exits(0).says("carried out already");
    cloud.state().put("addon", "coredns", json!({"addonVersion": "v1.12.1-eksbuild.2"}));
    change(&shell, plan(), "").exits(0).says("FINISHED  run 2");
    assert_eq!(cloud.state().upgrades.history(), ["addon:coredns v1.12.4-eksbuild.1"; 2]);
}

#[test]
fn a_plan_that_restates_the_cluster_changes_nothing() {
    let (cloud, shell, _cluster) = eks();
    change(&shell, json!({"pools": [{"name": "group0", "count": 2}]}), "")
        .exits(0)
        .says("Nothing is changed");
    change(&shell, image("group0", RELEASE), "").exits(0);
    assert!(cloud.state().upgrades.history().is_empty());
}

#[test]
fn what_no_step_would_do_is_refused_before_anything_is_written() {
    let pool = |name: &str, keys: Value| json!({"pools": [json!({"name": name}).with(keys)]});
    let (cloud, shell, cluster) =
        eks_with(|scene| scene.add_node(9, json!({"karpenter.sh/nodepool": "own"}), Vec::new()));
    for (plan, says) in [
        (pool("more", json!({"add": true, "count": 2})), "`add` is set"),
        (pool("group0", json!({"remove": true})), "`remove` is set"),
        (pool("group0", json!({"replace": "rolling"})), "`replace` is set"),
        (pool("group0", json!({"size": "m99z.large"})), "`size` is m99z.large"),
        (pool("group0", json!({"launch_template": "lt-2"})), "but EKS has lt-1"),
        (pool("group0", json!({"launch_template_version": "newest"})), "only a numbered version"),
        (image("group0", "1.33.3-20260801"), "does not go back"),
        (image("group0", "1.34.1-20261001"), "for Kubernetes 1.34"),
        (image("group0", "x, by force"), "not the name of a release"),
        (image("own", "latest"), "not a managed node group"),
        (json!({"components": [{"name": "coredns", "remove": true}]}), "uninstall nothing"),
        (
            json!({"components": [{"name": "keda", "chart": true, "version": "2.19.0"}]}),
            "no built-in step installs it",
        ),
        (json!({"kubernetes": {"to": "1.34", "unchanged": true}}), "unchanged at 1.34"),
    ] {
        change(&shell, plan, "--only aws/eks-health").exits(2).says("nothing was started").says(says);
    }
    assert!(
        cloud.state().upgrades.history().is_empty() && !cluster.seen().iter().any(|seen| seen.is_write())
    );

    let (cloud, shell, _cluster) = aks();
    for (plan, says) in [
        (image("pool0", "AKSUbuntu-2204gen2containerd-202509.11.0"), "only to its latest image"),
        (pool("pool0", json!({"image_version": "latest", "max_surge": 2})), "takes no settings"),
        (pool("pool0", json!({"image_version": "latest", "force": true})), "never asks AKS to force"),
        (pool("pool0", json!({"launch_template_version": 2})), "`launch_template_version` is 2"),
    ] {
        change(&shell, plan, "--only azure/cluster-state").exits(2).says("nothing was started").says(says);
    }
    assert!(cloud.seen().iter().all(|seen| seen.method == "GET"));
}

#[test]
fn aks_is_not_asked_once_a_pinned_image_is_no_longer_its_latest() {
    let (cloud, shell, _cluster) = aks();
    cloud.fail_times(1, "POST ", Fault::status(403));
    change(&shell, image("pool0", LATEST_IMAGE), "").exits(4).says("403");
    let later = json!({"properties": {"latestNodeImageVersion": "AKSUbuntu-2204gen2containerd-202511.07.0"}});
    cloud.state().put(&pool_upgrade_profile("pool0"), later);
    shell.run("resume").exits(4).says("AKS would now upgrade the pool to");
    assert!(cloud.state().upgrades.history().is_empty());
}

#[test]
fn a_step_of_the_plan_may_remove_a_pool_and_is_held_to_that() {
    let (cloud, shell, cluster) = eks();
    let plan = json!({
        "pools": [{"name": "group0", "image_version": NEWER}, {"name": "group1", "remove": true}],
        "steps": [{"id": "images", "built_in": true}, {"id": "delete-group1", "run": ["true"]}],
    });
    change(&shell, plan, "--step-timeout 5s").exits(4).says("Pool/group1 has not been removed");
    cluster.state().objects.retain(|it| it["metadata"]["labels"]["eks.amazonaws.com/nodegroup"] != "group1");
    shell.run("resume").exits(0);
    assert_eq!(cloud.state().upgrades.history(), [format!("pool:group0 1.33 {NEWER}")]);
}

#[test]
fn the_drain_of_a_new_image_is_simulated_before_its_turn() {
    let (cloud, shell, cluster) = eks();
    cloud.state().upgrades.doomed.push("pool:group0".into());
    let pools = ["group0", "group1"].map(|name| json!({"name": name, "image_version": NEWER}));
    change(&shell, json!({"pools": pools}), "").exits(4);
    let budget = object("policy/v1", "PodDisruptionBudget", "shop/web")
        .with(json!({"spec": {"selector": {}, "maxUnavailable": 0}}));
    cluster.state().objects.extend([replica("shop/web", "a", "node-2", "web:1"), budget]);
    shell.run("resume --step-timeout 5s").exits(4).says("its drain would stall");
    assert!(cloud.state().upgrades.history().iter().all(|line| line.starts_with("pool:group0")));
}

#[test]
fn a_terraform_plan_asks_only_for_what_it_changes() {
    let resource = |kind: &str, name: &str, before: Value, changed: Value| {
        let after = before.clone().with(changed);
        let action = if after == before { "no-op" } else { "update" };
        json!({
            "address": format!("{kind}.{name}"), "mode": "managed", "type": kind, "name": name,
            "change": {"actions": [action], "before": before, "after": after, "after_unknown": {}},
        })
    };
    let group = |name: &str, changed| {
        let before = json!({"cluster_name": "prod", "node_group_name": name, "version": "1.33", "release_version": RELEASE});
        resource("aws_eks_node_group", name, before, changed)
    };
    let apply = |shell: &Shell, of_cluster: Value, of_groups: [Value; 2]| {
        let cluster = json!({"name": "prod", "version": "1.33", "arn": ARN});
        let [first, second] = of_groups;
        let changes = [
            resource("aws_eks_cluster", "this", cluster, of_cluster),
            group("group0", first),
            group("group1", second),
        ];
        let plan = json!({"format_version": "1.2", "terraform_version": "1.11.5", "planned_values": {}, "resource_changes": changes});
        let declared = ["group0", "group1"]
            .map(|name| json!({"address": format!("aws_eks_node_group.{name}"), "expressions": {}}));
        let source = json!({"configuration": {"root_module": {"resources": declared}}});
        shell.write("plan.json", plan.with(source).to_string());
        shell.run(&format!("{APPLY} --step-timeout 20s --context lab"))
    };
    let (cloud, shell, _cluster) = eks();
    apply(&shell, json!({}), [json!({}), json!({"release_version": NEWER})]).exits(0);
    assert_eq!(cloud.state().upgrades.history(), [format!("pool:group1 1.33 {NEWER}")]);

    let unknown = json!({"release_version": NEWER, "version": null});
    apply(&shell, json!({}), [unknown, json!({})]).exits(2).says("`replace` is set");

    // The release is one that Terraform has only read, so it does not hold the groups at 1.33.
    let (cloud, shell, _cluster) = eks();
    let upgrade = || json!({"version": "1.34"});
    apply(&shell, upgrade(), [upgrade(), upgrade()]).exits(0);
    assert_eq!(cloud.state().upgrades.history(), EKS);
}
