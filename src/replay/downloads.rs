//! What a snapshot did not ask of file servers and registries.
//!
//! Probes are stored by download, so the checks notice by themselves when one is absent. What is left to do here is
//! the download that was looked for in another place, or with another question.

use holdshort_artifacts::Routes;
use holdshort_engine::replay::{Replay, not_asked};
use holdshort_model::facts::{GoModules, Inspections, Probe, ProbeList, Probes};
use holdshort_model::{Cause, Facts, Gap};

use super::Questions;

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

    for (key, question) in &now.files {
        let Some(probe) = probes.files.get_mut(key) else { continue };
        let served_by = match probe {
            Probe::Present(found) => Some(found.served_by.to_string()),
            _ => None,
        };
        routing.review(probe, served_by.as_deref(), |routes| routes.file_location(&question.url));
    }
    for (image, probe) in &mut probes.images {
        let asks_platforms =
            |list: &ProbeList| list.images.get(image).is_some_and(|it| it.platforms_in_doubt);
        if let Probe::Present(found) = probe
            && found.platforms.is_none()
            && asks_platforms(now)
            && !asks_platforms(then)
        {
            found.platforms = Some(Err(not_asked("the snapshot did not ask for some images' platforms")));
        }
        routing.review(probe, None, |routes| routes.image_location(image));
    }
    for (key, question) in &now.image_lists {
        let earlier = then.image_lists.get(key);
        let is_same =
            earlier.is_none_or(|it| (&it.registry, &it.only) == (&question.registry, &question.only));
        match probes.image_lists.get_mut(key) {
            Some(probe) if is_same => {
                routing.review(probe, None, |routes| routes.file_location(&question.url))
            }
            _ => {
                // A list that is taken whole is of optional images, whose absence would only warn.
                let gap = not_asked("the snapshot was taken for another list of images");
                let gap = Gap { routine: question.only.is_none(), ..gap };
                probes.image_lists.insert(key.clone(), Probe::CouldNotTell(gap));
            }
        }
    }
    Facts::of(Ok(probes))
}

/// Where downloads are to be looked for now, and where the snapshot looked.
struct Routing<'a> {
    now: &'a Routes,
    /// With no mirror given, the snapshot's own stand.
    has_mirrors: bool,
    /// `None` for a snapshot that does not record its mirrors.
    recorded: Option<Routes>,
}

impl Routing<'_> {
    /// Puts a gap in place of an answer that is not from the place where `locate` now leads.
    fn review<T>(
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
                not_asked("the snapshot was taken with other mirrors")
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

/// A snapshot that was taken with `--inspect-images` holds only the images, and the modules, that mattered then.
pub fn inspections(replay: &Replay) -> Facts {
    let Ok(wanted) = replay.now.facts.get::<Inspections>().whole() else { return Facts::default() };
    let mut inspected = match replay.snapshot.facts.get::<GoModules>().whole() {
        Ok(inspected) => inspected.clone(),
        // No SDK was in doubt in the region that it was taken for.
        Err(gap) if gap.cause == Cause::NotApplicable => GoModules::default(),
        Err(_) => return Facts::default(),
    };
    if let Some(asked) = replay.stored::<Questions>()
        && !wanted.modules.iter().all(|module| asked.go_modules.contains(module))
    {
        inspected.0.clear();
    }
    for image in &wanted.images {
        let gap = || Err(not_asked("the snapshot did not inspect some images"));
        inspected.0.entry(image.clone()).or_insert_with(gap);
    }
    Facts::of(Ok(inspected))
}
