//! Reads the Plans of Rancher's system-upgrade-controller. Each Plan becomes a pool, whose nodes its selector chooses.

use std::collections::HashMap;

use holdshort_engine::platform::{GENERIC, PlatformProfile};
use holdshort_engine::readers::{
    ClusterDocuments, ClusterInFiles, Field, FileError, Nearest, PlanDraft, Reader, SearchArea,
};
use holdshort_model::facts::{Operator, Requirement, Selector};
use holdshort_model::plan::{Pool, RemarkKind};
use holdshort_model::{ImageRef, Plan};

use crate::profiles::{K3S, RKE2};

const FORMAT: &str = "system-upgrade-controller";

pub struct UpgradeController;

impl Reader for UpgradeController {
    fn format(&self) -> &'static str {
        FORMAT
    }

    fn marks(&self) -> &'static [&'static str] {
        &["upgrade.cattle.io/"]
    }

    fn claims(&self, document: Field) -> bool {
        is_any_plan(document)
    }

    fn read<'a>(&self, documents: &[Field<'a>]) -> Result<Vec<ClusterInFiles<'a>>, FileError> {
        if let Some(patch) = documents.iter().find(|plan| !plan.at("spec.upgrade.image").exists()) {
            return Err(FileError::kustomize_patch(*patch));
        }
        let index = Index::of(documents);
        ClusterDocuments::read_each(ClusterDocuments::group(documents, |part| index.owner(part)), read)
    }

    fn describe_part(&self, documents: &[Field], _: &str) -> Option<String> {
        let what = "a Plan of the system-upgrade-controller that upgrades something else, such as the OS: its image \
            is not that of RKE2 or k3s";
        documents.iter().any(|document| is_any_plan(*document)).then(|| what.into())
    }
}

fn is_any_plan(object: Field) -> bool {
    object.group() == "upgrade.cattle.io" && object.kind() == "Plan"
}

/// Detects the distribution that a Plan upgrades. Only the image shows that, since the version could be that of a
/// kernel.
fn platform(plan: Field) -> Option<&'static PlatformProfile> {
    let upgrade = plan.at("spec.upgrade");
    let mut words = upgrade.at("command").items().chain(upgrade.at("args").items()).filter_map(Field::text);
    match upgrade
        .at("image")
        .text()
        .filter(|_| is_any_plan(plan))?
        .rsplit('/')
        .next()?
        .split([':', '@'])
        .next()?
    {
        "rke2-upgrade" => Some(&RKE2),
        "k3s-upgrade" => Some(&K3S),
        "talosctl" if words.any(|word| word.contains("upgrade-k8s")) => Some(&GENERIC),
        _ => None,
    }
}

/// The Plans that upgrade Kubernetes, by their distribution.
#[derive(Default)]
struct Index<'a> {
    first: Nearest<'a, &'static str>,
    by_name: Nearest<'a, (&'static str, Option<&'a str>)>,
    /// The number of Plans with each distribution and name in each folder.
    name_counts: HashMap<(&'static str, Option<&'a str>, SearchArea<'a>), usize>,
}

