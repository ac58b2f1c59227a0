//! Reads the resource type `acme_cluster` from a Terraform plan.

use holdshort::checks::readers::terraform::{
    ClusterType, Resource, ResourceIdentity, TerraformCluster, TerraformFile, TerraformReader,
};

use crate::profile::ACME;
use crate::tier::AcmeSection;

const CLUSTER: &str = "acme_cluster";

pub struct AcmeResources;

impl TerraformReader for AcmeResources {
    fn cluster_type(&self) -> ClusterType {
        ClusterType { name: CLUSTER, version_key: "version", judged_keys: &["tier"] }
    }

    fn identity<'a>(&self, resource: Resource<'a>) -> ResourceIdentity<'a> {
        ResourceIdentity { platform: Some(ACME.platform()), name: resource.text("name"), id: None }
    }

    fn read<'a>(&self, clusters: &mut [TerraformCluster<'a>], _: &TerraformFile<'a>) {
        for TerraformCluster { draft, source, .. } in clusters {
            if source.is(CLUSTER) {
                // `text` records each value's line, and leaves out one that is sensitive or not known yet.
                draft.plan.cluster.name = draft.text("cluster.name", source.after().at("name"));
                let tier = draft.text("cluster.acme.tier", source.after().at("tier"));
                draft.plan.cluster.sections.set(&AcmeSection { tier });
            }
        }
    }
}
