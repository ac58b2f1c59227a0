//! The keys under `cluster.azure` in a plan.

use holdshort_model::plan::PlanSection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Azure {
    pub subscription: Option<String>,
    pub resource_group: Option<String>,
}

impl PlanSection for Azure {
    const KEY: &'static str = "azure";
}
