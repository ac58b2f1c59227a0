//! Kubeconfig files that use the same names, contexts that share a server, and globs.

use holdshort_mock_servers::objects::{Patch, namespace, node};
use holdshort_mock_servers::{FakeApiServer, FakeFleet, Fault};
use serde_json::{Value, json};

use super::each;
use crate::common::{Run, Shell};

const CHECK: &str = "--to 1.34.3 --skip artifact/*";

/// Staging can go to 1.34. Prod would skip a minor, so it is no-go whenever it is read.
struct World {
    staging: FakeApiServer,
    prod: FakeApiServer,
    shell: Shell,
}

impl World {
    fn new() -> Self {
        let start =
            |version| FakeApiServer::start(version, vec![namespace("kube-system"), node("n", version)]);
        let shell = Shell::new().env("KUBECONFIG", "staging.yaml:prod.yaml");
        Self { staging: start("v1.33.4"), prod: start("v1.32.4"), shell }
    }

    /// Each file's names for its context and for its cluster.
    fn with_names(staging: [&str; 2], prod: [&str; 2]) -> Self {
        let world = Self::new();
        world.write("staging.yaml", kubeconfig(staging, &world.staging.url("")));
        world.write("prod.yaml", kubeconfig(prod, &world.prod.url("")));
        world
    }

    fn write(&self, file: &str, kubeconfig: Value) {
        self.shell.write(file, kubeconfig.to_string());
    }

    fn edit(&self, file: &str, change: impl FnOnce(&mut Value)) {
        let mut kubeconfig = serde_json::from_str(&self.shell.read(file)).unwrap();
        change(&mut kubeconfig);
        self.write(file, kubeconfig);
    }

    fn check(&self, flags: &str) -> Run {
        self.shell.check(&format!("{CHECK} {flags}"))
    }
}

fn kubeconfig([context, cluster]: [&str; 2], server: &str) -> Value {
    json!({
        "current-context": context,
        "contexts": [{"name": context, "context": {"cluster": cluster, "user": "admin"}}],
        "clusters": [{"name": cluster, "cluster": {"server": server}}],
        "users": [{"name": "admin", "user": {"token": FakeApiServer::TOKEN}}],
    })
}

/// The report itself must name them, not only the log.
fn names_both_files(run: &Run) {
    assert!(run.stdout.contains("in prod.yaml is shadowed by one in staging.yaml"), "{}", run.stdout);
}

#[test]
fn a_context_whose_cluster_is_shadowed_is_never_read_as_the_other_cluster() {
    let world = World::with_names(["staging", "kubernetes"], ["prod", "kubernetes"]);
    names_both_files(&world.check("--context prod").exits(3));
    world.shell.write("plan.yaml", "{holdshort: 1, cluster: {context: prod}}");
    names_both_files(&world.check("plan.yaml").exits(3));
    world.shell.write("create.yaml", "{holdshort: 1, action: create, cluster: {context: prod}}");
    names_both_files(&world.check("create.yaml").exits(3));
    world.edit("staging.yaml", |file| file["current-context"] = json!("prod"));
    names_both_files(&world.check("").exits(3));
    assert!(world.staging.seen().is_empty());

    let fleet = world.check("--all-contexts").exits(3);
    assert_eq!([each(&fleet, "name"), each(&fleet, "verdict")], [["prod", "staging"], ["incomplete", "go"]]);
    names_both_files(&fleet);
    world.check("--context staging").exits(0).never_says("shadowed");
    world.check("--kubeconfig prod.yaml").exits(1);

    let twin = World::with_names(["staging", "staging"], ["prod", "prod"]).check("--all-contexts").exits(1);
    assert_eq!(each(twin.never_says("shadowed"), "verdict"), ["no-go", "go"]);
}

#[test]
fn nothing_is_applied_through_a_shadowed_cluster() {
    let plan = json!({
        "holdshort": 1, "cluster": {"context": "prod"}, "kubernetes": {"to": "1.34.3"},
        "steps": [{"id": "upgrade", "run": ["touch", "ran"]}],
    });
    let world = World::with_names(["staging", "kubernetes"], ["prod", "kubernetes"]);
    world.shell.write("plan.json", plan.to_string());
    world.shell.write("create.json", plan.with(json!({"action": "create"})).to_string());
    let run = |command: &str| world.shell.run(command);
    run("apply plan.json --yes --skip artifact/*").exits(3).says("prod.yaml").says("staging.yaml");
    run("apply create.json --yes --skip artifact/*").exits(2).says("prod.yaml").says("staging.yaml");
    run("step line --context prod --yes -- touch ran").exits(3).says("prod.yaml");
    assert!(!world.shell.path("ran").exists() && world.staging.seen().is_empty());

    run("step line --context staging --yes --settle 0 -- touch ran").exits(0);
    assert!(world.shell.path("ran").exists());
}

