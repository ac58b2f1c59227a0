//! The check `addon/sdk-lacks-region`, which reports that an image links an AWS SDK whose region table lacks the
//! cluster's region.

use std::collections::{BTreeMap, BTreeSet};

use holdshort_engine::inventory::ComponentFacts;
use holdshort_engine::knowledge::SdkRegion;
use holdshort_engine::prelude::*;
use holdshort_model::facts::{GoModules, Inspections, Pods};
use holdshort_model::{Facts, ImageRef, Version, check_ids};

pub struct OldSdk;

impl Check for OldSdk {
    const ID: &'static str = check_ids::SDK_LACKS_REGION;
    const DOC: Doc = Doc {
        worst: Warning,
        title: "An image links an AWS SDK whose region table lacks the cluster's region",
        trigger: "With --inspect-images, the Go build info of an image's entry point names a release of \
            aws-sdk-go or aws-sdk-go-v2 that lacks the region. A component that is known to depend on the \
            region table has its own pitfall, which may block.",
        why: "The SDK guesses the endpoints of an unknown region, so most programs work. A program that \
            looks its region up in the table fails.",
        fix: "Use a build with a newer SDK, or try it in this region first.",
        sources: &["https://github.com/aws/aws-sdk-go/issues/5270"],
    };
    type Facts<'a> = (Part<'a, GoModules>, ComponentFacts<'a>);

    fn run(
        change: &Change,
        (inspected, ComponentFacts(facts)): Self::Facts<'_>,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        let region = region_to_check(change, change.derived()?)?;
        facts
            .get::<Pods>()
            .gap()
            .into_iter()
            .filter(|gap| gap.cause != Cause::NotApplicable)
            .for_each(|gap| out.gap(gap));
        for (image, subjects) in images(change, facts) {
            let unread = || {
                Gap::new(Cause::NotVisible, "an image was not inspected", "take the snapshot again")
                    .strict_only()
            };
            let modules = inspected.0.get(&image).cloned().unwrap_or_else(|| Err(unread()));
            let Some(modules) = out.ok_or_record_gap(modules.map_err(|gap| gap.about(&image))) else {
                continue;
            };
            out.examined(1);
            for table in &change.knowledge.regions {
                let Some(version) =
                    table.module.as_ref().and_then(|module| Version::found_in(modules.get(module)?))
                else {
                    continue;
                };
                let unsure = || {
                    Gap::new(
                        Cause::BeyondData,
                        format!("it is not known whether {} {version} has {region}", table.name),
                        "",
                    )
                    .strict_only()
                };
                if out.ok_or_record_gap(table.lacks(&version, region).ok_or_else(unsure)) != Some(true) {
                    continue;
                }
                let first = table
                    .first(region)
                    .map_or(format!("no release of {} is known to have it", table.name), |first| {
                        format!("{} {first} has it", table.name)
                    });
                for subject in &subjects {
                    out.finding(
                        Warning,
                        subject,
                        format!("it links {} {version}, whose table lacks {region}", table.name),
                    )
                    .evidence([
                        format!("the entry point of {image} was built with {} {version}", table.name),
                        first.clone(),
                    ])
                    .references(&table.sources)
                    .aspect(format!("{image} {}", table.name))
                    .symptom();
                }
            }
        }
        Ok(())
    }
}

/// Returns the cluster's region, or a not-applicable gap if every SDK release includes it.
fn region_to_check<'a>(change: &Change, SdkRegion(region): &'a SdkRegion) -> Result<&'a str, Gap> {
    let mut sdks = change.knowledge.regions.iter().filter(|table| table.module.is_some());
    match sdks.all(|table| table.has_always_known(region)) {
        true => Err(Gap::not_applicable(format!("every SDK knows {region}"))),
        false => Ok(region),
    }
}

/// The images that the plan installs or that are running, each with the components and workloads that use it.
fn images(change: &Change, facts: &Facts) -> BTreeMap<ImageRef, BTreeSet<String>> {
    let planned = change
        .plan
        .components
        .iter()
        .filter(|component| !component.remove)
        .filter_map(|component| Some((component.image_ref()?, component.subject())));
    let templates =
        facts.get::<Pods>().value().into_iter().flat_map(|pods| &pods.groups).map(|group| &group.template);
    let running = templates.flat_map(|template| {
        let pulled = template.containers.iter().filter(|container| !container.never_pulled);
        pulled.filter_map(|container| Some((container.image.parse().ok()?, template.workload.subject())))
    });
    planned.chain(running).fold(BTreeMap::new(), |mut images, (image, subject)| {
        images.entry(image).or_default().insert(subject);
        images
    })
}

/// The images that `--inspect-images` should download, and the Go modules to look for in them.
pub fn inspections(change: &Change, facts: &Facts, region: &SdkRegion) -> Result<Inspections, Gap> {
    region_to_check(change, region)?;
    let modules = change.knowledge.regions.iter().filter_map(|table| table.module.clone()).collect();
    Ok(Inspections { images: images(change, facts).into_keys().collect(), modules })
}
