//! Records which objects each `--manifests` path contained, and compares two such records. Paths differ from one
//! checkout to the next, so they are matched by their objects.

use std::collections::{BTreeSet, HashMap};
use std::path::{Component, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Named, digest};
use crate::manifest::is_prerelease;

/// A stored record keeps only this many objects. It keeps those with the lowest hashes, so that two records sample the
/// same objects from those that they have in common.
const SAMPLE_SIZE: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ManifestInput {
    /// The path.
    pub name: String,
    /// A digest of the API version, kind and name of the objects under the path.
    value: String,
    objects: usize,
    /// How many of the objects use an alpha or beta API.
    prerelease: usize,
    /// For at most 256 of the objects, a hash of the name and a hash of the API version.
    #[schemars(with = "String")]
    sample: Sample,
}

/// Sorted hashes of each object's subject and API version. The list is truncated only when it is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
struct Sample(Vec<(u32, u32)>);

impl From<Sample> for String {
    fn from(sample: Sample) -> Self {
        let kept = sample.0.iter().take(SAMPLE_SIZE);
        Vec::from_iter(kept.map(|(subject, api)| format!("{subject:x}.{api:x}"))).join(" ")
    }
}

impl TryFrom<String> for Sample {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let pair = |word: &str| {
            let (subject, api) = word.split_once('.')?;
            u32::from_str_radix(subject, 16).ok().zip(u32::from_str_radix(api, 16).ok())
        };
        let pairs: Option<_> = text.split_whitespace().map(pair).collect();
        pairs.map(Self).ok_or("expected pairs of hexadecimal hashes")
    }
}

fn hash(text: &str) -> u32 {
    digest(text).get(..8).and_then(|hex| u32::from_str_radix(hex, 16).ok()).unwrap_or_default()
}

impl ManifestInput {
    /// `objects` has the API version and the subject of each object.
    pub fn new(path: &str, objects: &BTreeSet<(String, String)>) -> Self {
        let listed = String::from_iter(objects.iter().map(|(api, subject)| format!("{api} {subject}\n")));
        let Named { name, value } = Named::digest(path, &listed);
        let mut sample = Vec::from_iter(objects.iter().map(|(api, subject)| (hash(subject), hash(api))));
        sample.sort_unstable();
        let prerelease = objects.iter().filter(|(api, _)| is_prerelease(api)).count();
        Self { name, value, objects: objects.len(), prerelease, sample: Sample(sample) }
    }

    fn is_sampled(&self) -> bool {
        self.sample.0.len() < self.objects
    }

    /// Returns the path without `./`, so that `./k8s` and `k8s` compare equal.
    fn path(&self) -> PathBuf {
        PathBuf::from(&self.name).components().filter(|part| *part != Component::CurDir).collect()
    }

    fn is_within(&self, other: &Self) -> bool {
        self.path().starts_with(other.path())
    }

    /// Whether this is a subfolder of `other`, in the same checkout or a different one, as `pr/k8s/app` is of
    /// `main/k8s`.
    fn is_part_of(&self, other: &Self) -> bool {
        let (path, other_path) = (self.path(), other.path());
        let has_it_as_parent =
            path.ancestors().skip(1).any(|parent| parent.file_name() == other_path.file_name());
        self.is_within(other) || (path.file_name() != other_path.file_name() && has_it_as_parent)
    }
}

/// The objects of several paths, as far as their records show them.
struct Objects {
    apis: HashMap<u32, Vec<u32>>,
    /// An object whose hash is above this may exist without being in a sample.
    known_up_to: u32,
}

/// How many of a path's objects still have the same API version, have a different one, or are gone.
#[derive(Default)]
struct Overlap {
    same: usize,
    rewritten: usize,
    gone: usize,
}

impl Objects {
    fn of<'a>(paths: impl IntoIterator<Item = &'a ManifestInput>) -> Self {
        let mut all = Self { apis: HashMap::new(), known_up_to: u32::MAX };
        for path in paths {
            for (subject, api) in &path.sample.0 {
                all.apis.entry(*subject).or_default().push(*api);
            }
            if path.is_sampled() {
                all.known_up_to =
                    all.known_up_to.min(path.sample.0.last().map_or(0, |(subject, _)| *subject));
            }
        }
        all
    }

    fn overlap(&self, old: &ManifestInput) -> Overlap {
        let mut overlap = Overlap::default();
        for (subject, api) in old.sample.0.iter().filter(|(subject, _)| *subject <= self.known_up_to) {
            match self.apis.get(subject) {
                Some(apis) if apis.contains(api) => overlap.same += 1,
                Some(_) => overlap.rewritten += 1,
                None => overlap.gone += 1,
            }
        }
        overlap
    }
}

