//! The check `api/unserved-stored-version`, which reports that a CustomResourceDefinition records a stored version
//! that it no longer serves.

use holdshort_engine::FactWithGap;
use holdshort_engine::prelude::*;
use holdshort_model::facts::{DefinitionCount, UnservedVersion, UnservedVersions};

pub struct Unserved;

impl Check for Unserved {
    const ID: &'static str = "api/unserved-stored-version";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "A CustomResourceDefinition records a stored version that it no longer serves",
        trigger: "Its status.storedVersions lists a version that its spec does not serve.",
        why: "Objects may still be stored in that version. The API server rejects the operator's next \
            CustomResourceDefinition if it drops the version, so an add-on upgrade that this change needs can fail \
            halfway.",
        fix: "Rewrite every object of that kind, then remove the version from status.storedVersions.",
        sources: &[
            "https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definition-versioning/",
        ],
    };
    type Facts<'a> = (Part<'a, UnservedVersions>, FactWithGap<'a, DefinitionCount>);

    fn run(_: &Change, (definitions, total): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        out.examined(total.whole().map_or(definitions.len(), |total| total.0));
        for UnservedVersion { crd, versions, storage } in definitions.iter() {
            out.finding(
                Warning,
                format!("CustomResourceDefinition/{crd}"),
                format!(
                    "{crd} may have objects stored as {}, which it does not serve",
                    join_with_commas(versions)
                ),
            )
            .evidence([format!("new objects are stored as {storage}")])
            .on_objects(versions);
        }
        Ok(())
    }
}
