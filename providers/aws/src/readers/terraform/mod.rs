//! Reads the resources of Terraform's AWS provider that make up a cluster.

mod eks;
mod launch_templates;
mod self_managed;

use holdshort_engine::readers::terraform::{
    ClusterType, Providers, Resource, ResourceIdentity, TerraformCluster, TerraformFile, TerraformReader,
    UnreadEffect,
};
use holdshort_model::quote;

use self::launch_templates::LaunchTemplates;
use crate::profile::EKS;

pub struct AwsResources;

/// The provider settings and launch templates of the Terraform plan, which a cluster's resources refer to.
struct Context<'a, 'file> {
    providers: &'file Providers<'a>,
    templates: LaunchTemplates<'a>,
}

impl TerraformReader for AwsResources {
    fn cluster_type(&self) -> ClusterType {
        ClusterType {
            name: eks::CLUSTER,
            version_key: "version",
            judged_keys: &["compute_config", "tags_all"],
        }
    }

    fn part_types(&self) -> &'static [&'static str] {
        &[eks::NODE_GROUP, eks::ADDON, self_managed::GROUP, launch_templates::TEMPLATE]
    }

    fn identity<'a>(&self, resource: Resource<'a>) -> ResourceIdentity<'a> {
        let on_any_platform = |name| ResourceIdentity { name, ..ResourceIdentity::default() };
        match resource.kind() {
            self_managed::GROUP => on_any_platform(self_managed::cluster_name(resource)),
            launch_templates::TEMPLATE => on_any_platform(launch_templates::cluster_name(resource)),
            kind => ResourceIdentity {
                platform: Some(EKS.platform()),
                name: resource.text(if kind == eks::CLUSTER { "name" } else { "cluster_name" }),
                id: resource.present("arn").text().and_then(eks::cluster_arn),
            },
        }
    }

    fn read<'a>(&self, clusters: &mut [TerraformCluster<'a>], file: &TerraformFile<'a>) {
        let context = Context { providers: &file.providers, templates: LaunchTemplates::of(file.resources) };
        for TerraformCluster { draft, source, parts } in clusters {
            let is_named_by_tags = source.is(self_managed::GROUP) || source.is(launch_templates::TEMPLATE);
            if draft.plan.cluster.platform == Some(EKS.platform()) {
                eks::read(draft, *source, parts, &context);
            } else if is_named_by_tags
                && !self_managed::has_sensitive_tags(*source)
                && let Some(name) = self.identity(*source).name
            {
                draft.plan.cluster.name = Some(quote(name));
                draft.settle("cluster.name", source.after());
            }
            self_managed::read(draft, parts, &context);
            launch_templates::remark_on(draft, parts);
            eks::addons(draft, parts);
        }
    }

    /// Auto Scaling groups and launch templates are also used for instances that are not nodes.
    fn drop_unrelated(&self, resources: &mut Vec<Resource>) {
        let templates = LaunchTemplates::of(resources);
        resources.retain(|resource| match resource.kind() {
            self_managed::GROUP => self_managed::cluster_name(*resource).is_some(),
            launch_templates::TEMPLATE => templates.changes_unknown_nodes(*resource),
            _ => true,
        });
    }

    fn unread_effect(&self, resource_type: &str, _: &str) -> Option<UnreadEffect> {
        let rest = resource_type.strip_prefix("aws_eks_").or(resource_type.strip_prefix("awscc_eks_"))?;
        let has_nodes = ["cluster", "nodegroup", "fargate_profile"].contains(&rest);
        Some(if has_nodes { UnreadEffect::MovesNodesUnlessCreated } else { UnreadEffect::Other })
    }

    fn place_attribute(&self) -> Option<&'static str> {
        Some("region")
    }
}
