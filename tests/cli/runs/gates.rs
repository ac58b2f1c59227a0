//! What halts a run, and what must not.

use holdshort_mock_servers::objects::{Patch, object, pod, replica, static_pod, waiting};
use holdshort_mock_servers::{Fault, GZIP, Reply, Server};
use serde_json::{Value, json};

use super::{ALL, BREAK, FROM, MASTERS, World, never_pulled};

fn daemon(name: &str, node: &str, image: &str) -> Value {
    let owner = json!([{"kind": "DaemonSet", "name": name, "controller": true}]);
    pod(&format!("kube-system/{name}-{node}"), node, image)
        .with(json!({"metadata": {"ownerReferences": owner}}))
}

#[test]
fn a_halt_says_which_step_what_was_seen_what_was_not_touched_and_how_to_go_on() {
    let world = World::new();
    world.on("master-0", BREAK);
    let halted = world.apply("").exits(4);
    let output = world.status()["output"].as_str().unwrap().to_owned();
    assert_eq!(std::fs::read_to_string(&output).unwrap(), "no such etcd\n");
    let told = halted.stdout.split_once("HALTED  ").unwrap().1.replace(&output, "FILE");
    insta::assert_snapshot!("halt", told);
    let World { cluster, shell } = world;
    drop(cluster);
    shell.run("status").exits(4).says("starting masters on master-0").says("Why: its command exited with 1");
}

#[test]
fn no_flag_touches_a_second_master_while_one_is_down() {
    let failures: [fn(&World); 4] = [
        |world| world.set_ready("master-0", "Unknown"),
        |world| world.patch("etcd-master-0", waiting("Running", "CrashLoopBackOff", 1)),
        |world| world.shell.write("inbox/etcd-master-0", "null\n"),
        |world| world.shell.write("inbox/master-0", "null\n"),
    ];
    for fail in failures {
        let world = World::new();
        world.on("master-1", "exit 1");
        world.apply("").exits(4);
        fail(&world);
        for flags in ["", "--retry --skip health/*", "--assume-done --skip health/*"] {
            world.resume(flags).exits(4).says("No flag overrides this");
        }
        assert_eq!((world.ran(), world.cordoned()), (vec!["master-0".into(), "master-1".into()], vec![]));
    }
}

#[test]
fn an_installer_that_runs_once_is_not_run_again_while_a_master_is_down() {
    let world = World::new();
    world.shell.script("installer", "HOLDSHORT_NODE=master-0 upgrade");
    world.plan(json!({"steps": [{"id": "installer", "run": ["installer"], "repeatable": true}]}));
    world.on("master-0", BREAK);
    world.apply("").exits(4);
    world.apply("--retry").exits(4).says("master-0 is not Ready");
    world.shell.write("inbox/version", "away\n");
    world.resume("--retry").exits(4).says("the cluster cannot be read");
    assert_eq!(world.ran(), ["master-0"]);
}

#[test]
fn with_the_api_server_away_only_the_master_that_failed_is_retried() {
    let world = World::new();
    world.on("master-0", "put version away; exit 1");
    world.apply("").exits(4);
    world.resume("").exits(4);
    world.on("master-0", "");
    world.on("worker-0", "put version away; exit 1");
    world.resume("").exits(4);
    world.resume("--retry").exits(4).says("the cluster cannot be read");
    assert_eq!(world.ran(), ["master-0", "master-0", "master-0", "master-1", "master-2", "worker-0"]);
}

#[test]
fn a_login_that_is_refused_is_not_a_server_that_is_away() {
    let world = World::new();
    world.on("master-0", "exit 1");
    world.apply("").exits(4);
    world.cluster.fail("/", Fault::status(401));
    world.resume("").exits(4).says("rejects the credentials");
    assert_eq!(world.ran(), ["master-0"]);
}

