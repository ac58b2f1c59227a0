//! EC2 launch templates, which give the groups that use them an image and an instance type.

use std::collections::{HashMap, HashSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use holdshort_engine::readers::terraform::{Resource, Side};
use holdshort_engine::readers::{Field, PlanDraft};
use holdshort_model::plan::RemarkKind;

use super::self_managed;

pub const TEMPLATE: &str = "aws_launch_template";
/// What user data holds that joins a node to EKS: on Amazon Linux 2, on Amazon Linux 2023, and on Bottlerocket.
const JOINS: [&str; 3] = ["/etc/eks/bootstrap.sh", "node.eks.aws", "settings.kubernetes"];
/// These say nothing of the machines.
const IGNORED: [&str; 5] = ["default_version", "description", "latest_version", "tags", "tags_all"];

/// The launch template that a node group or an Auto Scaling group names.
#[derive(Clone, Copy)]
pub struct Reference<'a> {
    /// Its id, or else its name.
    pub template: Field<'a>,
    pub version: Field<'a>,
}

impl<'a> Reference<'a> {
    pub fn in_group(group: Field<'a>) -> Self {
        let mixed = "mixed_instances_policy.0.launch_template.0.launch_template_specification.0";
        let block = group.any(&["launch_template.0", mixed]);
        let names = ["id", "launch_template_id", "name", "launch_template_name"];
        let known =
            names.iter().map(|key| block.at(key)).find(|name| name.text().is_some_and(|it| !it.is_empty()));
        Self { template: known.unwrap_or(block.any(&names)), version: block.at("version") }
    }

    /// Whether it is for whichever version the template will have.
    pub fn floats(self) -> bool {
        self.version.text().is_none_or(|version| version.is_empty() || version.starts_with('$'))
    }
}

pub struct LaunchTemplates<'a> {
    /// By id and by name.
    templates: HashMap<&'a str, Resource<'a>>,
    /// The ids and names that the plan's groups refer to.
    used: HashSet<&'a str>,
}

impl<'a> LaunchTemplates<'a> {
    pub fn of(resources: &[Resource<'a>]) -> Self {
        let mut index = Self { templates: HashMap::new(), used: HashSet::new() };
        for resource in resources.iter().copied() {
            if resource.is(TEMPLATE) {
                index.templates.extend(names(resource).map(|name| (name, resource)));
            } else {
                let sides = [resource.before(), resource.after()];
                index
                    .used
                    .extend(sides.iter().filter_map(|group| Reference::in_group(*group).template.text()));
            }
        }
        index
    }

    fn find(&self, reference: Reference) -> Option<Resource<'a>> {
        self.templates.get(reference.template.text()?).copied()
    }

    /// The attributes of the version that is referred to. The plan holds only the latest, before and after.
    pub fn contents(&self, reference: Reference<'a>, side: Side) -> Field<'a> {
        let is_latest = |template: Resource| {
            reference.version.text().is_some_and(|version| template.before().at("latest_version").is(version))
        };
        match self.find(reference) {
            Some(template) if is_latest(template) => template.before(),
            Some(template) if reference.floats() && side == Side::Before => template.before(),
            Some(template) if reference.floats() => template.after(),
            _ => reference.version.nothing(),
        }
    }

    /// Whether a group gets other machines, though its own resource may not change.
    pub fn changes_under(&self, reference: Reference) -> bool {
        reference.floats() && self.find(reference).is_some_and(is_updated)
    }

    /// Whether it is a template for nodes that changes, and the groups that use it are in another state.
    pub fn changes_unknown_nodes(&self, template: Resource) -> bool {
        is_updated(template)
            && !names(template).any(|name| self.used.contains(name))
            && is_for_nodes(template)
    }
}

fn names(template: Resource<'_>) -> impl Iterator<Item = &str> {
    [template.present("id"), template.present("name"), template.after().at("name")]
        .into_iter()
        .filter_map(Field::text)
}

fn is_updated(template: Resource) -> bool {
    template.before().exists() && template.may_change_other_than(&IGNORED)
}

fn is_for_nodes(template: Resource) -> bool {
    let user_data = BASE64_STANDARD.decode(template.present("user_data").text().unwrap_or_default());
    let user_data = String::from_utf8_lossy(user_data.as_deref().unwrap_or_default());
    cluster_name(template).is_some() || JOINS.iter().any(|mark| user_data.contains(mark))
}

pub fn cluster_name(template: Resource<'_>) -> Option<&str> {
    let of_machines = template.after().at("tag_specifications").items().map(|block| block.at("tags"));
    let mut tags = of_machines.chain([template.after().at("tags")]).flat_map(Field::entries);
    tags.find_map(|(key, value)| self_managed::cluster_in_tag(key, value.text()))
}

/// The parts hold only the templates that [`LaunchTemplates::changes_unknown_nodes`].
pub fn remark_on(draft: &mut PlanDraft, parts: &[Resource]) {
    for template in parts.iter().filter(|part| part.is(TEMPLATE)) {
        let text = format!(
            "{} changes, and the groups of nodes that use it are not in this plan",
            template.address()
        );
        draft.remark(RemarkKind::StrayPart, template.actions(), &text);
    }
}
