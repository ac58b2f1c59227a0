//! The keys under `cluster.aws` in a plan.

use holdshort_model::plan::PlanSection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Aws {
    /// The subnets of the control plane.
    pub subnets: Vec<String>,
    pub security_groups: Vec<String>,
    pub kms_key: Option<String>,
}

impl PlanSection for Aws {
    const KEY: &'static str = "aws";
}
