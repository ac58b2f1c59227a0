//! No redirect, and no path in a plan, takes a credential where it does not belong.

use holdshort_mock_servers::azure::scene::Scene;
use holdshort_mock_servers::{
    Access, FakeBucket, FakeRegistry, Fault, FileServer, GZIP, Ranges, Reply, Server,
};
use serde_json::{Value, json};

use crate::azure::World;
use crate::common::Shell;
use crate::create_with;

/// Another host, which redirects once within itself and then gives the answer.
fn elsewhere(answer: Reply) -> Server {
    Server::start(move |request| match request.path.as_str() {
        "/first" => redirect("/second"),
        _ => answer.clone(),
    })
}

/// It asks for the same method and body again.
fn redirect(to: &str) -> Reply {
    Reply::new(307, "").with("location", to)
}

#[track_caller]
fn assert_got_no_credential(server: &Server) {
    for request in server.seen() {
        assert_eq!(request.header("authorization"), "");
        let all = format!("{request:?} {}", String::from_utf8_lossy(&request.body));
        assert!(!all.contains("s3cret"), "{all}");
    }
}

fn with_component(component: Value) -> Shell {
    let shell = Shell::new();
    shell.write("plan.json", create_with(json!([component])));
    shell
}

#[test]
fn a_file_servers_password_stays_with_it() {
    let (origin, other) = (FileServer::start(Ranges::Honoured), elsewhere(Reply::new(200, GZIP)));
    origin.fail("/old.tgz", Fault::Reply(redirect("/new.tgz")));
    origin.fail("/new.tgz", Fault::Reply(redirect(&other.url("/first"))));
    let shell = with_component(
        json!({"name": "tool", "url": format!("http://me:s3cret@{}/old.tgz", origin.address)}),
    );
    assert_eq!(shell.check("plan.json").exits(0).outcome("artifact/missing"), "passed");
    assert!(origin.seen().iter().all(|request| request.header("authorization").starts_with("Basic ")));
    assert_eq!([origin.seen().len(), other.seen().len()], [2, 2]);
    assert_got_no_credential(&other);
}

fn logged_in_to(registry: &FakeRegistry, login: Value) -> Shell {
    registry.push("team/app:1", &["linux/amd64"]);
    let shell = with_component(json!({"name": "app", "image": format!("{}/team/app:1", registry.address)}));
    shell.write(".docker/config.json", json!({"auths": {&registry.address: login}}).to_string());
    shell
}

#[test]
fn a_registrys_password_or_token_does_not_follow_a_blob() {
    for access in [Access::Basic, Access::PrivateToken] {
        let registry = FakeRegistry::start(access);
        let storage = elsewhere(Reply::json(200, &json!({"os": "linux", "architecture": "amd64"})));
        let shell = logged_in_to(&registry, json!({"auth": FakeRegistry::basic_login()}));
        registry.fail("/blobs/", Fault::Reply(redirect(&storage.url("/first"))));
        assert_eq!(shell.check("plan.json").exits(0).outcome("artifact/wrong-platform"), "passed");
        assert_got_no_credential(&storage);
    }
}

#[test]
fn a_token_service_cannot_pass_on_a_password_or_an_identity_token() {
    for login in
        [json!({"auth": FakeRegistry::basic_login()}), json!({"identitytoken": FakeRegistry::IDENTITY_TOKEN})]
    {
        let (registry, other) = (FakeRegistry::start(Access::PrivateToken), elsewhere(Reply::new(401, "")));
        let shell = logged_in_to(&registry, login);
        shell.check("plan.json").exits(0);
        registry.fail("/token", Fault::Reply(redirect(&other.url("/first"))));
        let run = shell.check("plan.json");
        assert_got_no_credential(&other);
        run.exits(3);
    }
}

#[test]
fn a_journal_store_is_not_followed_to_another_host() {
    let (bucket, other) = (FakeBucket::start("state"), elsewhere(Reply::new(403, "")));
    let shell = Shell::new()
        .env("NO_PROXY", "127.0.0.1")
        .env("AWS_ENDPOINT_URL", bucket.url(""))
        .env("AWS_ACCESS_KEY_ID", "AKIDLAB")
        .env("AWS_SECRET_ACCESS_KEY", "key-s3cret")
        .env("AWS_SESSION_TOKEN", "session-s3cret")
        .env("AZURE_STORAGE_ENDPOINT", bucket.url(""))
        .env("AZURE_STORAGE_ACCOUNT_NAME", "lab")
        .env("AZURE_STORAGE_TOKEN", "token-s3cret");
    bucket.fail_times(1, "/", Fault::Reply(redirect("/state?list-type=2")));
    shell.run("status --state s3://state").exits(2).says("there is no run");

    bucket.fail("/", Fault::Reply(redirect(&other.url("/first"))));
    for store in ["s3://state", "az://state"] {
        let run = shell.run(&format!("status --state {store}"));
        assert!(other.seen().is_empty(), "{store}");
        run.exits(2).says("307");
    }
}

#[test]
fn a_managed_identitys_secret_does_not_follow_a_redirect() {
    let (world, other) = (World::anonymous(Scene::aks(2, 3)), elsewhere(Reply::new(400, "")));
    let location = other.url("/first");
    let identity = Server::start(move |_| redirect(&location));
    let shell = world.shell.env("IDENTITY_ENDPOINT", identity.url("/token")).env("IDENTITY_HEADER", "s3cret");
    shell.check("--to 1.34.3 --only azure/*").exits(3).says("the managed identity returned no token");
    assert!(!identity.seen().is_empty() && other.seen().is_empty());
}

#[test]
fn a_plan_cannot_leave_a_mirrors_folder() {
    let mirror = FileServer::start(Ranges::Honoured);
    mirror.put("/public/v1%2Bk/a..b%2Fc.tgz", GZIP);
    let check = |path: &str| {
        with_component(json!({"name": "tool", "url": format!("https://files.invalid/{path}")}))
            .check(&format!("plan.json --mirror files.invalid=http://me:s3cret@{}/public", mirror.address))
    };
    for path in
        ["..%2fkey", "a%2F%2e%2E%2F%2e.%2Fkey", "..%5ckey", "%252e%252e%252fkey", "..;/key", "%%32e%%32e/key"]
    {
        check(path).exits(3).says("not sent to the mirror");
    }
    assert!(mirror.seen().is_empty());
    assert_eq!(check("v1%2Bk/a..b%2Fc.tgz").exits(0).outcome("artifact/missing"), "passed");
}
