//! The check `version/end-of-life`, which reports that the target no longer gets fixes.

use holdshort_engine::Collected;
use holdshort_engine::platform::VendorSupport;
use holdshort_engine::prelude::*;

use super::KUBERNETES;

pub struct EndOfLife;

impl Check for EndOfLife {
    const ID: &'static str = "version/end-of-life";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "The target no longer gets fixes",
        trigger: "The target's minor is past its end of life. The platform's own date is used on AKS and EKS, and \
            the upstream date elsewhere. Intermediate versions are not checked. For an AKS cluster with long-term \
            support, the end of that support is used.",
        why: "It gets no security patches. A managed platform charges more for it, or upgrades it automatically.",
        fix: "Plan the next upgrade now.",
        sources: &["https://github.com/kubernetes/website/blob/HEAD/data/releases/eol.yaml"],
    };
    type Facts<'a> = Collected<'a>;

    fn run(change: &Change, Collected(facts): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let (target, profile, today) = (change.to()?.minor(), change.profile()?, change.clock.today);
        let (knowledge, vendor) = (change.knowledge, profile.versions.support);
        let (product, support_ends, sources) = match &vendor {
            Some(vendor) => (profile.name, (vendor.dates)(knowledge).to_vec(), sources_of(vendor, change)),
            None => ("Kubernetes", knowledge.kubernetes().support(), knowledge.kubernetes().sources.clone()),
        };
        // If the target is older than every minor in the table, its support ended no later than that of the oldest one.
        let end = support_ends.iter().find(|end| end.line >= target).ok_or_else(|| {
            Gap::new(
                Cause::BeyondData,
                format!("the release data has no end of support for {product} {target}"),
                "upgrade holdshort",
            )
            .strict_only()
        })?;
        out.examined(1);
        let is_enrolled = vendor.and_then(|vendor| (vendor.is_enrolled)(facts));
        let is_paid_for =
            is_enrolled == Some(true) && vendor.is_some_and(|vendor| vendor.paid_counts_as_supported);
        let extended_end = end.extended.filter(|_| end.line == target);
        if end.standard >= today || (is_paid_for && extended_end >= Some(today)) {
            return Ok(());
        }
        let when = if end.line == target { "on" } else { "before" };
        let name = vendor.map_or("extended support", |vendor| vendor.paid_support_name);
        let extended = extended_end.map(|day| match is_enrolled {
            _ if day < today => format!("paid {name} ended on {day}"),
            Some(true) => format!("this cluster's paid {name} ends on {day}"),
            Some(false) if let Some(consequence) = vendor.and_then(|vendor| vendor.if_not_enrolled) => {
                format!("this cluster is not enrolled in {name}, so {consequence}")
            }
            Some(false) => format!("this cluster is not enrolled in {name}"),
            None => format!("for a cluster that is enrolled, paid {name} ends on {day}"),
        });
        let supported = support_ends
            .iter()
            .find(|end| end.standard >= today)
            .map(|end| format!("the oldest supported minor is {}", end.line));
        out.finding(
            Warning,
            KUBERNETES,
            format!("standard support for {product} {target} ended {when} {}", end.standard),
        )
        .evidence(extended)
        .evidence(supported.or(Some("every minor in the release data has ended".into())))
        .references(sources)
        .aspect(target);
        Ok(())
    }
}

/// `support.yaml` has one list of sources for all vendors. This leaves out those that name another vendor.
fn sources_of(vendor: &VendorSupport, change: &Change) -> Vec<String> {
    let vendors = change.registry.platforms().iter().filter_map(|profile| profile.versions.support);
    let other_words = Vec::from_iter(
        vendors.map(|other| other.source_url_substring).filter(|word| *word != vendor.source_url_substring),
    );
    let names_another =
        |url: &&String| other_words.iter().any(|word| url.to_ascii_lowercase().contains(word));
    change.knowledge.support.sources.iter().filter(|url| !names_another(url)).cloned().collect()
}
