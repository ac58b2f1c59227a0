//! The check `aws/launch-template-drift`, which reports that a group's launch template has a newer version than its
//! nodes use.

use holdshort_engine::Hint;
use holdshort_engine::prelude::*;
use holdshort_model::facts::Nodes;
use holdshort_model::target::without_restated_values;

use super::require_aws;
use crate::facts::{AwsTarget, LaunchTemplates, NodeGroups, ScalingGroups};

pub struct LaunchTemplateDrift;

impl Check for LaunchTemplateDrift {
    const ID: &'static str = "aws/launch-template-drift";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "A group's launch template has a newer version than its nodes use",
        trigger: "A managed node group, or the instances of a self-managed Auto Scaling group, do not use \
            the latest version of their launch template. The check covers only groups that the change \
            affects, and for which the plan sets no `launch_template_version`.",
        why: "The upgrade may also roll out the newer version, and a failure then has two possible causes.",
        fix: "Read what changed between the versions, and roll that out by itself first.",
        sources: &["https://github.com/clowdhaus/eksup/blob/HEAD/docs/info/checks.md"],
    };
    type Facts<'a> =
        (&'a LaunchTemplates, Option<Part<'a, NodeGroups>>, Option<&'a ScalingGroups>, Hint<'a, Nodes>);

    fn applies(change: &Change) -> Result<(), Gap> {
        require_aws(change).and(change.require_cluster())
    }

    fn run(
        change: &Change,
        (LaunchTemplates(newest), managed, scaling, Hint(nodes)): Self::Facts<'_>,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        out.examined(0);
        let names = Vec::from_iter(managed.iter().flat_map(|groups| groups.0.keys()));
        let has_planned_version = |pool: &str| {
            let stated = change.planned_pool(pool).map(|pool| without_restated_values(&change.plan, pool));
            stated.is_some_and(|pool| pool.launch_template_version.is_some())
        };
        let instances = &change.derived::<AwsTarget>()?.nodes;
        let is_at_risk = |id: &String| {
            let node = instances.get(id).and_then(|name| nodes?.named(name));
            node.is_none_or(|node| change.touches(node) && !has_planned_version(node.group()))
        };
        let managed = managed
            .iter()
            .flat_map(|groups| &groups.0)
            .filter(|(name, _)| change.touches_pool(name, &names) && !has_planned_version(name))
            .filter_map(|(name, group)| Some((format!("Pool/{name}"), group.template.as_ref()?)));
        let self_managed = scaling
            .iter()
            .flat_map(|groups| &groups.0)
            .filter(|(_, group)| !group.is_managed && group.instances.iter().any(is_at_risk));
        for (subject, used) in
            managed.chain(self_managed.filter_map(|(name, group)| {
                Some((format!("AutoScalingGroup/{name}"), group.templates.first()?))
            }))
        {
            out.examined(usize::from(newest.contains_key(&used.id)));
            if let Some(newest) = newest.get(&used.id).filter(|newest| **newest > used.version) {
                out.finding(
                    Warning,
                    subject,
                    format!(
                        "nodes are on version {} of their launch template, whose latest version is {newest}",
                        used.version
                    ),
                )
                .evidence([format!("the template is {}", used.id)]);
            }
        }
        Ok(())
    }
}