/// Returns each way in which the `later` manifests differ from the `earlier` ones, with a clause that describes it.
pub(super) fn differences(earlier: &[ManifestInput], later: &[ManifestInput]) -> Vec<(Effect, String)> {
    let (dropped, added) = without_unchanged(earlier, later);
    let all_objects = Objects::of(later);
    let totals = |paths: &[ManifestInput]| {
        paths.iter().fold((0_usize, 0_usize), |(objects, prerelease), path| {
            (objects.saturating_add(path.objects), prerelease.saturating_add(path.prerelease))
        })
    };
    // A sample can miss a single object that was removed or rewritten, but the counts reveal that.
    let (old_totals, new_totals) = (totals(earlier), totals(later));
    let has_only_grown = new_totals.0 > old_totals.0 && new_totals.1 >= old_totals.1;
    let is_still_given = |old: &ManifestInput| {
        let Overlap { same, rewritten, gone } = all_objects.overlap(old);
        same > 0 && rewritten + gone == 0 && (same == old.objects || has_only_grown)
    };
    let (still_given, changed): (Vec<_>, Vec<_>) = dropped.into_iter().partition(|old| is_still_given(old));
    // Overlays contain the same objects, so a new path that matches one old path must not also match another.
    let is_unmatched = |new: &&ManifestInput| {
        let objects = Objects::of([*new]);
        earlier.iter().all(|old| !old.is_within(new))
            && still_given.iter().all(|old| objects.overlap(old).same == 0)
    };
    let unmatched = Vec::from_iter(added.iter().copied().filter(is_unmatched));
    let unmatched_objects = Objects::of(unmatched.iter().copied());
    let moved = changed.iter().filter(|old| added.iter().all(|new| !old.is_within(new))).count();
    let is_edited = |old: &ManifestInput| {
        let in_place = Vec::from_iter(added.iter().copied().filter(|new| old.is_within(new)));
        if !in_place.is_empty() {
            let Overlap { same, rewritten, gone } = Objects::of(in_place).overlap(old);
            return same + rewritten > 0 || gone == 0;
        }
        let Overlap { same, rewritten, gone } = unmatched_objects.overlap(old);
        let kept = same + rewritten;
        let is_narrowed = unmatched.len() < moved || unmatched.iter().any(|new| new.is_part_of(old));
        !is_narrowed && kept > 0 && kept >= gone
    };
    let difference = |old: &&ManifestInput| {
        if is_edited(old) {
            (Effect::Edited, format!("the objects of --manifests {} have changed", old.name))
        } else {
            (Effect::MayHide, format!("--manifests {} is left out, or most of its objects are", old.name))
        }
    };
    let mut all = Vec::from_iter(changed.iter().map(difference));
    for new in added.iter().filter(|new| changed.iter().all(|old| old.name != new.name)) {
        let is_known_path = earlier.iter().any(|old| old.name == new.name);
        let how = if is_known_path { "holds more objects" } else { "is new" };
        all.push((Effect::HidesNothing, format!("--manifests {} {how}", new.name)));
    }
    all
}

/// Matches up paths that have exactly the same objects, one to one. Returns the old and new paths that are unmatched.
fn without_unchanged<'a>(
    earlier: &'a [ManifestInput],
    later: &'a [ManifestInput],
) -> (Vec<&'a ManifestInput>, Vec<&'a ManifestInput>) {
    let (mut dropped, mut added) = (Vec::from_iter(earlier), Vec::from_iter(later));
    let paths = |inputs: &[ManifestInput]| BTreeSet::from_iter(inputs.iter().map(ManifestInput::path));
    let common_paths = &paths(earlier) & &paths(later);
    // A path that is in both records can match only itself.
    let common_path = |input: &ManifestInput| Some(input.path()).filter(|path| common_paths.contains(path));
    dropped.retain(|old| {
        let identical =
            added.iter().position(|new| new.value == old.value && common_path(new) == common_path(old));
        identical.map(|index| added.remove(index)).is_none()
    });
    (dropped, added)
}