#[test]
fn a_halted_run_does_not_go_on_once_its_cluster_is_shadowed() {
    let world = World::with_names(["staging", "staging"], ["prod", "kubernetes"]);
    world.shell.script("upgrade", "echo once >> ran; test -e mended");
    world.shell.run("step line --context prod --yes --settle 0 --step-timeout 1s -- upgrade").exits(4);
    world.shell.write("mended", "");
    let retry = || world.shell.run("resume --yes --retry --settle 0 --step-timeout 1s");

    world.write("staging.yaml", kubeconfig(["staging", "kubernetes"], &world.staging.url("")));
    retry().exits(4).says("prod.yaml");
    assert_eq!(world.shell.read("ran"), "once\n");

    world.write("staging.yaml", kubeconfig(["staging", "staging"], &world.staging.url("")));
    retry().exits(0);
    assert_eq!(world.shell.read("ran"), "once\nonce\n");
}

#[test]
fn a_shadowed_context_gets_a_row_of_its_own() {
    let world = World::with_names(["default", "default"], ["default", "default"]);
    for flags in ["--all-contexts", "--context def*"] {
        let run = world.check(flags).exits(3);
        assert_eq!(each(&run, "name"), ["default", "default (shadowed)"]);
        assert_eq!(each(&run, "verdict"), ["go", "incomplete"]);
        names_both_files(&run);
    }
    // By its name, it is the one that kubectl takes.
    world.check("--context default").exits(0).says("in prod.yaml is shadowed");

    // The file that chooses the current context means its own.
    world.edit("staging.yaml", |file| file["current-context"] = Value::Null);
    names_both_files(&world.check("").exits(3));
}

#[test]
fn one_address_with_another_certificate_authority_is_another_server() {
    let start = || FakeFleet::start("v1.33.4", vec![vec![node("n", "v1.33.4")]]);
    let (first, second, world) = (start(), start(), World::new());
    world.shell.write("staging.yaml", first.kubeconfig());
    world.shell.write("prod.yaml", second.kubeconfig().replace(&second.address, &first.address));
    assert_eq!(each(&world.check("--all-contexts").exits(3), "verdict"), ["go", "incomplete"]);
}

#[test]
fn duplicates_of_one_server_are_harmless_and_quiet() {
    let world = World::new();
    world.write("staging.yaml", kubeconfig(["default", "default"], &world.staging.url("")));
    world.write("prod.yaml", kubeconfig(["default", "default"], &world.staging.url("/")));
    let run = world.check("--all-contexts").exits(0);
    assert_eq!(each(&run, "name"), ["default"]);
    assert_eq!(run.stderr, "");
}

#[test]
fn a_shadowed_user_is_named_and_matters_only_if_the_login_is_refused() {
    let world = World::with_names(["staging", "staging"], ["prod", "prod"]);
    world.edit("prod.yaml", |file| file["users"][0]["user"]["token"] = json!("other-s3cret"));
    let check = || world.shell.check("--to 1.33 --skip artifact/* --context prod");
    check().exits(0).says("the user `admin` of context `prod` in prod.yaml is shadowed");
    world.check("--context staging").exits(0).never_says("shadowed");

    world.prod.fail("/", Fault::status(401));
    names_both_files(&check().exits(3));
}

#[test]
fn aliases_of_one_server_are_read_once_and_shards_agree() {
    let world = World::with_names(["staging", "staging"], ["prod", "prod"]);
    let reads = || world.staging.seen().iter().filter(|request| request.path == "/version").count();
    world.edit("prod.yaml", |file| {
        let alias = json!({"name": "staging-web", "context": {"cluster": "staging", "user": "admin"}});
        file["contexts"].as_array_mut().unwrap().push(alias);
    });
    let whole = world.check("--all-contexts").exits(1);
    assert_eq!(each(whole.says("`staging-web` points to the same API server"), "name"), ["prod", "staging"]);
    assert_eq!(reads(), 1);

    assert_eq!(each(&world.check("--context stag*").exits(0), "name"), ["staging"]);
    assert_eq!(each(&world.check("--context stag* --context staging-web"), "name"), ["staging-web"]);
    assert_eq!(each(&world.check("--context staging --context staging-web"), "name").len(), 2);

    world.check("--all-contexts --shard 0/2 --output a.json").exits(1);
    world.check("--context * --shard 1/2 --output b.json").exits(0);
    assert_eq!(each(&world.shell.run("merge a.json b.json --format json"), "name"), ["prod", "staging"]);
}

