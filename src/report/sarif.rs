//! SARIF 2.1.0, for code scanning.

use std::collections::BTreeMap;

use holdshort_model::report::{ClusterReport, Report, Verdict};
use holdshort_model::text::printable;
use holdshort_model::{Finding, Location, Severity};
use serde_json::{Value, json};

use super::digest::Digest;
use super::words;

pub fn render(report: &Report) -> Value {
    let findings =
        || report.clusters.iter().flat_map(|cluster| cluster.findings.iter().map(move |it| (cluster, it)));
    let rules: BTreeMap<_, _> = findings().map(|(_, finding)| (&finding.check, finding)).collect();
    let rules = rules.into_iter().map(|(id, finding)| {
        let mut rule = json!({"id": id, "shortDescription": {"text": id}, "help": message(&format!("Run: holdshort explain {id}"))});
        finding.references.iter().filter(|url| words::is_link(url)).take(1).for_each(|url| set(&mut rule, "helpUri", json!(url)));
        rule
    });
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "holdshort", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules)}},
            "invocations": [{
                "executionSuccessful": report.verdict != Verdict::Incomplete,
                "toolExecutionNotifications": notifications(report),
            }],
            "results": Vec::from_iter(findings().map(|(cluster, finding)| result(cluster, finding))),
            "properties": {"verdict": report.verdict, "partial": report.partial},
        }],
    })
}

fn set(object: &mut Value, key: &str, value: Value) {
    object.as_object_mut().into_iter().for_each(|fields| drop(fields.insert(key.to_owned(), value.clone())));
}

/// In SARIF's plain text, brackets make links and braces make placeholders.
fn message(text: &str) -> Value {
    let lines =
        text.split('\n').map(|line| line.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]"));
    json!({"text": Vec::from_iter(lines).join("\n").replace('{', "{{").replace('}', "}}")})
}

fn result(cluster: &ClusterReport, finding: &Finding) -> Value {
    let lines =
        [format!("{}: {}", cluster.name, finding.message)].into_iter().chain(finding.evidence.clone());
    let lines = Vec::from_iter(lines.chain([format!("Fix: {}", finding.fix)]).map(|line| printable(&line)));
    let level = match finding.severity {
        Severity::Blocker => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    };
    let mut place = json!({"logicalLocations": [{"fullyQualifiedName": printable(&finding.subject), "kind": "resource"}]});
    // What is about the cluster is shown at the line that asks for the change.
    let origins = &cluster.plan.provenance.origins;
    let of_target = || {
        origins.get("kubernetes.to").into_iter().chain(origins.values()).find_map(|origin| origin.location())
    };
    if let Some(Location { file, line }) =
        finding.location.clone().or_else(of_target).filter(|at| at.file != "<stdin>")
    {
        set(
            &mut place,
            "physicalLocation",
            json!({"artifactLocation": {"uri": uri(&file)}, "region": {"startLine": line.max(1)}}),
        );
    }
    let waivers = finding
        .waiver
        .iter()
        .map(|it| json!({"kind": "external", "justification": printable(&words::granted(it))}));
    json!({
        "ruleId": finding.check, "level": level, "message": message(&lines.join("\n")), "locations": [place],
        "partialFingerprints": {"holdshort/v1": Finding::fingerprint(&finding.fingerprint, &cluster.name, "")},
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
    let gaps = Digest::of(report).unseen.into_iter().map(|unseen| {
        let (label, detail) = unseen.heading();
        let clusters = unseen.clusters.brief().map(|names| format!(" In {names}.")).unwrap_or_default();
        (
            if unseen.withholds_go { "error" } else { "note" },
            format!("{label}: {detail}.{clusters} Affects {}.", unseen.affects),
        )
    });
    let missing = report.missing.iter().map(|name| ("error", format!("{name}: {}", words::MISSING)));
    let idle = words::idle_waivers(report);
    let all = gaps
        .chain(missing)
        .chain(idle.map(|(state, what)| ("warning", format!("A waiver is {state}: {what}"))));
    all.map(|(level, text)| json!({"level": level, "message": message(&printable(&text))})).collect()
}
