//! Reads Karpenter's NodePools, which EKS Auto Mode and AKS's node auto-provisioning also use.

use std::collections::BTreeSet;

use holdshort_model::facts::{KARPENTER_POOL, KarpenterPool, KarpenterPools};
use holdshort_model::plan::NodesOrPercent;
use holdshort_model::{Cause, Gap, Observed, quote};
use serde::Deserialize;

use super::Meta;
use super::nodes::NodeList;
use crate::api::{Api, List};

/// The CRD's default for a NodePool that sets no disruption budget.
const DEFAULT_BUDGET: NodesOrPercent = NodesOrPercent::Percent(10);

pub async fn read(api: &Api<'_>, nodes: &Observed<NodeList>) -> Result<KarpenterPools, Gap> {
    let nodes = nodes.as_ref().whole()?;
    if !nodes.labels.0.values().any(|labels| labels.contains_key(KARPENTER_POOL)) {
        return Ok(KarpenterPools::default());
    }
    let pools = api.list(List::of("karpenter.sh/v1", "nodepools"), Some::<NodePool>).await;
    let pools = pools.whole().map_err(explain_missing_v1_api)?;
    let pinned = if pools.iter().any(|pool| pool.ec2_node_class().is_some()) {
        let classes = api.list(List::of("karpenter.k8s.aws/v1", "ec2nodeclasses"), NodeClass::name_if_pinned);
        BTreeSet::from_iter(classes.await.whole().map_err(explain_missing_v1_api)?)
    } else {
        BTreeSet::new()
    };
    Ok(KarpenterPools {
        pools: pools.iter().map(|pool| (pool.metadata.name.clone(), pool.to_fact(&pinned))).collect(),
        do_not_disrupt: nodes.do_not_disrupt.clone(),
    })
}

fn explain_missing_v1_api(gap: Gap) -> Gap {
    if gap.cause != Cause::NotVisible {
        return gap;
    }
    let detail = "the API server does not serve Karpenter's v1 API";
    Gap::new(Cause::NotVisible, detail, "upgrade Karpenter to 1.0 or later").strict_only()
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodePool {
    metadata: Meta,
    spec: PoolSpec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PoolSpec {
    template: Template,
    disruption: Disruption,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Template {
    spec: NodeClaimSpec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeClaimSpec {
    node_class_ref: Reference,
    termination_grace_period: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reference {
    kind: String,
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Disruption {
    budgets: Option<Vec<Budget>>,
}

#[derive(Deserialize)]
struct Budget {
    nodes: NodesOrPercent,
    reasons: Option<Vec<String>>,
    schedule: Option<String>,
}

impl NodePool {
    fn ec2_node_class(&self) -> Option<&String> {
        let class = &self.spec.template.spec.node_class_ref;
        (class.kind == "EC2NodeClass").then_some(&class.name)
    }

    fn to_fact(&self, pinned_classes: &BTreeSet<String>) -> KarpenterPool {
        let always_covers_drift = |budget: &&Budget| {
            let covers_drift = budget.reasons.as_ref().is_none_or(|all| all.iter().any(|it| it == "Drifted"));
            covers_drift && budget.schedule.is_none()
        };
        let drift_budgets = match &self.spec.disruption.budgets {
            Some(budgets) => budgets.iter().filter(always_covers_drift).map(|budget| budget.nodes).collect(),
            None => vec![DEFAULT_BUDGET],
        };
        KarpenterPool {
            drift_budgets,
            pinned_by: self.ec2_node_class().filter(|name| pinned_classes.contains(*name)).cloned(),
            termination_grace_period: self.spec.template.spec.termination_grace_period.as_deref().map(quote),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeClass {
    metadata: Meta,
    spec: ClassSpec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ClassSpec {
    ami_selector_terms: Vec<AmiSelectorTerm>,
}

#[derive(Deserialize)]
struct AmiSelectorTerm {
    alias: Option<String>,
}

impl NodeClass {
    /// Returns the class's name if its AMI does not follow the control plane's version. Only an alias follows it; an
    /// id, a name or tags select the same AMIs after an upgrade.
    fn name_if_pinned(self) -> Option<String> {
        let terms = &self.spec.ami_selector_terms;
        let is_pinned = !terms.is_empty() && terms.iter().all(|term| term.alias.is_none());
        is_pinned.then_some(self.metadata.name)
    }
}
