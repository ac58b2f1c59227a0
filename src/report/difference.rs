//! Two reports compared, by fingerprint.

use holdshort_model::report::{CheckResult, ClusterReport, Report, Status, Verdict};
use holdshort_model::text::{all_of, some_of};
use holdshort_model::{Cause, Finding, Severity};
use serde::Serialize;

use super::markdown::{Document, plain};
use super::{Layout, Page, Tone, json, text, words};
use crate::error::Error;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum DiffFormat {
    Text,
    Json,
    Markdown,
}

#[derive(Serialize)]
pub struct Difference<'a> {
    schema_version: u32,
    /// Findings that the old report has too play no part in it.
    pub verdict: Verdict,
    /// With those that are graver than they were, or have lost their waiver.
    new: Vec<Entry<'a>>,
    fixed: Vec<Entry<'a>>,
    unchanged: Vec<Entry<'a>>,
    /// Gone from the new report, whose check was not made in full.
    unchecked: Vec<Entry<'a>>,
    /// What the new report could not see, and might have a new finding in.
    gaps: Vec<Blind<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    cluster: &'a str,
    #[serde(flatten)]
    finding: &'a Finding,
}

#[derive(Serialize)]
struct Blind<'a> {
    cluster: &'a str,
    reason: &'a str,
    checks: Vec<&'a str>,
}

impl<'a> Difference<'a> {
    pub fn between(old: &'a Report, new: &'a Report, fail_on: Severity) -> Self {
        let mut all = Self {
            schema_version: Report::SCHEMA_VERSION,
            verdict: Verdict::Go,
            new: Vec::new(),
            fixed: Vec::new(),
            unchanged: Vec::new(),
            unchecked: Vec::new(),
            gaps: Vec::new(),
        };
        let mut unpaired = Vec::from_iter(&old.clusters);
        for now in &new.clusters {
            let place = unpaired
                .iter()
                .position(|then| then.name == now.name || (old.clusters.len(), new.clusters.len()) == (1, 1));
            all.compare(place.map(|place| unpaired.remove(place)), now);
        }
        for then in unpaired {
            all.gaps.push(Blind {
                cluster: &then.name,
                reason: "it is not in the new report",
                checks: Vec::new(),
            });
            all.unchecked.extend(then.findings.iter().map(|finding| Entry { cluster: &then.name, finding }));
        }
        let missing = new.missing.iter().filter(|name| old.clusters.iter().all(|then| then.name != **name));
        all.gaps.extend(missing.map(|cluster| Blind { cluster, reason: words::MISSING, checks: Vec::new() }));
        all.verdict = match (all.new.iter().any(|entry| entry.finding.fails(fail_on)), all.gaps.is_empty()) {
            (true, _) => Verdict::NoGo,
            (_, false) => Verdict::Incomplete,
            _ => Verdict::Go,
        };
        all
    }

    fn compare(&mut self, then: Option<&'a ClusterReport>, now: &'a ClusterReport) {
        let (entry, before) =
            (|finding| Entry { cluster: &now.name, finding }, then.map_or(&[][..], |it| &it.findings));
        for finding in &now.findings {
            let was_there = before.iter().any(|old| {
                old.fingerprint == finding.fingerprint
                    && old.severity >= finding.severity
                    && (old.waiver.is_none() || finding.waiver.is_some())
            });
            if was_there { &mut self.unchanged } else { &mut self.new }.push(entry(finding));
        }
        for old in before
            .iter()
            .filter(|old| now.findings.iter().all(|finding| finding.fingerprint != old.fingerprint))
        {
            let is_whole = |check: &CheckResult| {
                check.gaps.iter().all(|gap| gap.routine || gap.cause == Cause::NotApplicable)
            };
            let was_made = now.checks.iter().any(|it| {
                it.id == old.check && matches!(it.status, Status::Passed | Status::Failed) && is_whole(it)
            });
            if was_made { &mut self.fixed } else { &mut self.unchecked }.push(entry(old));
        }
        // A check that no longer applies hides nothing, and one that was turned off may.
        let had_blocker =
            |id: &str| before.iter().any(|old| old.check == id && old.severity == Severity::Blocker);
        let is_blind = |check: &&CheckResult| {
            let is_off =
                check.status == Status::Skipped && check.gaps.iter().any(|gap| gap.cause == Cause::TurnedOff);
            check.withholds_go || (is_off && had_blocker(&check.id))
        };
        for check in now.checks.iter().filter(is_blind) {
            let reason = check
                .gaps
                .iter()
                .find(|gap| gap.is_unknown())
                .or(check.gaps.first())
                .map_or("", |gap| &gap.detail);
            match self.gaps.iter_mut().find(|gap| (gap.cluster, gap.reason) == (&now.name, reason)) {
                Some(known) => known.checks.push(&check.id),
                None => self.gaps.push(Blind { cluster: &now.name, reason, checks: vec![&check.id] }),
            }
        }
    }

    pub fn render(&self, format: DiffFormat, layout: Layout) -> Result<String, Error> {
        let line = |Entry { cluster, finding }: &Entry| {
            let waived = if finding.waiver.is_some() { "waived " } else { "" };
            format!(
                "{waived}{} in {cluster}: {} ({} [{}])",
                finding.severity, finding.message, finding.subject, finding.check
            )
        };
        let gap = |it: &Blind| {
            format!("in {}: {} ({})", it.cluster, it.reason, some_of(&it.checks)).replace(" ()", "")
        };
        let lines = |entries: &[Entry]| Vec::from_iter(entries.iter().map(line));
        let sections = [
            ("new", Tone::Bad, lines(&self.new)),
            ("not checked", Tone::Doubtful, self.gaps.iter().map(gap).collect()),
            ("fixed", Tone::Good, lines(&self.fixed)),
            ("gone unchecked", Tone::Doubtful, lines(&self.unchecked)),
            ("unchanged", Tone::Plain, lines(&self.unchanged)),
        ];
        let shown = || sections.iter().filter(|(.., lines)| !lines.is_empty());
        let title = match all_of(shown().map(|(name, _, lines)| format!("{} {name}", lines.len()))) {
            none if none.is_empty() => "neither report has a finding".to_owned(),
            counts => counts,
        };
        match format {
            DiffFormat::Json => json::render(self),
            DiffFormat::Markdown => {
                let mut page = Document::new(self.verdict, &title);
                for (name, _, lines) in shown() {
                    let items = lines.iter().map(|line| format!("- {}\n", plain(line)));
                    page.section(&format!("\n### What is {name}\n\n"), &format!("{name} line"), items);
                }
                Ok(page.finish())
            }
            DiffFormat::Text => {
                let mut page = Page::new(layout);
                page.heading(&self.verdict.to_string(), text::tone(self.verdict), &title);
                for (name, tone, lines) in shown() {
                    page.blank();
                    lines.iter().for_each(|line| page.row(&name.to_uppercase(), *tone, line));
                }
                Ok(page.finish())
            }
        }
    }
}
