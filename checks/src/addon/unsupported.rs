//! The check `addon/unsupported`, which reports that an add-on's release is outside its supported range.

use holdshort_engine::Tag;
use holdshort_engine::inventory::{ComponentFacts, ManagedBy};
use holdshort_engine::knowledge::{Basis, Fit};
use holdshort_engine::prelude::*;

use super::{Incompatibility, incompatibilities};

pub struct Unsupported;

impl Check for Unsupported {
    const ID: &'static str = "addon/unsupported";
    const TAGS: &'static [Tag] = &[Tag::AvoidableByRoute];
    const DOC: Doc = Doc {
        worst: Warning,
        title: "An add-on's release is outside its supported range",
        trigger: "A version that the plan stops at is newer or older than its makers support. Where they only list what \
            they test, that is a note. A release or a Kubernetes that is newer than our table is unknown. Add-ons that \
            AKS, RKE2, k3s or kops upgrade with the cluster are left to them.",
        why: "It may well work, but nobody has said so.",
        fix: "Move it to a release that is for both sides of the hop first.",
        sources: &[],
    };
    type Facts<'a> = ComponentFacts<'a>;

    fn run(change: &Change, component_facts: ComponentFacts, out: &mut Outcome) -> Result<(), Gap> {
        for incompatibility in incompatibilities(change, component_facts, out)? {
            let Incompatibility { addon, instance, version, stop, fit, .. } = &incompatibility;
            let (name, minor) = (&addon.name, stop.minor());
            let range = match fit {
                Fit::TooOld(max) => format!("up to {max}"),
                Fit::TooNew(min) => format!("from {min} on"),
                Fit::BeyondTable => {
                    let gap = Gap::new(
                        Cause::BeyondData,
                        "an add-on's release, or the target, is beyond our table for it",
                        "see its makers' table, or use newer data with --data",
                    );
                    let gap = if instance.managed_by == ManagedBy::Plan { gap } else { gap.routine() };
                    out.gap(gap.about(format!("{name} {version} on {minor}")));
                    continue;
                }
                Fit::Within | Fit::Fails(_) => continue,
            };
            let (severity, verb) =
                if addon.basis == Basis::Supported { (Warning, "supported") } else { (Note, "tested") };
            out.finding(
                severity,
                &instance.subject,
                format!("{name} {version} is not {verb} on Kubernetes {minor}"),
            )
            .evidence([instance.origin.clone(), format!("as of {}, it is {verb} {range}", addon.as_of)])
            .fix(incompatibility.fix(change, component_facts))
            .references(&addon.sources)
            .aspect(version);
        }
        Ok(())
    }
}
