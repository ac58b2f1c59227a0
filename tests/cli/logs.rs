//! `-v`, `-vv` and `HOLDSHORT_LOG`. As in all these tests, a command fails the test if it prints the word `s3cret`.

use holdshort_mock_servers::aws::{self, FakeAws};
use holdshort_mock_servers::scenes::{Twin, kubeadm_cluster};
use holdshort_mock_servers::{FakeApiServer, Fault, Reply, Server, azure};
use serde_json::json;

use crate::common::{Run, Shell};
use crate::create_with;

const HEALTH: &str = "--to 1.34.3 --only health/*";

fn cluster() -> (FakeApiServer, Shell) {
    let cluster = FakeApiServer::start("v1.33.4", kubeadm_cluster("v1.33.4", Twin::Healthy));
    let shell = Shell::logged_in(&cluster.kubeconfig());
    (cluster, shell)
}

#[track_caller]
fn require_line(run: &Run, parts: &[&str]) {
    let has_all = |line: &str| parts.iter().all(|part| line.contains(part));
    assert!(run.stderr.lines().any(has_all), "no line with {parts:?} in:\n{}", run.stderr);
}

#[test]
fn verbose_logs_each_request_each_retry_and_why_a_check_was_not_made() {
    let (cluster, shell) = cluster();
    let quiet = shell.check(HEALTH).exits(0);
    assert_eq!(quiet.stderr, "");

    cluster.reset();
    cluster.fail_times(1, "/api/v1/nodes", Fault::status(429));
    let run = shell.check(&format!("{HEALTH} -v")).exits(0);
    assert_eq!(run.checks(), quiet.checks());
    assert_eq!(run.stderr.matches("holdshort_http::log").count(), cluster.seen().len());
    require_line(&run, &["GET http", "/api/v1/nodes -> 429 in ", " ms"]);
    require_line(&run, &["retrying in 100 ms", "answers 429"]);
    require_line(&run, &["/api/v1/nodes -> 200 in "]);
    require_line(&run, &["drain/stall is skipped: ", "--only"]);
    run.never_says("DEBUG");

    require_line(&shell.run(&format!("-vv check {HEALTH}")), &["DEBUG", "health/node-not-ready passed"]);
}

#[test]
fn a_request_that_is_cut_off_is_logged() {
    let (cluster, shell) = cluster();
    cluster.fail("/api/v1/nodes", Fault::Hang);
    let run = shell.check(&format!("{HEALTH} -v --timeout 3s")).exits(3);
    require_line(&run, &["/api/v1/nodes -> no response after "]);
    require_line(&run, &["health/node-not-ready is unknown: ", "did not answer in time"]);
}

#[test]
fn the_variable_takes_a_level_or_crates_and_shows_no_other_library() {
    let with = |setting: &str, flags: &str| {
        let (_cluster, shell) = cluster();
        shell.env("HOLDSHORT_LOG", setting).check(&format!("{HEALTH} {flags}"))
    };
    let everything = with("trace", "").exits(0);
    everything.says("/api/v1/nodes -> 200");
    assert!(everything.stderr.lines().all(|line| line.contains(" holdshort")), "{}", everything.stderr);
    with("holdshort_engine=info", "").exits(0).says("is skipped: ").never_says("-> 200");
    with("holdshort-http=info, holdshort_runner=debug", "").exits(0).says("cluster{name=").says("-> 200");
    with("off", "-v").exits(0).says("-> 200");
    for nothing in ["", "off"] {
        assert_eq!(with(nothing, "").exits(0).stderr, "");
    }
    for mistake in ["verbose", "aws_config=trace", "holdshort=loud"] {
        with(mistake, "").exits(2).says("HOLDSHORT_LOG is").says("expected off, info, debug");
    }
}

#[test]
fn a_download_is_logged_without_its_credentials_its_query_or_the_path_of_a_redirect() {
    let server = Server::start(|request| match request.path.as_str() {
        "/tool.tgz" => Reply::redirect("/signed/s3cret/tool.tgz?signature=s3cret"),
        _ => Reply::new(404, ""),
    });
    let url = format!("http://me:s3cret@{}/tool.tgz?key=s3cret", server.address);
    let plan = create_with(json!([{"name": "tool", "url": url}]));
    let run = Shell::new().pipe(plan, "check - -vv --only artifact/*").exits(1);
    require_line(&run, &[&format!("{}/tool.tgz -> 30", server.address)]);
    require_line(&run, &[&format!("{} -> 404", server.address)]);
}

#[test]
fn the_requests_and_retries_of_the_aws_sdk_are_logged() {
    let scene = aws::scene::Scene::eks(2, 3);
    let (cloud, cluster) =
        (FakeAws::start(scene.aws), FakeApiServer::start(aws::scene::SERVER, scene.kubernetes));
    let shell = Shell::logged_in(&cluster.kubeconfig()).envs(aws::environment(&cloud.url("")));
    cloud.fail_times(1, "DescribeSubnets", Fault::status(503));
    let run = shell.env("HOLDSHORT_LOG", "trace").check("--to 1.34 --only aws/*").exits(0);
    require_line(&run, &["DescribeSubnets POST http://", "-> 503 in "]);
    require_line(&run, &["retrying DescribeSubnets, attempt 2"]);
    require_line(&run, &["DescribeSubnets POST http://", "-> 200 in "]);
    assert_eq!(run.stderr.matches(&format!("{}/", cloud.address)).count(), cloud.seen().len());
}

#[test]
fn the_requests_to_azure_are_logged() {
    let world = crate::azure::World::new(azure::scene::Scene::aks(2, 3));
    world.arm.fail_times(1, "upgradeProfiles", Fault::status(500));
    let run = world.shell.check("--to 1.34.3 --only azure/* -vv").exits(0);
    require_line(&run, &["retrying in 100 ms: Azure returned 500"]);
    require_line(&run, &["upgradeProfiles/default -> 200 in "]);
    run.never_says(azure::TOKEN);
}
