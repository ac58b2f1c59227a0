//! Is each thing that the change will download really there?

mod missing;
mod wrong_checksum;
mod wrong_content;
mod wrong_platform;

use holdshort_engine::downloads::{Downloads, File, Image, Reason};
use holdshort_engine::{Outcome, Rule};
use holdshort_model::facts::{FoundFile, FoundImage, Probe, Probes};
use holdshort_model::{Cause, Gap, ImageRef};

pub fn rules() -> Vec<Rule> {
    vec![
        Rule::of::<missing::Missing>(),
        Rule::of::<wrong_checksum::WrongChecksum>(),
        Rule::of::<wrong_content::WrongContent>(),
        Rule::of::<wrong_platform::WrongPlatform>(),
    ]
}

/// Ends a check that has nothing to look at, and passes on the reasons why the list may be short.
fn begin(downloads: &Downloads, has_work: bool, nothing: &str, out: &mut Outcome) -> Result<(), Gap> {
    out.examined(0);
    downloads.gaps.iter().for_each(|gap| out.gap(gap));
    if has_work || !downloads.gaps.is_empty() { Ok(()) } else { Err(Gap::not_applicable(nothing)) }
}

fn file_answer<'a>(probes: &'a Probes, file: &File, out: &mut Outcome) -> Option<&'a Probe<FoundFile>> {
    answer(probes.files.get(&file.key()), &file.url, out)
}

fn image_answer<'a>(probes: &'a Probes, image: &Image, out: &mut Outcome) -> Option<&'a Probe<FoundImage>> {
    match probes.images.get(&image.image) {
        // The nodes may have credentials that this machine lacks, or know a name that it does not. Only an image that
        // they already run shows that they can pull it.
        Some(Probe::CouldNotTell(gap)) if gap.is_unknown() && (gap.routine || is_internal(&image.image)) => {
            out.gap(unseen(image, gap).about(&image.image));
            None
        }
        probe => answer(probe, &image.image, out),
    }
}

fn unseen(image: &Image, gap: &Gap) -> Gap {
    if image.already_runs || matches!(image.need.reason, Reason::Optional { .. }) {
        return gap.clone().routine();
    }
    let detail = format!("the change brings in images that were not seen: {}", gap.detail);
    let remedy = match gap.cause {
        Cause::Denied => format!("{}, or leave them out with --skip-artifact", gap.remedy),
        _ => gap.remedy.clone(),
    };
    Gap::new(gap.cause, detail, remedy)
}

/// Whether the registry's name means something only on a node.
fn is_internal(image: &ImageRef) -> bool {
    let host = image.registry();
    let name = host.split(':').next().unwrap_or(host);
    host == "localhost" || name.ends_with(".svc") || name.ends_with(".cluster.local")
}

/// Present or missing. Anything else is recorded as a gap.
fn answer<'a, T>(
    probe: Option<&'a Probe<T>>,
    artifact: impl std::fmt::Display,
    out: &mut Outcome,
) -> Option<&'a Probe<T>> {
    match probe {
        Some(Probe::CouldNotTell(gap)) => out.gap(gap.clone().about(artifact)),
        Some(answered) => return Some(answered),
        None => out.gap(not_asked().about(artifact)),
    }
    None
}

fn not_asked() -> Gap {
    Gap::new(Cause::NotCollected, "the snapshot was taken for other downloads", "take one with this plan")
}
