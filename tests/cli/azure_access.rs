//! Logging in to Azure, and what happens when a call to it fails.

use holdshort_mock_servers::azure::scene::{
    SIZE, Scene, cluster, compute, group, holder, instance, peering, regional, size, vnet,
};
use holdshort_mock_servers::azure::{CLIENT_SECRET, FEDERATED_TOKEN, TOKEN, entra, managed_identity};
use holdshort_mock_servers::scenes::{Twin, kubeadm_cluster};
use holdshort_mock_servers::{Fault, Reply, Server};
use serde_json::json;

use crate::azure::World;
use crate::clouds::sweep;
use crate::common::Shell;

const AZURE: &str = "--to 1.34.3 --only azure/*";

/// Something is wrong in the answer to every call.
fn broken() -> Scene {
    let mut scene = Scene::aks(2, 3);
    let azure = &mut scene.azure;
    azure.put(
        &vnet(),
        json!({"properties": {"virtualNetworkPeerings": [peering("to-hub", "Disconnected", "10.0.0.0/8")]}}),
    );
    azure.put(&format!("{}/usages/nodes", vnet()), json!({"currentValue": 4090.0}));
    azure.put(&regional("Compute", "usages/cores"), json!({"limit": 0}));
    azure.put(&regional("Network", "usages/StandardSkuPublicIpAddresses"), json!({"limit": 0}));
    azure.put(&size(SIZE), json!({"locationInfo": []}));
    azure.set(&cluster(), "/properties/agentPoolProfiles/0/enableNodePublicIP", json!(true));
    azure.set(&cluster(), "/properties/agentPoolProfiles/0/osSKU", json!("Windows2019"));
    azure.set(
        &format!("{}/upgradeProfiles/default", cluster()),
        "/properties/controlPlaneProfile/upgrades",
        json!(null),
    );
    azure.put(
        &format!("{}/providers/Microsoft.Authorization/locks/keep", group("MC_prod")),
        json!({"properties": {"level": "ReadOnly"}}),
    );
    azure.put(&compute("disks/pvc-0"), json!({"managedBy": holder(1, 0), "zones": ["4"]}));
    azure.put(&instance(1, 2), json!({"properties": {"provisioningState": "Failed"}}));
    scene
}

#[test]
fn a_call_that_fails_never_passes_a_check_or_hides_another_checks_finding() {
    sweep("azure", 12, || World::new(broken()), |world| (&world.arm, &world.shell));
}

#[test]
fn a_denied_call_spoils_only_its_own_check_and_names_the_permission() {
    let world = World::new(Scene::aks(2, 3));
    world.arm.fail("/Microsoft.Compute/locations/", Fault::status(403));
    let run = world.shell.check(AZURE).exits(3);
    assert_eq!(run.with_status("unknown"), ["azure/vcpu-quota"]);
    run.says("grant Microsoft.Compute/locations/usages/read");
}

#[test]
fn calls_grow_with_pages_and_passing_faults_are_ridden_out() {
    let calls = |disks| {
        let world = World::new(Scene::aks(8, disks));
        world.shell.check(AZURE).exits(0);
        world.arm.seen().len()
    };
    assert_eq!([calls(100), calls(250)], [calls(1), calls(1) + 2]);

    let world = World::new(Scene::aks(2, 3));
    for fault in
        [Fault::Reply(Reply::new(429, "").with("retry-after", "0")), Fault::status(503), Fault::Reset]
    {
        world.arm.fail_times(2, "/skus", fault);
        world.shell.check(AZURE).exits(0);
    }
}

#[test]
fn the_token_follows_no_link_or_redirect_to_another_host() {
    let (world, other) =
        (World::new(Scene::aks(2, 3)), Server::start(|_| Reply::json(200, &json!({"value": []}))));
    for reply in [
        Reply::json(200, &json!({"value": [], "nextLink": other.url("/next")})),
        Reply::redirect(&other.url("/moved")),
    ] {
        world.arm.reset();
        world.arm.fail("/locks", Fault::Reply(reply));
        assert_eq!(world.shell.check(AZURE).exits(3).with_status("unknown"), ["azure/lock"]);
    }
    assert!(other.seen().is_empty());
}