#[test]
fn an_old_problem_does_not_halt_the_run_and_a_new_one_does_until_it_is_accepted() {
    let sick = |name| {
        never_pulled(replica(name, "a", "master-2", "x:1").with(waiting("Running", "CrashLoopBackOff", 9)).with(json!({"metadata": {"ownerReferences": [{"kind": "DaemonSet", "name": name, "controller": true}]}})))
    };
    let world = World::with(FROM, vec![sick("kube-system/old")]);
    world.on("master-1", &format!("put new '{}'", sick("kube-system/new")));
    world.apply("").exits(4).says("the cluster has a new problem").says("new-5d9c-a on master-2");
    assert_eq!((world.ran().len(), world.cordoned()), (2, vec![]));
    let accept = world.status()["next"][1]["command"].as_str().unwrap().replace("holdshort ", "");
    world.shell.run(&accept).exits(0);
    assert_eq!(world.ran(), ALL);
}

#[test]
fn health_must_hold() {
    let world = World::new();
    world.plan(json!({"pools": [{"name": "control-plane"}]}));
    // It comes back, is seen so, and then falls over.
    world.on("master-0", "(until [ ! -e inbox/master-0 ] && [ -e told ]; do sleep 0.05; done; ready master-0 False 1.34.3) & ready master-0 True 1.34.3; touch told; exit 0");
    world
        .shell
        .run("apply plan.json --yes --settle 2s --step-timeout 1s")
        .exits(4)
        .says("master-0 is not Ready");
    assert_eq!(world.ran(), ["master-0"]);
}

#[test]
fn a_ready_node_with_a_dead_kube_proxy_or_no_network_is_not_done() {
    let no_network = r#"put worker-0 '{"status": {"nodeInfo": {"kubeletVersion": "v1.34.3"}, "conditions": [{"type": "Ready", "status": "True"}, {"type": "NetworkUnavailable", "status": "True"}]}}'; exit 0"#;
    let stuck = format!("put kube-proxy-worker-0 '{}'", waiting("Pending", "ContainerCreating", 0));
    for (pod, script, says) in [
        (
            static_pod("kube-proxy", "worker-0", "kube-proxy:v1.33.4"),
            "",
            "runs 1.33.4, and its kubelet is 1.34.3",
        ),
        (
            daemon("kube-proxy", "worker-0", "kube-proxy:v1.33.4"),
            stuck.as_str(),
            "kube-proxy-worker-0 on worker-0 is Pending",
        ),
        (
            daemon("csi", "worker-0", "csi:1"),
            "put csi-worker-0 null",
            "DaemonSet/kube-system/csi was ready on worker-0 before",
        ),
        (daemon("csi", "worker-0", "csi:1"), no_network, "worker-0 has no pod network"),
    ] {
        let world = World::with(FROM, vec![pod]);
        world.on("worker-0", script);
        world.apply("").exits(4).says(says);
        assert_eq!((world.ran().len(), world.cordoned()), (4, vec!["worker-0"]));
    }
}

#[test]
fn a_hop_ends_only_when_kubelets_and_kube_proxy_are_at_its_version() {
    let world = World::with(FROM, vec![daemon("kube-proxy", "worker-0", "kube-proxy:v1.33.4")]);
    world.plan(json!({"steps": [{"id": "masters", "for_each": "control-plane", "run": ["upgrade"]}]}));
    let halted = world.apply("").exits(4);
    halted
        .says("no step upgrades worker-0, worker-1")
        .says("Pool/workers is not at 1.34.3: worker-0 is at 1.33.4, worker-1 is at 1.33.4")
        .says("kube-proxy is not at 1.34: kube-proxy-worker-0 runs 1.33.4");
    let accept = world.status()["next"][1]["command"].as_str().unwrap().replace("holdshort ", "");
    world
        .shell
        .run(&accept.replace('\'', ""))
        .exits(0)
        .says("Except: accepted: Pool/workers is not at 1.34.3");
}

#[test]
fn a_drain_that_stalls_touches_nothing_and_lifts_its_cordon() {
    let world = World::new();
    let refusal = json!({"message": "Cannot evict pod.", "details": {"causes": [{"message": "The disruption budget web needs 1 healthy pods"}]}});
    world.cluster.fail("/eviction", Fault::Reply(Reply::json(429, &refusal)));
    world
        .apply("")
        .exits(4)
        .says("pod default/web-5d9c-a cannot be evicted: The disruption budget web")
        .says("Not touched: workers on worker-0");
    assert_eq!((world.ran().len(), world.cordoned()), (3, vec![]));
}

