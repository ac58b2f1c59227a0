//! The check `api/removed-in-file`, which reports that a manifest uses an API that the target does not serve.

use holdshort_engine::FactWithGap;
use holdshort_engine::detect::group_by;
use holdshort_engine::prelude::*;
use holdshort_model::check_ids;
use holdshort_model::facts::{ApiUse, ManifestCount, Manifests};

use super::{GUIDE, assess_removal, removal_of, target_minor};

pub struct InFile;

impl Check for InFile {
    const ID: &'static str = check_ids::REMOVED_API_IN_FILE;
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A manifest uses an API that the target does not serve",
        trigger: "An object in --manifests has an API version and kind that the target has removed. A deprecated API \
            warns. So does an old API of cert-manager or of volume snapshots, which depends on the version of its \
            operator. An old API that appears only in a last-applied annotation is a note.",
        why: "The API server rejects the manifest the next time that it is applied. Objects that are already in the \
            cluster remain.",
        fix: "Migrate the manifest to the replacement API.",
        sources: &[GUIDE],
    };
    type Facts<'a> = (Part<'a, Manifests>, FactWithGap<'a, ManifestCount>);

    fn run(change: &Change, (manifests, total): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let target = target_minor(change, out)?;
        out.examined(total.whole().map_or(manifests.len(), |total| total.0));
        for ((subject, api, only_in_last_applied), uses) in
            group_by(manifests.iter(), |used| (&used.subject, &used.api, used.only_in_last_applied))
        {
            let Some(used) = uses.first() else { continue };
            let locations = uses.iter().map(|ApiUse { place, .. }| format!("it is written at {place}"));
            let operator_api =
                change.knowledge.apis.of_operators.iter().find(|known| known.apis.contains(api));
            match (
                removal_of(change, used)
                    .and_then(|removal| Some((removal, assess_removal(removal, target)?))),
                operator_api,
            ) {
                (Some((_, (Blocker, message))), _) if only_in_last_applied => {
                    out.finding(Note, subject, format!("it was last applied in an old API: {message}"))
                        .evidence(locations).at(&used.place)
                        .fix("This file is fine. Make sure that the manifest which it was applied from has been migrated too.")
                        .aspect(format!("{api} record"));
                }
                _ if only_in_last_applied => {}
                (Some((removal, (severity, message))), _) => drop(
                    out.finding(severity, subject, message)
                        .evidence(locations)
                        .at(&used.place)
                        .fix(removal.advice())
                        .aspect(api),
                ),
                (None, Some(known)) => {
                    out.finding(
                        Warning,
                        subject,
                        format!("{api} is not served by {} or later", known.removed_by),
                    )
                    .evidence(locations)
                    .at(&used.place)
                    .fix(format!("Use {}.", known.replacement))
                    .references([&known.source])
                    .aspect(api);
                }
                (None, None) => {}
            }
        }
        Ok(())
    }
}