#[test]
fn azure_is_asked_only_when_it_is_named() {
    let world =
        World::new(Scene { kubernetes: kubeadm_cluster("v1.33.4", Twin::Healthy), ..Scene::aks(1, 0) });
    let run = world.shell.check("--to 1.34.3 --skip artifact/*").exits(0);
    assert_eq!(run.outcome("azure/lock"), "skipped not-applicable");

    let create = "{holdshort: 1, action: create, cluster: {platform: aks}, kubernetes: {to: 1.34}}";
    world.shell.pipe(create, "check -").exits(3).says("cluster.azure.subscription");
    world.shell.pipe(create, "check - --offline").exits(0);
    world
        .shell
        .pipe(create.replace("aks}", "aks, azure: {subscription: ../x}}"), "check -")
        .exits(3)
        .says("does not name a subscription");
    assert!(world.arm.seen().is_empty());
}

#[test]
fn logs_in_with_the_cli_and_again_when_the_token_expires() {
    let world = World::anonymous(Scene::aks(2, 3));
    let nothing = world.shell.run(&format!("check {AZURE}")).exits(3);
    assert_eq!(nothing.says("az login").stdout.matches("no Azure credentials were found").count(), 1);
    assert!(world.arm.seen().is_empty() && world.shell.proxy.seen().is_empty());

    let grant = r#"{"accessToken": "'$token'", "expires_on": 4102444800, "tokenType": "Bearer"}"#;
    world.shell.script(
        "az",
        &format!("token={TOKEN}; [ -f ~/calls ] || token=old-s3cret; echo >> ~/calls; echo '{grant}'"),
    );
    world.shell.check(AZURE).exits(0);
    assert_eq!(world.shell.read("calls").lines().count(), 2);
}

#[test]
fn logs_in_as_a_service_principal_a_workload_or_a_managed_identity() {
    let (authority, certificate) = entra();
    let logged_in = |name, value: &dyn Fn(&Shell) -> String| {
        let world = World::anonymous(Scene::aks(2, 3));
        world.shell.write("entra.pem", &certificate);
        world.shell.write("federated", FEDERATED_TOKEN);
        let (value, trusted) = (value(&world.shell), world.shell.path("entra.pem").display().to_string());
        let shell = world
            .shell
            .env("SSL_CERT_FILE", trusted)
            .env("AZURE_AUTHORITY_HOST", format!("https://{}", authority.address));
        shell
            .env("AZURE_TENANT_ID", "tenant")
            .env("AZURE_CLIENT_ID", "client")
            .env("IDENTITY_HEADER", "h")
            .env(name, value)
            .check(AZURE)
    };
    logged_in("AZURE_CLIENT_SECRET", &|_| CLIENT_SECRET.into()).exits(0);
    logged_in("AZURE_CLIENT_SECRET", &|_| "wrong-s3cret".into())
        .exits(3)
        .says("the service principal returned no token (AADSTS7000215)");
    logged_in("AZURE_FEDERATED_TOKEN_FILE", &|shell| shell.path("federated").display().to_string()).exits(0);
    logged_in("AZURE_CLIENT_CERTIFICATE_PATH", &|_| "client.pem".into()).exits(3).says("with a certificate");
    let identity = managed_identity();
    logged_in("IDENTITY_ENDPOINT", &|_| identity.url("/msi/token")).exits(0);
    logged_in("HOLDSHORT_AZURE_TOKEN", &|_| "expired-s3cret".into())
        .exits(3)
        .says("ExpiredAuthenticationToken");
}

#[test]
fn the_clis_login_is_kept_where_the_sdk_cannot_use_the_managed_identity() {
    let (world, identity) = (World::anonymous(Scene::aks(2, 3)), managed_identity());
    let grant = format!(r#"{{"accessToken": "{TOKEN}", "expires_on": 4102444800, "tokenType": "Bearer"}}"#);
    world.shell.script("az", &format!("echo '{grant}'"));
    // A machine of Azure Arc sets these two.
    let shell =
        world.shell.env("IDENTITY_ENDPOINT", identity.url("/token")).env("IMDS_ENDPOINT", identity.url(""));
    shell.check(AZURE).exits(0);
    assert!(identity.seen().is_empty());
}
