//! The files of other tools, which are in `testdata/files`.

use serde_json::{Value, json};

use crate::common::{Run, Shell};

const FILES: [&str; 7] = [
    "aks-engine.json",
    "cluster-api.yaml",
    "eksctl.yaml",
    "kops.yaml",
    "kubeadm.yaml",
    "terraform.json",
    "upgrade-controller.yaml",
];
const OFFLINE: &str = "--offline --skip version/end-of-life";

fn text(name: &str) -> String {
    std::fs::read_to_string(format!("{}/testdata/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn check(content: impl AsRef<[u8]>, more: &str) -> Run {
    let shell = Shell::new();
    shell.write("file", content);
    shell.check(&format!("file {OFFLINE} {more}"))
}

/// Each value that is set, with its line.
fn reading(run: &Run) -> Vec<String> {
    let mut lines = Vec::new();
    for cluster in run.json()["clusters"].as_array().unwrap() {
        let provenance = &cluster["plan"]["provenance"];
        for (path, origin) in provenance["origins"].as_object().unwrap() {
            let value =
                cluster["plan"].pointer(&format!("/{}", path.replace(['.', '['], "/").replace(']', "")));
            let value = provenance["unsettled"].get(path).or(value).unwrap_or(&Value::Null);
            lines.push(format!("{path} = {value} @{}", origin.get("line").unwrap_or(origin)));
        }
        lines.extend(
            cluster["findings"]
                .as_array()
                .unwrap()
                .iter()
                .map(|found| format!("{} {} {}", found["severity"], found["check"], found["subject"])),
        );
    }
    lines
}

#[test]
fn each_format_is_read_with_the_line_of_every_value() {
    let readings = FILES.map(|name| format!("{name}\n  {}", reading(&check(text(name), "")).join("\n  ")));
    insta::assert_snapshot!("readings", readings.join("\n"));
}

#[test]
fn a_file_as_windows_and_editors_save_it_reads_like_a_clean_one() {
    let without_lines = |run: Run| {
        Vec::from_iter(reading(&run).iter().map(|line| line.split(" @").next().unwrap().to_owned()))
    };
    for clean in FILES.map(text) {
        let (crlf, expected) = (clean.replace('\n', "\r\n"), without_lines(check(&clean, "")));
        let utf16 = format!("\u{feff}{crlf}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in [
            format!("\u{feff}{crlf}").into_bytes(),
            utf16,
            format!("\n \n{}", clean.replace('\n', " \n\n")).into_bytes(),
        ] {
            assert_eq!(without_lines(check(saved, "")), expected);
        }
    }
}

#[test]
fn the_founding_incidents_are_caught_from_the_file_alone() {
    let kops = check(text("kops.yaml"), "--create").exits(1);
    assert_eq!(
        kops.findings(),
        ["blocker pitfall/node-termination-handler-region Component/aws-node-termination-handler"]
    );
    assert_eq!(
        check(text("kops.yaml").replace("ap-southeast-5", "eu-west-1"), "--create").findings(),
        [""; 0]
    );

    let upgrade = check(text("aks-engine.json"), "--to 1.8.1").exits(1);
    assert_eq!(upgrade.findings(), ["blocker version/never-released Component/etcd"]);
    upgrade.says("did you mean 2.2.5");
    assert_eq!(upgrade.cluster()["plan"]["kubernetes"]["from"], "1.7.7");
}

#[test]
fn files_in_a_folder_join_and_a_plan_adds_to_them() {
    let shell = Shell::new();
    for (index, document) in text("kops.yaml").split("---\n").enumerate() {
        shell.write(&format!("prod/{index}/part.yaml"), document);
    }
    shell.write("prod/values.yaml", "replicas: {{ .count }\n");
    shell.write(
        "prod/holdshort.yaml",
        "holdshort: 1\nkubernetes: {from: 1.29.9}\ncomponents: [{name: etcd, version: 2.5.2}]",
    );
    let run = shell.check(&format!("prod {OFFLINE}"));
    let plan = &run.cluster()["plan"];
    assert_eq!(
        [&plan["kubernetes"]["from"], &plan["kubernetes"]["to"], &plan["pools"][0]["name"]],
        ["1.29.9", "1.30.5", "nodes"]
    );
    assert_eq!(run.json()["clusters"].as_array().unwrap().len(), 1);
    run.says("version/never-released");
}

#[test]
fn flags_fill_what_is_missing_and_nothing_is_guessed() {
    let unset = text("eksctl.yaml").replace("  version: \"1.34\"\n", "");
    assert_eq!(
        check(&unset, "").exits(3).cluster()["plan"]["provenance"]["unsettled"]["kubernetes.to"],
        "unset"
    );
    assert_eq!(check(&unset, "--to 1.34").cluster()["plan"]["kubernetes"]["to"], "1.34");
    let filled = check(text("cluster-api.yaml"), "--region eu-north-1").cluster()["plan"].take();
    assert_eq!(
        (&filled["cluster"]["region"], &filled["provenance"]["unsettled"]["cluster.region"]),
        (&json!("eu-north-1"), &Value::Null)
    );
    let number = check(text("eksctl.yaml").replace("\"1.34\"", "1.30"), "");
    assert_eq!(number.says("plan/rejected-by-tool").cluster()["plan"]["kubernetes"]["to"], "1.30");
}

#[test]
fn a_file_with_no_cluster_says_what_it_appears_to_be() {
    for (content, what) in [
        ("resource \"aws_eks_cluster\" \"main\" {\n}\n", "Terraform's source"),
        ("PK\x03\x04", "a binary Terraform plan"),
        ("apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n", "--manifests"),
        (&text("kops.yaml").replace("1.30.5", "{{ .version }}"), "file:9"),
        (&text("aks-engine.json").replace("\"Kubernetes\"", "\"DCOS\""), "DCOS"),
        (text("terraform.json").split_at(900).0, "cut short"),
    ] {
        check(content, "").exits(2).says(what);
    }
}

#[test]
fn manifests_come_from_files_folders_lists_json_and_standard_input() {
    let object = |api: &str, kind: &str, name: &str| json!({"apiVersion": api, "kind": kind, "metadata": {"name": name}});
    let shell = Shell::new();
    shell.write("app/a.yml", "kind: Secret\napiVersion: v1\ndata: {key: s3cret}\n---\n# old\napiVersion: batch/v1beta1\nkind: CronJob\nmetadata:\n  name: a\n");
    shell.write("app/more/b.json", json!({"apiVersion": "v1", "kind": "List", "items": [object("policy/v1beta1", "PodDisruptionBudget", "b"), object("batch/v1", "CronJob", "fine")]}).to_string());
    let arguments = "check --offline --to 1.25 --only api/removed-in-file --format json --manifests";
    let run = shell
        .pipe(
            object("extensions/v1beta1", "Ingress", "c").to_string(),
            &format!("{arguments} app --manifests -"),
        )
        .exits(1);
    assert_eq!(
        run.findings(),
        ["CronJob/a", "Ingress/c", "PodDisruptionBudget/b"]
            .map(|subject| format!("blocker api/removed-in-file {subject}"))
    );
    run.says("app/a.yml:6");
    shell.write(
        "chart/web.yaml",
        "{{- if .Values.web }}\napiVersion: apps/v1\nkind: Deployment\n{{- end }}\n",
    );
    assert_ne!(shell.run(&format!("{arguments} chart")).says("chart/web.yaml:1").code, 0);
}

#[test]
fn nothing_that_may_change_the_verdict_is_dropped_in_silence() {
    let eks = text("terraform.json");
    check(&eks, "--to 1.35").exits(2).says("--to is 1.35, but the Terraform plan has 1.34");
    let stray =
        check(eks.replace("helm_release.dns\", \"module_address\": \"module.aws", "helm_release.dns"), "");
    assert!(stray.says("cannot be tied to one cluster").outcome("plan/pool-version").starts_with("unknown"));
    let gates = check(text("kubeadm.yaml").replace("TTLAfterFinished=true", "${GATES}"), "").exits(3);
    assert_eq!(gates.outcome("plan/removed-setting"), "unknown unsettled");

    let patch = "apiVersion: controlplane.cluster.x-k8s.io/v1beta1\nkind: KubeadmControlPlane\nmetadata: {name: shop-control-plane}\nspec: {version: v1.99.0}";
    for (beside, words) in [
        (patch.as_bytes(), "kustomize build"),
        (b"apiVersion: upgrade.cattle.io/v1\nkind: Plan\nmetadata: {name: servers}\nspec: {version: v1.99.0}", "kustomize build"),
        (b"apiVersion: eksctl.io/v1alpha5 # caf\xe9", "UTF-8"),
        (b"{\"@level\":\"info\"}", "terraform show -json"),
    ] {
        let shell = Shell::new();
        shell.write("all/base.yaml", text("cluster-api.yaml"));
        shell.write("all/more.yaml", beside);
        shell.check("all --offline").exits(2).says("more.yaml").says(words);
    }
}

#[test]
fn two_clusters_plans_in_one_folder_stay_apart() {
    let (shell, plans) =
        (Shell::new(), text("upgrade-controller.yaml").replace("concurrency: 2", "concurrency: 1"));
    shell.write("all/prod.yaml", plans.replace("1.34.2", "1.33.6"));
    shell.write("all/staging.yaml", plans);
    assert_eq!(
        shell.check(&format!("all {OFFLINE}")).exits(0).json()["clusters"].as_array().unwrap().len(),
        2
    );
}

#[test]
fn nested_lists_are_opened_and_a_patch_that_deletes_is_no_use() {
    let old = "{apiVersion: policy/v1beta1, kind: PodSecurityPolicy, metadata: {name: a}";
    let check =
        |text: String| Shell::new().pipe(text, "check --offline --to 1.25 --only api/* --manifests -").code;
    assert_eq!(check(format!("kind: Template\nobjects: [{{kind: List, items: [{old}}}]}}]")), 1);
    assert_eq!(check(format!("{old}, $patch: delete}}\n---\n{{apiVersion: v1, kind: Pod}}")), 0);
}

#[test]
fn every_plan_that_adds_to_a_cluster_counts() {
    let shell = Shell::new();
    shell.write("all/cluster.yaml", text("eksctl.yaml"));
    shell.write("all/more.yaml", "holdshort: 1\nsteps: [{id: upgrade, run: [eksctl]}]");
    shell.write("all/where.yaml", "holdshort: 1\ncluster: {context: prod}");
    let plan = shell.run("inspect all --format json").exits(0).json()["plans"][0].take();
    assert_eq!((&plan["steps"][0]["id"], &plan["cluster"]["context"]), (&json!("upgrade"), &json!("prod")));
}

#[test]
fn an_address_whose_password_would_show_is_refused() {
    let mut model: Value = serde_json::from_str(&text("aks-engine.json")).unwrap();
    let config = &mut model["properties"]["orchestratorProfile"]["kubernetesConfig"];
    config["etcdVersion"] = json!("3.3.25");
    config["etcdDownloadURLBase"] = json!("https://me:12/s3cret@mirror.example/etcd");
    check(model.to_string(), "").exits(2).says("percent-encode");
}

#[test]
fn a_report_is_told_from_a_plan() {
    check(check(text("eksctl.yaml"), "").stdout, "").exits(2).says("a holdshort report");
}
