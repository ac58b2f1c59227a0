//! The plan key `cluster.acme.tier`, and the check that uses it.

use holdshort::checks::{Change, Check, Doc, Outcome};
use holdshort::model::facts::Nodes;
use holdshort::model::plan::PlanSection;
use holdshort::model::{Cause, Gap, Severity};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::profile::ACME;

const FREE_TIER_NODES: usize = 3;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AcmeSection {
    /// `free`, or the name of a paid tier.
    pub tier: Option<String>,
}

impl PlanSection for AcmeSection {
    const KEY: &'static str = "acme";
}

pub struct TooManyNodes;

impl Check for TooManyNodes {
    const ID: &'static str = "acme/too-many-nodes";
    const DOC: Doc = Doc {
        worst: Severity::Blocker,
        title: "The free tier has no room for the new nodes",
        trigger: "The tier is `free`, and the old and new nodes together are more than three.",
        why: "Acme starts all the new nodes first, and the upgrade fails if the tier does not allow that many.",
        fix: "Move the cluster to a paid tier.",
        sources: &[],
    };
    type Facts<'a> = &'a Nodes;

    fn applies(change: &Change) -> Result<(), Gap> {
        change.require_platform(&ACME)
    }

    fn run(change: &Change, nodes: Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let section = change.plan.cluster.sections.get::<AcmeSection>().unwrap_or_default();
        let Some(tier) = section.tier else {
            return Err(Gap::new(
                Cause::Unsettled,
                "the tier is not known",
                "give `cluster.acme.tier` in the plan",
            ));
        };
        out.examined(nodes.len());
        let needed = nodes.len() + nodes.iter().filter(|node| change.touches(node)).count();
        if tier == "free" && needed > FREE_TIER_NODES {
            out.finding(
                Severity::Blocker,
                change.subject(),
                format!("the upgrade needs {needed} nodes at once"),
            )
            .evidence([format!("the free tier allows {FREE_TIER_NODES}")]);
        }
        Ok(())
    }
}
