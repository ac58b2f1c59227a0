//! Renders the report as SARIF 2.1.0, for code scanning tools.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use holdshort_model::report::{ClusterReport, Report};
use holdshort_model::text::{count, join_truncated, printable};
use holdshort_model::{Finding, Gap, Location, Severity};
use serde_json::{Value, json};

use super::digest::Digest;
use super::{changes, summary};

/// GitHub rejects a SARIF run that has more results than this.
const MAX_RESULTS: usize = 25_000;
/// The rule of the results that say what could not be checked.
const INCOMPLETE: &str = "incomplete";

/// A finding, or a gap that withholds go.
struct Alert<'a> {
    rule: &'a str,
    severity: Severity,
    cluster: &'a str,
    subject: String,
    lines: Vec<String>,
    location: Option<Location>,
    fingerprint: String,
    waiver: Option<String>,
}

pub fn render(report: &Report) -> Value {
    let mut alerts = alerts(report);
    alerts.sort_by_key(|alert| Reverse(alert.severity));
    let mut notifications = notifications(report);
    if alerts.len() > MAX_RESULTS {
        let cut = count(alerts.len() - MAX_RESULTS, "result");
        let text = format!("This file leaves out the least severe {cut}. The JSON report has them all.");
        notifications.push(json!({"level": "warning", "message": message(&text)}));
        alerts.truncate(MAX_RESULTS);
    }
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "holdshort", "version": env!("CARGO_PKG_VERSION"), "rules": rules(report, &alerts)}},
            // GitHub drops every result of an unsuccessful run, so an incomplete check says so in results of its own.
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": notifications}],
            "results": Vec::from_iter(alerts.iter().map(result)),
            "automationDetails": {"description": message(&summary(report))},
            "properties": {"verdict": report.verdict, "partial": report.partial},
        }],
    })
}

/// The headline, and for one cluster what will change.
fn summary(report: &Report) -> String {
    let table = summary::single_cluster(report).and_then(changes::ChangeTable::of).map(|table| table.lines());
    let lines = [format!("{} {}", report.verdict, summary::title(report))]
        .into_iter()
        .chain(table.into_iter().flatten());
    Vec::from_iter(lines).join(". ")
}

fn rules(report: &Report, alerts: &[Alert]) -> Vec<Value> {
    let rule =
        |id: &str, help: &str| json!({"id": id, "shortDescription": {"text": id}, "help": message(help)});
    let findings = report.clusters.iter().flat_map(|cluster| &cluster.findings);
    let by_check: BTreeMap<_, _> = findings.map(|finding| (&finding.check, finding)).collect();
    let mut rules = Vec::new();
    for (id, finding) in by_check {
        let described = rules.push_mut(rule(id, &format!("Run: holdshort explain {id}")));
        if let Some(url) = finding.references.iter().find(|url| summary::is_link(url)) {
            set(described, "helpUri", json!(url));
        }
    }
    if alerts.iter().any(|alert| alert.rule == INCOMPLETE) {
        rules.push(rule(INCOMPLETE, "Something could not be checked, so the verdict cannot be go."));
    }
    rules
}

fn alerts(report: &Report) -> Vec<Alert<'_>> {
    let mut alerts = Vec::new();
    for cluster in &report.clusters {
        // A finding with no location of its own is shown at the line of the plan that requests the change.
        let origins = &cluster.plan.provenance.origins;
        let target = origins
            .get("kubernetes.to")
            .into_iter()
            .chain(origins.values())
            .find_map(|origin| origin.location());
        for finding in &cluster.findings {
            alerts.push(of_finding(cluster, finding, finding.location.clone().or_else(|| target.clone())));
        }
        for (detail, gap) in gaps_that_withhold_go(cluster) {
            let objects = (!gap.objects.is_empty()).then(|| join_truncated(&gap.objects));
            let remedy = (!gap.remedy.is_empty()).then(|| format!("Fix: {}", gap.remedy));
            let mut alert = not_checked(&cluster.name, detail, target.clone());
            alert.lines.extend(objects.into_iter().chain(remedy));
            alerts.push(alert);
        }
    }
    alerts.extend(report.missing.iter().map(|name| not_checked(name, summary::MISSING, None)));
    alerts
}

