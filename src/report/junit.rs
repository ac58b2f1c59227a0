//! Renders the report as JUnit XML, with a test suite for each cluster and a test case for each check.

use holdshort_model::Finding;
use holdshort_model::report::{CheckResult, ClusterReport, Report, Status};
use holdshort_model::text::printable;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{changes, summary};
use crate::error::Error;

pub fn render(report: &Report) -> Result<String, Error> {
    let suite = |name: &str, cases: Vec<TestCase>| {
        let mut suite = TestSuite::new(xml_safe(name));
        suite.add_test_cases(cases.into_iter().map(|mut case| {
            case.set_classname(xml_safe(name));
            case
        }));
        suite
    };
    let clusters = report.clusters.iter().map(|cluster| {
        let mut suite =
            suite(&cluster.name, cluster.checks.iter().map(|check| case(cluster, check)).collect());
        let table = changes::ChangeTable::of(cluster).map(|table| table.lines()).unwrap_or_default();
        let lines = [format!("{} {}", cluster.verdict, summary::headline(cluster))].into_iter().chain(table);
        suite.set_system_out(Vec::from_iter(lines.map(|line| xml_safe(&line))).join("\n"));
        suite
    });
    let missing = report.missing.iter().map(|name| {
        suite(
            name,
            vec![TestCase::new(
                "report",
                with_message(TestCaseStatus::non_success(NonSuccessKind::Error), summary::MISSING),
            )],
        )
    });
    let idle = summary::unapplied_waivers(report);
    let idle =
        Vec::from_iter(idle.map(|(state, what)| {
            TestCase::new(xml_safe(&what), with_message(TestCaseStatus::skipped(), state))
        }));
    let mut junit = quick_junit::Report::new("holdshort");
    junit.add_test_suites(clusters.chain(missing).chain((!idle.is_empty()).then(|| suite("waivers", idle))));
    junit.to_string().map_err(|error| Error::usage(format!("cannot write JUnit: {error}")))
}

/// Makes text safe for XML 1.0, which cannot represent U+FFFE and U+FFFF.
fn xml_safe(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn with_message(mut status: TestCaseStatus, message: &str) -> TestCaseStatus {
    status.set_message(xml_safe(message));
    status
}

/// A finding that causes no-go is a failure, and a gap that prevents go is an error. A check that did not run never
/// passes.
fn case(cluster: &ClusterReport, check: &CheckResult) -> TestCase {
    let findings = Vec::from_iter(cluster.findings.iter().filter(|finding| finding.check == check.id));
    let (reason, details) =
        (check.reason.as_deref().unwrap_or_default(), findings.iter().flat_map(|it| lines(it)));
    let details = Vec::from_iter(details).join("\n");
    let mut status = match (findings.iter().find(|finding| finding.fails(cluster.fail_on)), check.status) {
        (Some(finding), _) => {
            with_message(TestCaseStatus::non_success(NonSuccessKind::Failure), &finding.message)
        }
        _ if check.makes_incomplete => {
            with_message(TestCaseStatus::non_success(NonSuccessKind::Error), reason)
        }
        (_, Status::Unknown) => with_message(TestCaseStatus::skipped(), &format!("unknown: {reason}")),
        (_, Status::Skipped) => with_message(TestCaseStatus::skipped(), reason),
        (_, Status::Passed | Status::Failed) => TestCaseStatus::success(),
    };
    status.set_description(&details);
    let mut case = TestCase::new(xml_safe(&check.id), status);
    if !details.is_empty() {
        case.set_system_out(details);
    }
    case
}

fn lines(finding: &Finding) -> impl Iterator<Item = String> {
    let head = format!("{}: {} ({})", finding.severity, finding.message, finding.subject);
    let evidence = summary::evidence(finding).into_iter().map(|line| format!("  - {line}"));
    let waiver = finding.waiver.iter().map(|waiver| format!("  Waived {}", summary::waiver_terms(waiver)));
    [head]
        .into_iter()
        .chain(evidence)
        .chain(waiver)
        .chain([format!("  Fix: {}", finding.fix)])
        .map(|line| xml_safe(&line))
}
