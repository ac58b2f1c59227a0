//! The run's Lease, nodes' heartbeats, etcd's alarms and the drain, on a real API server and with the shipped roles.

use holdshort_mock_servers::lab::{Cluster, Method, User, kubectl};
use holdshort_mock_servers::objects::{Patch, object, pod, replica};
use serde_json::{Value, json};

use crate::common::{Shell, eventually};
use crate::runs::{lab, ran};

const LINE: &str = "step upgrade --to 1.34.3 --settle 0 --step-timeout 5s --skip artifact/*";
const LOCK: &str = "/apis/coordination.k8s.io/v1/namespaces/default/leases/holdshort-run";

/// Three control-plane nodes whose kubelets renew their Leases, and a worker.
fn with_heartbeats(cluster: &Cluster) -> Shell {
    let shell = lab(cluster, "1.33.4", "1.34.3", 3, 1);
    eventually(|| cluster.admin.get("/api/v1/namespaces/kube-node-lease"));
    for node in ["master-0", "master-1", "master-2"] {
        let lease = object("coordination.k8s.io/v1", "Lease", &format!("kube-node-lease/{node}"));
        cluster.admin.create([lease.with(json!({"spec": {"leaseDurationSeconds": 3}}))]);
    }
    shell
}

/// Runs a command to its end, and meanwhile renews the Lease of each node that has no file `dead-NODE`.
fn run_with_kubelets(cluster: &Cluster, shell: &Shell, arguments: &str) -> crate::common::Run {
    let mut runner = shell.spawn(arguments);
    eventually(|| {
        for node in ["master-0", "master-1", "master-2"] {
            if !shell.path(&format!("dead-{node}")).exists() {
                let path = format!("/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/{node}");
                let now = format!("{:.6}", jiff::Timestamp::now());
                cluster.admin.send(Method::PATCH, &path, &json!({"spec": {"renewTime": now}}));
            }
        }
        runner.has_ended().then_some(())
    });
    runner.wait()
}

#[test]
fn a_node_whose_lease_has_stopped_and_an_etcd_that_is_full_each_stop_the_run() {
    let cluster = Cluster::start("1.34.3");
    let shell = with_heartbeats(&cluster);
    let run = |arguments: &str| run_with_kubelets(&cluster, &shell, arguments);
    run(&format!("{LINE} --node master-0 -- master")).exits(0).says("master-1, master-2: a renewed Lease");

    shell.write("dead-master-0", "");
    run(&format!("{LINE} --node master-1 -- master")).exits(4).says("master-0 has not renewed its Lease");
    std::fs::remove_file(shell.path("dead-master-0")).unwrap();

    shell.script("etcd-alarm", &format!("{}\nalarm \"$1\"", cluster.installer()));
    let alarm = |action| assert!(shell.command("etcd-alarm").arg(action).status().unwrap().success());
    alarm("ACTIVATE");
    assert!(cluster.admin.answers("/readyz", 200));
    run("resume").exits(4).says("etcd may not be accepting writes").says("database space exceeded");
    assert_eq!(ran(&shell), ["master-0"]);
    alarm("DEACTIVATE");
    run("resume").exits(0);
    assert_eq!(ran(&shell), ["master-0", "master-1"]);
}

#[test]
fn two_operators_with_stores_of_their_own_never_run_at_once() {
    let cluster = Cluster::start("1.34.3");
    let shell = lab(&cluster, "1.33.4", "1.34.3", 3, 0);
    shell.script("slow", "until [ -e release ]; do sleep 0.05; done; master");
    let line = |node| {
        format!("step upgrade --to 1.34.3 --settle 0 --skip artifact/* --node {node} --state {node} -- slow")
    };
    let mut both = ["master-0", "master-1"].map(|node| shell.spawn(&line(node)));
    let loser = eventually(|| both.iter_mut().position(|runner| runner.has_ended()));
    both.swap(0, loser);
    let [loser, winner] = both;
    loser.wait().exits(4).says("another run holds the cluster");
    assert!(
        cluster.admin.get(LOCK).unwrap()["spec"]["holderIdentity"].as_str().unwrap().starts_with("run 1 of ")
    );
    shell.run("check --to 1.34.3 --skip artifact/*").says("a run is in progress");
    shell.write("release", "");
    winner.wait().exits(0);
    assert_eq!(
        (ran(&shell).len(), &cluster.admin.get(LOCK).unwrap()["spec"]["holderIdentity"]),
        (1, &Value::Null)
    );
}

#[test]
fn a_drain_refuses_what_kubectl_refuses_and_waits_until_a_finished_pod_is_deleted() {
    let cluster = Cluster::start("1.34.3");
    let shell = lab(&cluster, "1.33.4", "1.34.3", 0, 1);
    shell.write("admin", cluster.kubeconfig(User::Admin));
    let at_once = json!({"spec": {"terminationGracePeriodSeconds": 0}});
    let scratch = json!({"spec": {"volumes": [{"name": "data", "emptyDir": {}}]}});
    cluster.admin.create([
        pod("default/debug", "worker-0", "shell:1").with(at_once.clone()),
        replica("default/cache", "a", "worker-0", "cache:1").with(at_once).with(scratch),
        replica("default/slow", "a", "worker-0", "web:1"),
    ]);
    let mut drain = shell.command(kubectl().to_str().unwrap());
    drain.args("--kubeconfig admin drain worker-0 --dry-run=client".split(' '));
    crate::common::Run::of(drain, b"").exits(1).says("default/debug").says("default/cache-5d9c-a");
    let line = "step upgrade --to 1.34.3 --settle 0 --skip artifact/* --node worker-0";
    shell.run(&format!("{line} -- worker")).exits(2).says("default/debug").says("default/cache-5d9c-a");

    let runner = shell.spawn(&format!("{line} --delete-bare-pods --delete-emptydir-data -- worker"));
    let slow = "/api/v1/namespaces/default/pods/slow-5d9c-a";
    eventually(|| cluster.admin.get(slow).unwrap()["metadata"]["deletionTimestamp"].as_str().map(drop));
    cluster.admin.send(Method::PATCH, &format!("{slow}/status"), &json!({"status": {"phase": "Failed"}}));
    let polls = || {
        cluster
            .audit_log()
            .iter()
            .filter(|event| event["requestURI"].as_str().unwrap().contains("slow"))
            .count()
    };
    let so_far = polls();
    eventually(|| (polls() > so_far + 4).then_some(()));
    assert!(ran(&shell).is_empty());
    cluster.admin.delete(&format!("{slow}?gracePeriodSeconds=0"));
    runner.wait().exits(0);
}

#[test]
fn kubectl_in_a_step_reaches_the_runs_cluster_and_not_the_current_context() {
    let cluster = Cluster::start("1.34.3");
    let shell = lab(&cluster, "1.33.4", "1.34.3", 0, 1);
    let mut config: Value = serde_json::from_str(&shell.read(".kube/config")).unwrap();
    config["clusters"]
        .as_array_mut()
        .unwrap()
        .push(json!({"name": "other", "cluster": {"server": shell.proxy.url("")}}));
    config["contexts"]
        .as_array_mut()
        .unwrap()
        .push(json!({"name": "other", "context": {"cluster": "other", "user": "lab"}}));
    config["current-context"] = json!("other");
    shell.write(".kube/config", config.to_string());
    shell
        .run(&format!("step look --context lab --settle 0 -- {} get nodes", kubectl().display()))
        .exits(0)
        .says("worker-0");
    assert!(shell.proxy.seen().is_empty());
}
