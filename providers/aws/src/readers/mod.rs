//! Reads eksctl's files, and the AWS resources of a Terraform plan.

mod eksctl;
mod terraform;

use holdshort_engine::readers::{Field, PlanDraft};

pub use self::eksctl::Eksctl;
pub use self::terraform::AwsResources;

/// An EC2 launch template's version, where `$Latest` and `$Default` are no variables.
pub fn template_version(draft: &mut PlanDraft, path: &str, field: Field) -> Option<String> {
    match field.public_text() {
        Some(alias @ ("$Latest" | "$Default")) => {
            draft.settle(path, field);
            Some(alias.to_owned())
        }
        _ => draft.text(path, field),
    }
}
