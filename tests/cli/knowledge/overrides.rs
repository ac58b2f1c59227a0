//! A file in `--data` adds to the built-in data or corrects it, and an older one hides nothing.

use holdshort_engine::knowledge::Knowledge;
use holdshort_mock_servers::scenes::Mirrors;

use crate::common::{Run, Shell};

const SOURCES: &str = "sources: [https://example.com]";

fn built_in(path: &str) -> String {
    std::fs::read_to_string(format!("{}/checks/data/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Checks a plan offline, with one file in the data folder.
fn check(path: &str, content: &str, plan: &str, flags: &str) -> Run {
    let shell = Shell::new().env("HOLDSHORT_DATA", "data");
    shell.write(&format!("data/{path}"), content);
    shell.write("plan.yaml", format!("holdshort: 1\n{plan}"));
    for (name, api, kind) in
        [("job", "batch/v1beta1", "CronJob"), ("widget", "example.com/v1beta1", "Widget")]
    {
        shell.write(
            &format!("{name}.yaml"),
            format!("apiVersion: {api}\nkind: {kind}\nmetadata: {{name: a}}"),
        );
    }
    shell.check(&format!("plan.yaml --offline {flags}"))
}

#[test]
fn an_older_table_of_apis_hides_no_removal_and_keeps_its_own() {
    let run = |header: &str, rows: &str, manifest: &str| {
        let table = format!("{header}\nremovals: [{rows}]\nof_operators: []");
        let flags = format!("--only api/removed-in-file --manifests {manifest}.yaml");
        check("apis.yaml", &table, "kubernetes: {from: 1.24.17, to: 1.25.16}", &flags)
    };
    let put_off = "{api: batch/v1beta1, kind: CronJob, resource: cronjobs, removed: '1.30'}";
    let own = "{api: example.com/v1beta1, kind: Widget, resource: widgets, removed: '1.25'}";
    let [older, newer] = ["2022-01-01", "2031-01-01"].map(|day| format!("as_of: {day}\nthrough: '1.37'"));
    for header in [&older, &newer, "through: '1.24'"] {
        run(header, "", "job").exits(1).says("CronJob is not served from 1.25 on");
        run(header, own, "widget").exits(1).says("Widget is not served from 1.25 on");
        run(header, "", "widget").exits(0);
    }
    run(&older, put_off, "job").exits(1);
    run("through: '1.37'", put_off, "job").exits(1);
    run("as_of: 2031-01-01\nthrough: '1.30'", put_off, "job").exits(1);
    run(&newer, put_off, "job").exits(0).says("will be removed in 1.30");
}

#[test]
fn an_older_table_of_settings_hides_no_removal() {
    let run = |day: &str, flags: &str| {
        let shell = Shell::new();
        shell.write(
            "data/settings.yaml",
            format!(
                "as_of: {day}\nthrough: '1.37'\nflags: {flags}\nadmission_plugins: {{}}\nfeature_gates: {{}}\n\
                 kubeadm_feature_gates: {{}}\nconfig_versions: []"
            ),
        );
        shell.write(
            "plan.yaml",
            "holdshort: 1\nkubernetes: {to: 1.34.3}\nsettings: [{of: kubelet, kind: flag, name: network-plugin}]",
        );
        shell.check("plan.yaml --offline --only plan/removed-setting --data data")
    };
    let put_off = "{kubelet: {'1.36': [network-plugin]}}";
    run("2022-01-01", "{}").exits(1);
    run("2022-01-01", put_off).exits(1).says("since 1.24");
    run("2031-01-01", put_off).exits(0);
}

fn keda(path: &str, day: &str, rest: &str, component: &str, to: &str) -> Run {
    let table = format!(
        "holdshort: 1\nname: keda\nimages: [kedacore/keda]\nas_of: {day}\nbasis: supported\n{SOURCES}\n{rest}"
    );
    let plan = format!("kubernetes: {{to: {to}}}\ncomponents: [{{name: keda, {component}}}]");
    check(path, &table, &plan, "--only addon/known-to-fail --only addon/unsupported")
}

#[test]
fn an_older_table_of_an_addon_hides_no_failure_and_a_newer_one_can_withdraw_it() {
    let rows = "releases: [{version: '2.8', min: '1.17', max: '1.34'}]";
    let withdrawn = format!("{rows}\nfails: []");
    let failure = "{versions: [2.20.1], kubernetes: ['1.34'], why: Ours., source: https://example.com}";
    let one_more = format!("{rows}\nfails: [{failure}]");
    for path in ["addons/keda.yaml", "addons/ours.yml"] {
        let run = |day, rest| keda(path, day, rest, "version: 2.8.2", "1.34.3");
        assert_eq!(run("2022-01-01", &withdrawn).exits(1).findings().len(), 1);
        run("2031-01-01", rows).exits(1).says("keda 2.8.2 fails on Kubernetes 1.34");
        run("2031-01-01", &one_more).exits(1).says("keda 2.8.2 fails on Kubernetes 1.34");
        assert_eq!(run("2031-01-01", &withdrawn).exits(0).findings(), [""; 0]);
    }
}

#[test]
fn the_newer_row_of_an_addon_wins_and_the_rows_of_both_tables_count() {
    let run = |day, rest, version| keda("addons/keda.yaml", day, rest, version, "1.34.3");
    let widened = "releases: [{version: '2.17', min: '1.30', max: '1.34'}]";
    run("2022-01-01", widened, "version: 2.17.3").says("keda 2.17.3 is not tested on Kubernetes 1.34");
    assert_eq!(run("2031-01-01", widened, "version: 2.17.3").exits(0).findings(), [""; 0]);
    run("2031-01-01", widened, "version: 2.16.1").says("keda 2.16.1 is not supported on Kubernetes 1.34");
    let own = "releases: []\nfails: [{versions: [2.20.1], kubernetes: ['1.34'], why: Ours., source: https://example.com}]";
    run("2022-01-01", own, "version: 2.20.1").exits(1).says("Ours.");
    run("2022-01-01", own, "version: 2.20.2").exits(0);
}

#[test]
fn a_copy_of_the_same_date_keeps_what_the_built_in_table_has_gained() {
    let table = built_in("addons/cert-manager.yaml").replace("shares_chart_version: true", "");
    let plan = "kubernetes: {to: 1.34.3}\ncomponents: [{name: cert-manager, chart: true, version: 1.4.0}]";
    check("addons/cert-manager.yaml", &table, plan, "--only addon/known-to-fail").exits(1);
}

fn never_released(list: &str, to: &str) -> Run {
    let plan = format!("kubernetes: {{to: {to}}}");
    check("releases/kubernetes.yaml", list, &plan, "--only version/never-released")
}

#[test]
fn a_release_list_that_is_cut_short_blocks_no_real_release() {
    for day in ["2022-01-01", "2031-01-01"] {
        let list = format!(
            "holdshort: 1\nname: kubernetes\nas_of: {day}\n{SOURCES}\nlines:\n\
             - {{line: '1.32', closed: true, releases: 1.32.0 1.32.1}}\n\
             - {{line: '1.34', closed: true, releases: 1.34.0}}\n\
             - {{line: '1.37', closed: false, releases: 1.37.40}}\n\
             - {{line: '1.60', closed: false, releases: 1.60.0}}"
        );
        for real in ["1.32.13", "1.33.4", "1.34.3", "1.37.40", "1.60.0"] {
            assert_eq!(never_released(&list, real).exits(0).outcome("version/never-released"), "passed");
        }
        for unknown in ["1.34.39", "1.37.39", "1.59.0"] {
            let run = never_released(&list, unknown);
            assert_eq!(run.never_says(day).outcome("version/never-released"), "unknown beyond-data");
        }
        never_released(&list, "1.32.41").exits(1).says("no such release");
    }
}

#[test]
fn a_complete_release_list_can_close_a_line_or_open_it() {
    let list = built_in("releases/kubernetes.yaml");
    never_released(&list, "1.34.39").exits(3);
    never_released(&list.replace("closed: false", "closed: true"), "1.34.39").exits(1);
    never_released(&list.replace("closed: true", "closed: false"), "1.32.41").exits(3);
}

#[test]
fn an_older_table_of_support_dates_hides_no_end_of_life() {
    let run = |date: &str| {
        let table = format!("{date}\n{SOURCES}\naks: []\neks: [{{line: '1.30', standard: 2031-01-01}}]");
        let plan = "cluster: {platform: eks}\nkubernetes: {to: '1.30'}";
        check("support.yaml", &table, plan, "--only version/end-of-life --fail-on warning")
    };
    run("").exits(1).says("ended on 2025-07-23");
    run("as_of: 2022-01-01").exits(1);
    run("as_of: 2031-01-01").exits(0);
}

#[test]
fn an_older_table_of_bundles_does_not_change_what_kubeadm_ships() {
    let mirrors = Mirrors::start();
    let run = |date: &str| {
        let shell = Shell::new().env("HOLDSHORT_MIRRORS", mirrors.setting());
        shell.write(
            "data/bundles.yaml",
            format!("{date}\nrke2: []\nkubeadm: [{{since: 1.34.0, through: 1.34.3, etcd: 3.5.99-0}}]"),
        );
        shell.check("--create --platform kubeadm --to 1.34.3 --data data --only artifact/missing")
    };
    run("").exits(0).never_says("3.5.99");
    run("as_of: 2031-01-01").exits(1).says("etcd:3.5.99-0");
}

#[test]
fn an_older_table_of_regions_neither_hides_a_fault_nor_makes_one_up() {
    let run = |newest: &str, version: &str| {
        let table = format!(
            "name: eksctl\n{SOURCES}\noldest: 0.1.31\nnewest: {newest}\nregions: {{ap-southeast-5: 0.100.0}}"
        );
        let plan = |region: &str| {
            format!(
                "cluster: {{region: {region}}}\nkubernetes: {{to: '1.34'}}\ncomponents: [{{name: eksctl, version: {version}}}]"
            )
        };
        ["ap-southeast-5", "eu-west-1"].map(|region| {
            check("regions/eksctl.yaml", &table, &plan(region), "--only pitfall/eksctl-region").code
        })
    };
    assert_eq!(run("0.190.0", "0.187.0"), [1, 0]);
    assert_eq!(run("9.0.0", "0.187.0"), [0, 0]);
}

#[test]
fn an_older_copy_of_a_pitfall_can_only_add_to_the_built_in_one() {
    let original = built_in("pitfalls/longhorn-manager-panics.yaml");
    let copy = original.replace(r#"["1.10.0", "1.10.1"]"#, "[1.9.0, 1.10.0]");
    let findings = |pitfall: &str, version: &str| {
        let plan =
            format!("kubernetes: {{to: '1.34'}}\ncomponents: [{{name: longhorn, version: {version}}}]");
        let path = "pitfalls/longhorn-manager-panics.yaml";
        check(path, pitfall, &plan, "--only pitfall/longhorn-manager-panics").findings()
    };
    let counts = |date: &str| {
        let pitfall = format!("{date}\n{copy}");
        ["1.9.0", "1.10.0", "1.10.1", "1.10.2"].map(|version| findings(&pitfall, version).len())
    };
    assert_eq!(counts(""), [1, 1, 1, 0]);
    assert_eq!(counts("as_of: 2022-01-01"), [1, 1, 1, 0]);
    assert_eq!(counts("as_of: 2031-01-01"), [1, 1, 0, 0]);
    for (severity, expected) in [("note", "warning"), ("blocker", "blocker")] {
        assert_eq!(
            findings(&original.replace("severity: warning", &format!("severity: {severity}")), "1.10.0"),
            [format!("{expected} pitfall/longhorn-manager-panics Component/longhorn")]
        );
    }
}

#[test]
fn each_override_is_listed_with_whether_it_is_older() {
    let mut data = holdshort_checks::data();
    let keda = built_in("addons/keda.yaml");
    let files = [
        (
            "addons/gate.yaml",
            keda.replace("name: keda", "name: gate").replace("as_of: 20", "as_of: 19"),
            false,
        ),
        ("addons/keda.yaml", keda.replace("as_of: 20", "as_of: 19"), true),
        ("apis.yaml", built_in("apis.yaml"), false),
        ("pitfalls/copy.yaml", built_in("pitfalls/eksctl-region.yaml"), true),
    ];
    for (path, text, _) in &files {
        data.add(path.to_string(), text.clone().into_bytes()).unwrap();
    }
    let engine = holdshort::Holdshort::new().engine(&Default::default()).unwrap();
    let knowledge = Knowledge::read(&data, engine.registry()).unwrap();
    let listed = knowledge.overrides().iter();
    let listed =
        listed.map(|file| (&*file.path, String::from_utf8(file.bytes.clone()).unwrap(), file.is_older));
    assert_eq!(Vec::from_iter(listed), files);
}