#[test]
fn a_gateway_that_chooses_the_cluster_by_the_login_has_no_aliases() {
    let world = World::new();
    let status = json!({"token": FakeApiServer::TOKEN});
    let version = "client.authentication.k8s.io/v1";
    let credential = json!({"apiVersion": version, "kind": "ExecCredential", "status": status});
    world.shell.script("gateway-login", &format!("echo '{credential}'"));
    for name in ["staging", "prod"] {
        let exec =
            json!({"apiVersion": version, "command": "gateway-login", "args": ["--kube-cluster", name]});
        let mut file = kubeconfig([name, "gateway"], &world.staging.url(""));
        file["contexts"][0]["context"]["user"] = json!(name);
        file["users"] = json!([{"name": name, "user": {"exec": exec}}]);
        world.write(&format!("{name}.yaml"), file);
    }
    assert_eq!(each(&world.check("--all-contexts").exits(0), "name"), ["prod", "staging"]);
}

#[test]
fn contexts_of_one_server_with_different_tokens_are_both_read() {
    let world = World::new();
    let write_prod = |user: &str| {
        let mut file = kubeconfig(["prod", "gateway"], &world.staging.url(""));
        file["contexts"][0]["context"]["user"] = json!(user);
        file["users"] = json!([{"name": user, "user": {"token": "for-prod"}}]);
        world.write("prod.yaml", file);
    };
    world.write("staging.yaml", kubeconfig(["staging", "gateway"], &world.staging.url("")));
    write_prod("prod");
    assert_eq!(each(&world.check("--all-contexts"), "name"), ["prod", "staging"]);

    // With one name for both users, the token of staging would be sent for prod.
    write_prod("admin");
    names_both_files(&world.check("--context prod").exits(3));
    world.check("--context staging").exits(0);
}

#[test]
fn two_urls_of_one_cluster_are_named() {
    let world = World::with_names(["staging", "staging"], ["prod", "prod"]);
    let set_uid =
        |server: &FakeApiServer, uid: &str| server.state().objects[0]["metadata"]["uid"] = json!(uid);
    set_uid(&world.staging, "one");
    set_uid(&world.prod, "one");
    world.check("--all-contexts").says("`prod` and `staging` are the same cluster");
    set_uid(&world.prod, "another");
    world.check("--all-contexts").never_says("are the same cluster");
}

#[test]
fn a_context_may_be_a_glob() {
    let world = World::with_names(["eu-staging", "staging"], ["eu-prod", "prod"]);
    assert_eq!(each(&world.check("--context eu-*").exits(1), "name"), ["eu-prod", "eu-staging"]);
    world.check("--context ??-staging").exits(0);
    world.check("--context eu-staging --context us-*").exits(2).says("`us-*` matches no context");
    world
        .shell
        .run("snapshot -o facts.json --context eu-*")
        .exits(2)
        .says("the snapshot of only one cluster");
    for command in ["apply", "resume", "abandon", "step line"] {
        let line = if command.starts_with("step") { "-- true" } else { "" };
        world.shell.run(&format!("{command} --context eu-* {line}")).exits(2).says("is for one cluster");
    }
    world.shell.run(&format!("snapshot {CHECK} --context *-staging -o facts.json")).exits(0);
    assert_eq!(world.check("--snapshot facts.json").exits(0).cluster()["name"], "eu-staging");

    // A pipe can be read only once.
    let piped = format!("check {CHECK} --kubeconfig /dev/stdin --context eu-*");
    world.shell.pipe(world.shell.read("staging.yaml"), &piped).exits(0);

    let starred = World::with_names(["eu-*", "staging"], ["eu-prod", "prod"]);
    assert_eq!(each(&starred.check("--context eu-*").exits(0), "name"), ["eu-*"]);
}
