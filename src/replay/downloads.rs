//! Finds the download facts that the current check needs and that a snapshot did not collect, and returns gaps for
//! them.
//!
//! A probe is the result of looking for one file or image. Probes are stored by download, so the checks themselves
//! notice a missing one. This module handles downloads that were probed at another location, or for other details.

use holdshort_artifacts::Routes;
use holdshort_engine::replay::{Replay, not_in_snapshot};
use holdshort_model::facts::{GoModules, Inspections, Probe, ProbeList, Probes};
use holdshort_model::{Cause, Facts, Gap};

use super::CollectionScope;

pub fn probes(replay: &Replay, routes: &Routes) -> Facts {
    let (Ok(stored), Ok(then), Ok(now)) = (
        replay.snapshot.facts.get::<Probes>().whole(),
        replay.then.facts.get::<ProbeList>().whole(),
        replay.now.facts.get::<ProbeList>().whole(),
    ) else {
        return Facts::default();
    };
    let recorded = replay.snapshot.inputs().given.and_then(|given| {
        let mirrors = given.mirrors.iter().map(|mirror| format!("{}={}", mirror.name, mirror.value));
        Routes::new(&Vec::from_iter(mirrors), &[]).ok()
    });
    let routing = Routing { now: routes, has_mirrors: !routes.mirrors().is_empty(), recorded };
    let mut probes = stored.clone();

    for (key, request) in &now.files {
        let Some(probe) = probes.files.get_mut(key) else { continue };
        let served_by = match probe {
            Probe::Present(found) => Some(found.served_by.to_string()),
            _ => None,
        };
        routing.invalidate_if_moved(probe, served_by.as_deref(), |routes| routes.file_location(&request.url));
    }
    for (image, probe) in &mut probes.images {
        let needs_platforms =
            |list: &ProbeList| list.images.get(image).is_some_and(|it| it.platforms_in_doubt);
        if let Probe::Present(found) = probe
            && found.platforms.is_none()
            && needs_platforms(now)
            && !needs_platforms(then)
        {
            found.platforms =
                Some(Err(not_in_snapshot("the snapshot did not collect some images' platforms")));
        }
        routing.invalidate_if_moved(probe, None, |routes| routes.image_location(image));
    }
    for (key, request) in &now.image_lists {
        let earlier = then.image_lists.get(key);
        let is_same = earlier.is_none_or(|it| (&it.registry, &it.only) == (&request.registry, &request.only));
        match probes.image_lists.get_mut(key) {
            Some(probe) if is_same => {
                routing.invalidate_if_moved(probe, None, |routes| routes.file_location(&request.url))
            }
            _ => {
                // An unfiltered list holds optional images, whose absence would only be a warning, so its gap is
                // strict-only.
                let gap = not_in_snapshot("the snapshot was taken for another list of images");
                let gap = Gap { strict_only: request.only.is_none(), ..gap };
                probes.image_lists.insert(key.clone(), Probe::CouldNotTell(gap));
            }
        }
    }
    Facts::of(Ok(probes))
}

/// Where downloads are to be looked for now, and where the snapshot looked.
struct Routing<'a> {
    now: &'a Routes,
    /// Whether any mirror is given now. If none is, the snapshot's mirrors apply.
    has_mirrors: bool,
    /// `None` for a snapshot that does not record its mirrors.
    recorded: Option<Routes>,
}

impl Routing<'_> {
    /// Replaces the probe with a gap unless it was made at the location that `locate` returns now.
    fn invalidate_if_moved<T>(
        &self,
        probe: &mut Probe<T>,
        served_by: Option<&str>,
        locate: impl Fn(&Routes) -> Result<String, Gap>,
    ) {
        let was_skipped = matches!(probe, Probe::CouldNotTell(gap) if gap.cause == Cause::TurnedOff);
        let gap = match (locate(self.now), &self.recorded) {
            (Err(gap), _) => gap,
            _ if was_skipped => Gap::new(
                Cause::NotCollected,
                "the snapshot was taken with --skip-artifact for some downloads",
                "take a new snapshot without it, or pass it here too",
            ),
            (Ok(location), _) if !self.has_mirrors || served_by == Some(location.as_str()) => return,
            (Ok(location), Some(recorded)) if locate(recorded).as_ref() != Ok(&location) => {
                not_in_snapshot("the snapshot was taken with other mirrors")
            }
            (Ok(location), None) if locate(&Routes::default()).as_ref() != Ok(&location) => Gap::new(
                Cause::NotCollected,
                "the snapshot does not record which mirrors it was taken with",
                "take a new snapshot, or check this one without --mirror and $HOLDSHORT_MIRRORS",
            ),
            _ => return,
        };
        *probe = Probe::CouldNotTell(gap);
    }
}

/// Adds gaps for images that were not inspected. A snapshot that was taken with `--inspect-images` holds only the
/// images and Go modules that were relevant then.
pub fn inspections(replay: &Replay) -> Facts {
    let Ok(wanted) = replay.now.facts.get::<Inspections>().whole() else { return Facts::default() };
    let mut inspected = match replay.snapshot.facts.get::<GoModules>().whole() {
        Ok(inspected) => inspected.clone(),
        // No image needed inspecting in the region that the snapshot was taken for.
        Err(gap) if gap.cause == Cause::NotApplicable => GoModules::default(),
        Err(_) => return Facts::default(),
    };
    if let Some(scope) = replay.stored::<CollectionScope>()
        && !wanted.modules.iter().all(|module| scope.go_modules.contains(module))
    {
        inspected.0.clear();
    }
    for image in &wanted.images {
        let gap = || Err(not_in_snapshot("the snapshot did not inspect some images"));
        inspected.0.entry(image.clone()).or_insert_with(gap);
    }
    Facts::of(Ok(inspected))
}