#[test]
fn the_next_steps_downloads_must_be_there_and_a_url_that_lost_its_secret_is_not_probed() {
    let world = World::new();
    let gone = world.shell.path("gone");
    let files =
        Server::start(move |_| if gone.exists() { Reply::new(404, "") } else { Reply::new(200, GZIP) });
    world.plan(json!({"components": [{"name": "agent", "url": files.url("/agent.tgz?sig=s3cret")}]}));
    world.on("master-0", "touch gone");
    world
        .apply("")
        .exits(4)
        .says("there is a problem with the files or images that it would download")
        .says("Step: masters on master-1");
    world.apply("").exits(4);
    files.reset();
    world.resume("").exits(0).says("The URL of agent has a secret that the journal does not store");
    assert!(files.seen().is_empty());
    let mut grep = world.shell.command("grep");
    assert_eq!(grep.args(["-r", "s3cret", ".local"]).status().unwrap().code(), Some(1));
}

#[test]
fn another_cluster_is_always_refused() {
    let world = World::new();
    world.on("master-0", BREAK);
    world.apply("").exits(4);
    world.patch("kube-system", json!({"metadata": {"uid": "rebuilt"}}));
    world.resume("--retry --take-over").exits(2).says("has the UID rebuilt");
    world.apply("").exits(2).says("has the UID rebuilt");
    world
        .shell
        .write(".kube/config", world.cluster.kubeconfig().replace(&world.cluster.address, "127.0.0.1:1"));
    world.resume("").exits(2).says("these credentials are for http://127.0.0.1:1");
    world.shell.write(".kube/config", world.cluster.kubeconfig());
    world.shell.run("abandon").exits(0).says("kubectl uncordon master-0");
    assert_eq!((world.ran().len(), world.cordoned()), (1, vec!["master-0"]));
}

#[test]
fn a_master_that_was_last_seen_up_is_not_retried_blind_while_another_was_down() {
    let world = World::new();
    world.on("master-0", "exit 1");
    world.apply("").exits(4);
    world.set_ready("master-1", "False");
    world.resume("").exits(4).says("No flag overrides this");
    world.shell.write("inbox/version", "away\n");
    world.resume("--retry").exits(4).says("master-1 was down when the cluster was last read");
    assert_eq!(world.ran(), ["master-0"]);
}

#[test]
fn giving_up_and_starting_again_takes_no_second_master() {
    let world = World::new();
    world.on("master-0", "put master-0 null; put etcd-master-0 null; exit 1");
    world.apply("").exits(4);
    for _ in 0..2 {
        world.shell.run("abandon").exits(0);
        world.apply("").exits(4).says("--retired master-0");
    }
    world.shell.run("abandon").exits(0);
    world
        .shell
        .run(&format!("step x --node master-1 {} -- upgrade", super::QUICKLY))
        .exits(4)
        .says("master-0 is gone");
    assert!(world.ran().iter().all(|node| node == "master-0"));
    world.shell.run("abandon").exits(0);
    world.apply("--retired master-0").exits(0);
}

#[test]
fn an_amendment_cannot_move_the_started_step_to_another_node() {
    let world = World::new();
    let plan = |node| {
        world.plan(json!({"steps": [{"id": "one", "for_each": format!("node:{node}"), "run": ["false"]}]}))
    };
    plan("master-0");
    world.apply("").exits(4);
    plan("master-1");
    world.apply("--amend").exits(2).says("must keep its id and its node");
}

#[test]
fn a_budget_that_appears_during_the_run_stops_it_before_the_cordon() {
    let world = World::new();
    let budget = object("policy/v1", "PodDisruptionBudget", "default/frozen")
        .with(json!({"spec": {"maxUnavailable": 0, "selector": {}}}));
    world.on("master-2", &format!("put frozen '{budget}'"));
    world.apply("").exits(4).says("its drain would stall").says("allows no eviction");
    assert_eq!(world.ran(), MASTERS);
    assert!(world.cluster.seen().iter().all(|it| it.method == "GET" || !it.path.contains("worker-0")));

    world.cluster.state().objects.retain(|object| object["kind"] != "PodDisruptionBudget");
    world.resume("").exits(0);
    assert_eq!(world.ran(), ALL);
}
