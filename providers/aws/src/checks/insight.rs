//! The check `aws/insight`, which reports that one of EKS's own upgrade checks does not pass.

use holdshort_engine::prelude::*;

use super::on_moving_control_plane;
use crate::facts::Insights;

pub struct FailingInsight;

impl Check for FailingInsight {
    const ID: &'static str = "aws/insight";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "One of EKS's own upgrade checks does not pass",
        trigger: "An insight about a minor up to the target, or about no minor in particular, is not PASSING. The finding \
            says when EKS last looked.",
        why: "They see the audit log, which holdshort does not. They stay red for up to 30 days after a \
            fix, and EKS has suspended its refusal of upgrades over an ERROR, so they only warn.",
        fix: "Read the insight with `aws eks describe-insight`. If it is already fixed, refresh it.",
        sources: &[
            "https://docs.aws.amazon.com/eks/latest/userguide/cluster-insights.html",
            "https://github.com/aws/containers-roadmap/issues/2569",
            "https://github.com/aws/containers-roadmap/issues/2570",
        ],
    };
    type Facts<'a> = &'a Insights;

    fn applies(change: &Change) -> Result<(), Gap> {
        on_moving_control_plane(change).and(change.require_cluster())
    }

    fn run(change: &Change, insights: Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let target = change.to()?.minor();
        let relevant = insights
            .iter()
            .filter(|insight| insight.version.as_ref().is_none_or(|version| version.minor() <= target));
        out.examined(relevant.clone().count());
        for insight in relevant.filter(|insight| insight.status != "PASSING") {
            let age = insight.refreshed.map(|then| {
                let days = change.clock.now.duration_since(then).as_hours().max(0) / 24;
                format!(
                    "EKS last looked at {then}, {} before this check",
                    count(days.try_into().unwrap_or(0), "day")
                )
            });
            out.finding(
                Warning,
                format!("Insight/{}", insight.name),
                format!("EKS reports {} for: {}", insight.status, insight.name),
            )
            .evidence([&insight.reason])
            .evidence(age)
            .aspect(all_of(&insight.version));
        }
        Ok(())
    }
}
