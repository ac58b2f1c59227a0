//! The check `api/still-called`, which reports that something has called an API that this upgrade removes.

use holdshort_engine::knowledge::Removal;
use holdshort_engine::prelude::*;
use holdshort_model::facts::DeprecatedRequests;

use super::{GUIDE, crossed, target};

pub struct StillCalled;

pub fn subject(removal: &Removal) -> String {
    format!("API/{}.{}", removal.resource, removal.api.replace('/', "."))
}

impl Check for StillCalled {
    const ID: &'static str = "api/still-called";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "Something has called an API that this upgrade removes",
        trigger: "The API server that answered has served a request for it since it started. An API whose successor is not \
            served yet is passed over, since Kubernetes' own controllers then call it.",
        why: "The caller will get 404. The metric says neither who it was nor when, and stays set until the server restarts.",
        fix: "Find the caller in the audit log, by the annotation k8s.io/deprecated, and upgrade it.",
        sources: &[GUIDE],
    };
    type Facts<'a> = &'a DeprecatedRequests;

    fn run(change: &Change, called: Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let from = change.from()?.minor();
        for removal in crossed(change, target(change, out)?)?
            .filter(|removal| removal.since.is_some_and(|since| since <= from))
        {
            out.examined(1);
            let Removal { api, resource, removed, .. } = removal;
            if called.contains(&format!("{api} {resource}")) {
                out.finding(
                    Warning,
                    subject(removal),
                    format!("{api} {resource} has been called, and {removed} removes it"),
                )
                .evidence([format!("apiserver_requested_deprecated_apis is set for {api} {resource}")])
                .fix(format!("{} {}", Self::DOC.fix, removal.advice()))
                .symptom();
            }
        }
        Ok(())
    }
}
