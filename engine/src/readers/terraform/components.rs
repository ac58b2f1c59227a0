//! Reads a resource that installs a component, such as a Helm release or a cloud's add-on.

use holdshort_model::plan::RemarkKind;
use holdshort_model::quote;

use super::Resource;
use crate::readers::PlanDraft;

/// The attributes of such a resource type.
pub struct ComponentKeys {
    pub name: &'static str,
    pub version: &'static str,
    /// The attributes that do not count as another change: the version, those that the Terraform provider computes, and
    /// those that do not affect the cluster.
    pub ignored: &'static [&'static str],
    /// The name and the version are those of a Helm chart.
    pub is_chart: bool,
}

pub fn add_component(draft: &mut PlanDraft, part: Resource, keys: &ComponentKeys) {
    let ComponentKeys { name: name_key, version: version_key, ignored, is_chart } = *keys;
    let source_field = part.after().at(name_key);
    // A chart may be given as a path, an address or `repository/name`.
    let path = source_field.public_text().and_then(|name| name.split(['?', '#']).next());
    let Some(name) = path.and_then(|path| path.trim_end_matches('/').rsplit('/').next()) else {
        if !part.is_left_alone() {
            let text =
                format!("the `{name_key}` of {} is sensitive, or known only after apply", part.address());
            draft.remark(RemarkKind::StrayPart, source_field, &text);
        }
        return;
    };
    if part.is_gone() {
        draft.settle(&format!("components[{}].remove", draft.plan.components.len()), part.actions());
    }
    let component = draft.component(name, source_field, part.after().at(version_key));
    component.chart = is_chart;
    component.remove = part.is_gone();
    if !part.is_created() && !part.is_deleted() && !part.may_change_other_than(ignored) {
        component.was = part.before().at(version_key).public_text().map(quote);
    }
}