impl<'a> Index<'a> {
    fn of(objects: &[Field<'a>]) -> Self {
        let mut index = Self::default();
        for plan in objects.iter().copied() {
            let Some(distribution) = platform(plan).map(|profile| profile.name) else { continue };
            let [_, folder, _] = SearchArea::around(plan);
            index.first.add(distribution, plan);
            index.by_name.add((distribution, plan.name()), plan);
            *index.name_counts.entry((distribution, plan.name(), folder)).or_default() += 1;
        }
        index
    }

    /// Returns the first Plan of the cluster that `plan` belongs to. Plans belong to one cluster if they have the same
    /// distribution and folder, or if one waits for the other.
    fn owner(&self, plan: Field<'a>) -> Option<Field<'a>> {
        let distribution = platform(plan)?.name;
        let awaited =
            waits_for(plan).text().and_then(|name| self.by_name.to(plan, &[(distribution, Some(name))]));
        let plan = awaited.unwrap_or(plan);
        let [file, folder, _] = SearchArea::around(plan);
        // If two Plans in a folder have the same name, each file in it is taken to be a separate cluster.
        let has_duplicate_name =
            self.name_counts.get(&(distribution, plan.name(), folder)).is_some_and(|count| *count > 1);
        self.first.within(if has_duplicate_name { file } else { folder }, distribution)
    }
}

/// The field that names the Plan which this one waits for. If there is none, the returned field does not exist.
fn waits_for(plan: Field) -> Field {
    let arguments = plan.at("spec.prepare.args");
    if arguments.at("0").is("prepare") { arguments.at("1") } else { arguments.at("none") }
}

fn read<'a>(root: Field<'a>, plans: &[Field<'a>]) -> Result<Plan, FileError> {
    let first = plans.first().unwrap_or(&root);
    let mut draft = PlanDraft::new(
        FORMAT,
        platform(*first).map(PlatformProfile::platform),
        first.at("spec.upgrade.image"),
    );
    for plan in plans {
        let (spec, channel) = (plan.at("spec"), plan.at("spec.channel"));
        draft.pool(plan.at("metadata.name"), "unnamed", |draft, at| Pool {
            version: draft.version(&at("version"), spec.at("version")).map(normalize_tag_version),
            at_once: draft.count(&at("at_once"), spec.at("concurrency")),
            drain: draft.flag(&at("drain"), spec.at("drain"), Some(spec.at("drain").exists())),
            after: draft.text(&at("after"), waits_for(*plan)),
            selector: selector(draft, spec.at("nodeSelector")),
            ..Pool::default()
        });
        if !spec.at("version").exists() && channel.exists() {
            draft.remark(
                RemarkKind::MovingTarget,
                channel,
                &format!(
                    "Plan {} follows a channel, which can move after the review",
                    plan.name().unwrap_or_default()
                ),
            );
        }
        let image = spec.at("upgrade.image").text().filter(|image| image.parse::<ImageRef>().is_ok());
        // The controller tags an image that has no tag with the version.
        let image = image.map(|image| {
            if image.rsplit('/').next().is_some_and(|name| name.contains([':', '@'])) {
                image.to_owned()
            } else {
                format!("{image}:{{version}}")
            }
        });
        let is_known = draft
            .plan
            .components
            .iter()
            .any(|known| known.image == image && known.version.as_deref() == spec.at("version").text());
        if spec.at("version").exists() && !is_known {
            draft.settle(
                &format!("components[{}].image", draft.plan.components.len()),
                spec.at("upgrade.image"),
            );
            draft.component("upgrade-image", spec.at("upgrade.image"), spec.at("version")).image = image;
        }
    }
    let servers = plans
        .iter()
        .zip(&draft.plan.pools)
        .find(|(_, pool)| pool.selector.as_ref().is_some_and(Selector::requires_control_plane));
    let spec = servers.map_or(first, |(plan, _)| plan).at("spec");
    draft.target(spec.at("version"));
    // A channel such as …/channels/v1.35 at least specifies the minor version.
    if let Some(minor) = spec
        .at("channel")
        .text()
        .filter(|_| !spec.at("version").exists())
        .and_then(|url| url.rsplit('/').next()?.parse().ok())
    {
        draft.settle("kubernetes.to", spec.at("channel"));
        draft.plan.kubernetes.to = Some(holdshort_model::WrittenVersion::Valid(minor));
    }
    draft.plan.kubernetes.to = draft.plan.kubernetes.to.take().map(normalize_tag_version);
    draft.finish()
}

/// Converts a version that is written as an image tag, such as `v1.35.1-k3s1`, to the usual form with `+`.
fn normalize_tag_version(version: holdshort_model::WrittenVersion) -> holdshort_model::WrittenVersion {
    version.to_string().replace("-rke2", "+rke2").replace("-k3s", "+k3s").into()
}

/// Reads a Plan's `nodeSelector`. A Plan without one selects no nodes.
fn selector(draft: &mut PlanDraft, field: Field) -> Option<Selector> {
    let text = |field: Field| field.text().unwrap_or_default().to_owned();
    let equal = field.at("matchLabels").entries().map(|(key, value)| Requirement {
        key: key.to_owned(),
        operator: Operator::In,
        values: vec![text(value)],
    });
    let mut requirements: Vec<_> = equal.collect();
    for expression in field.at("matchExpressions").items() {
        match serde_json::from_value(text(expression.at("operator")).into()) {
            Ok(operator) => requirements.push(Requirement {
                key: text(expression.at("key")),
                operator,
                values: expression.at("values").items().map(text).collect(),
            }),
            Err(_) => draft
                .refuse(expression.at("operator"), "expected the operator In, NotIn, Exists or DoesNotExist"),
        }
    }
    field.exists().then_some(Selector(requirements))
}
