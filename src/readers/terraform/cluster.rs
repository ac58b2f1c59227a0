//! Reads the parts of a Terraform plan that are the same for every provider: the control plane, and Helm releases.

use holdshort_engine::readers::terraform::{
    ClusterType, ComponentKeys, Resource, TERRAFORM_FORMAT, TerraformCluster, add_component,
};
use holdshort_engine::readers::{Field, FileError, PlanDraft};
use holdshort_model::plan::{Action, RemarkKind};
use holdshort_model::text::join_with_commas;
use holdshort_model::{Plan, quote};

use super::owners::{AmbiguousParts, Cluster};
use super::types::{HELM_RELEASE, ResourceTypes};

/// Changing these attributes of a cluster resource does not affect the running cluster.
const HARMLESS_KEYS: [&str; 2] = ["tags", "timeouts"];
const HELM_KEYS: ComponentKeys = ComponentKeys {
    name: "chart",
    version: "version",
    ignored: &["version", "id", "manifest", "metadata", "resources", "status", "timeouts"],
    is_chart: true,
};

/// Starts the plan that the providers' readers then add to.
pub fn begin<'a>(Cluster { source, mut parts }: Cluster<'a>, types: &ResourceTypes) -> TerraformCluster<'a> {
    let mut draft = PlanDraft::new(TERRAFORM_FORMAT, types.identity(source).platform, source.0.at("type"));
    match types.cluster_type(source) {
        Some(cluster_type) => {
            control_plane(&mut draft, source, cluster_type);
            // Resources that are deleted along with their cluster are not separate changes.
            parts.retain(|part| !(source.is_deleted() && part.is_gone()));
        }
        None => draft.keep_version(source.actions()),
    }
    TerraformCluster { draft, source, parts }
}

pub fn finish(
    TerraformCluster { mut draft, parts, .. }: TerraformCluster,
    ambiguous_parts: &[AmbiguousParts],
) -> Result<Plan, FileError> {
    for release in parts.into_iter().filter(|part| part.is(HELM_RELEASE)) {
        add_component(&mut draft, release, &HELM_KEYS);
    }
    for ambiguous_parts in ambiguous_parts {
        let may_be_ours =
            ambiguous_parts.platform.is_none() || ambiguous_parts.platform == draft.plan.cluster.platform;
        if may_be_ours && !(ambiguous_parts.are_left_alone && draft.plan.kubernetes.unchanged) {
            let text = format!("{} cannot be tied to one cluster of this plan", ambiguous_parts.addresses);
            draft.remark(RemarkKind::StrayPart, ambiguous_parts.first.0.at("address"), &text);
        }
    }
    draft.finish()
}

fn control_plane(draft: &mut PlanDraft, cluster: Resource, cluster_type: ClusterType) {
    let key = cluster_type.version_key;
    draft.settle("action", cluster.actions());
    draft.plan.provenance.resource = Some(quote(cluster.address()));
    draft.target(cluster.after().key(key));
    if cluster.is_created() {
        draft.plan.action = Action::Create;
    } else {
        draft.plan.kubernetes.from = draft.version("kubernetes.from", cluster.before().key(key));
    }
    if cluster.is_deleted() {
        let paths = cluster.0.at("change.replace_paths").items();
        let paths = join_with_commas(
            paths.map(|path| Vec::from_iter(path.items().filter_map(Field::text)).join(".")),
        );
        let because = if paths.is_empty() { paths } else { format!(", because of {paths}") };
        let what = if cluster.is_gone() { "deleted" } else { "deleted and made anew" };
        let text = format!("{} will be {what}{because}", cluster.address());
        draft.remark(RemarkKind::DestroysCluster, cluster.actions(), &text);
    } else if !cluster.is_created() && !cluster.may_change(key) {
        draft.keep_version(cluster.actions());
    }
    if !cluster.is_deleted() && !cluster.is_created() {
        let is_judged = |other: &&str| {
            *other == key || cluster_type.judged_keys.contains(other) || HARMLESS_KEYS.contains(other)
        };
        let keys = cluster.after().entries().map(|(key, _)| key).filter(|key| !is_judged(key));
        let changed =
            join_with_commas(keys.filter(|key| cluster.after().key(key).exists() && cluster.may_change(key)));
        if !changed.is_empty() {
            let text = format!("{} changes {changed}, which is not judged", cluster.address());
            draft.remark(RemarkKind::OtherChange, cluster.actions(), &text);
        }
    }
}