fn of_finding<'a>(cluster: &'a ClusterReport, finding: &'a Finding, location: Option<Location>) -> Alert<'a> {
    let waiver = finding.waiver.as_ref().map(summary::waiver_terms);
    let mut lines = vec![format!("{}: {}", cluster.name, finding.message)];
    lines.extend(waiver.iter().map(|granted| format!("This {} is waived {granted}", finding.severity)));
    lines.extend(summary::evidence(finding));
    lines.push(format!("Fix: {}", finding.fix));
    Alert {
        rule: &finding.check,
        // GitHub ignores suppressions, and would show a waived blocker as an open error.
        severity: if waiver.is_some() { Severity::Note } else { finding.severity },
        cluster: &cluster.name,
        subject: finding.subject.clone(),
        lines,
        location,
        fingerprint: Finding::fingerprint(&finding.fingerprint, &cluster.name, ""),
        waiver,
    }
}

/// Returns one gap for each cause, however many checks it affects.
fn gaps_that_withhold_go(cluster: &ClusterReport) -> BTreeMap<&str, &Gap> {
    let gaps = cluster.checks.iter().filter(|check| check.makes_incomplete).flat_map(|check| &check.gaps);
    let gaps = gaps.filter(|gap| gap.is_unknown() && (cluster.strict || !gap.strict_only));
    gaps.map(|gap| (gap.detail.as_str(), gap)).collect()
}

fn not_checked<'a>(cluster: &'a str, detail: &str, location: Option<Location>) -> Alert<'a> {
    Alert {
        rule: INCOMPLETE,
        severity: Severity::Blocker,
        cluster,
        subject: format!("Cluster/{cluster}"),
        lines: vec![format!("{cluster}: not checked: {detail}")],
        location,
        fingerprint: Finding::fingerprint(INCOMPLETE, cluster, detail),
        waiver: None,
    }
}

fn set(object: &mut Value, key: &str, value: Value) {
    if let Some(fields) = object.as_object_mut() {
        fields.insert(key.to_owned(), value);
    }
}

/// In SARIF's plain text, brackets make links and braces make placeholders.
fn message(text: &str) -> Value {
    let lines =
        text.split('\n').map(|line| line.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]"));
    json!({"text": Vec::from_iter(lines).join("\n").replace('{', "{{").replace('}', "}}")})
}

fn result(alert: &Alert) -> Value {
    let level = match alert.severity {
        Severity::Blocker => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    };
    // GitHub refuses a result that has no file, but does not require the file to exist.
    let (uri, line) = match alert.location.as_ref().filter(|at| at.file != "<stdin>") {
        Some(at) => (uri(&at.file), at.line.max(1)),
        None => (uri(&format!("clusters/{}", alert.cluster.replace('/', "_"))), 1),
    };
    let lines = Vec::from_iter(alert.lines.iter().map(|line| printable(line)));
    let waivers =
        alert.waiver.iter().map(|granted| json!({"kind": "external", "justification": printable(granted)}));
    json!({
        "ruleId": alert.rule,
        "level": level,
        "message": message(&lines.join("\n")),
        "locations": [{
            "logicalLocations": [{"fullyQualifiedName": printable(&alert.subject), "kind": "resource"}],
            "physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}},
        }],
        // GitHub reads only the second key. Without it, GitHub would hash the source line, and merge the findings on
        // the same line.
        "partialFingerprints": {"holdshort/v1": alert.fingerprint, "primaryLocationLineHash": alert.fingerprint},
        "suppressions": Vec::from_iter(waivers),
    })
}

/// Relative to the working directory where it can be, which is what code scanning matches with the repository.
fn uri(file: &str) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let path = std::path::Path::new(file);
    let path = path.strip_prefix(&here).or(path.strip_prefix(".")).unwrap_or(path).to_string_lossy();
    let segments =
        path.split('/').map(|part| url::form_urlencoded::byte_serialize(part.as_bytes()).collect::<String>());
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    format!("{scheme}{}", Vec::from_iter(segments).join("/").replace('+', "%20"))
}

fn notifications(report: &Report) -> Vec<Value> {
    let gaps = Digest::of(report).gaps.into_iter().map(|gap_group| {
        let (label, detail) = gap_group.heading();
        let clusters = gap_group.clusters.brief().map(|names| format!(" In {names}.")).unwrap_or_default();
        (
            if gap_group.makes_incomplete { "error" } else { "note" },
            format!("{label}: {detail}.{clusters} Affects {}.", gap_group.affects),
        )
    });
    let missing = report.missing.iter().map(|name| ("error", format!("{name}: {}", summary::MISSING)));
    let idle = summary::unapplied_waivers(report);
    let all = gaps
        .chain(missing)
        .chain(idle.map(|(state, what)| ("warning", format!("A waiver is {state}: {what}"))));
    all.map(|(level, text)| json!({"level": level, "message": message(&printable(&text))})).collect()
}
