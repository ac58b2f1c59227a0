//! Reads eksctl's files, and the AWS resources of a Terraform plan.

mod eksctl;
mod terraform;

use holdshort_engine::readers::{Field, PlanDraft};

pub use self::eksctl::Eksctl;
pub use self::terraform::AwsResources;

/// Reads an EC2 launch template version. `$Latest` and `$Default` are EC2's aliases, not unexpanded variables.
pub fn template_version(draft: &mut PlanDraft, path: &str, field: Field) -> Option<String> {
    match field.public_text() {
        Some(alias @ ("$Latest" | "$Default")) => {
            draft.settle(path, field);
            Some(alias.to_owned())
        }
        _ => draft.text(path, field),
    }
}
