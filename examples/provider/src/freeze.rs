//! A fact, the source that reads it, and the check that judges it.

use futures::future::BoxFuture;
use holdshort::checks::{Change, Check, Doc, Outcome};
use holdshort::model::{Fact, Facts, Gap, Request, Severity, Source, Stage, quote};
use serde::{Deserialize, Serialize};

use crate::acmectl;

/// Why no change may be made now.
#[derive(Serialize, Deserialize)]
pub struct Freezes(Vec<String>);

impl Fact for Freezes {
    const ID: &'static str = "acme/freezes";
}

pub struct Calendar;

impl Source for Calendar {
    fn stage(&self) -> Stage {
        Stage::Surroundings
    }

    fn provides(&self) -> Vec<&'static str> {
        vec![Freezes::ID]
    }

    fn collect<'a>(&'a self, request: Request<'a>) -> BoxFuture<'a, Facts> {
        Box::pin(async move {
            let listed = acmectl::run(&["freezes", "--", request.plan.label()], request.deadline).await;
            Facts::of(listed.map(|text| Freezes(text.lines().map(quote).collect())))
        })
    }
}

pub struct ChangeFreeze;

impl Check for ChangeFreeze {
    const ID: &'static str = "acme/change-freeze";
    const DOC: Doc = Doc {
        worst: Severity::Blocker,
        title: "The cluster is under a change freeze",
        trigger: "`acmectl freezes` lists one.",
        why: "Acme refuses every upgrade during a freeze.",
        fix: "Wait for it to end.",
        sources: &[],
    };
    type Facts<'a> = &'a Freezes;

    fn run(change: &Change, Freezes(reasons): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        if !reasons.is_empty() {
            out.finding(Severity::Blocker, change.subject(), "changes are frozen").evidence(reasons);
        }
        Ok(())
    }
}
