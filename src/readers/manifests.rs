//! `--manifests`: which APIs the user's Kubernetes manifests are written in.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use holdshort_engine::readers::recorder::is_unexpanded;
use holdshort_model::facts::{ApiUse, ManifestCount, Manifests};
use holdshort_model::inputs::ManifestInput;
use holdshort_model::manifest::{Object, is_prerelease, scan};
use holdshort_model::plan::GivenAs;
use holdshort_model::{Cause, Facts, Gap, Observed, quote, yaml};

use super::inventory::{Inventory, NotRead};
use super::unrecognised::damage;
use crate::PlanOptions;
use crate::error::Error;
use crate::files::{self, Entry, Hidden};

const MAX_BYTES: usize = 256 << 20;
/// A larger file with no ending is a program.
const MAX_TEMPLATE_BYTES: u64 = 16 << 20;
const TEMPLATE_ENDINGS: [&str; 17] = [
    "tpl",
    "tmpl",
    "gotmpl",
    "template",
    "tftpl",
    "j2",
    "jinja",
    "jinja2",
    "erb",
    "in",
    "envsubst",
    "mustache",
    "hbs",
    "jsonnet",
    "libsonnet",
    "cue",
    "ytt",
];
/// These have no ending, and often quote a manifest.
const PROJECT_FILES: [&str; 7] =
    ["readme", "changelog", "makefile", "justfile", "dockerfile", "jenkinsfile", "tiltfile"];

/// A file that cannot be read to its end leaves the fact partial, so it is never taken for clean.
pub fn read(paths: &[PathBuf], plan: &PlanOptions, inventory: &Inventory) -> Result<Facts, Error> {
    if paths.iter().chain(&plan.files).filter(|path| path.as_os_str() == "-").count() > 1 {
        return Err(Error::usage("standard input can be read only once"));
    }
    if paths.is_empty() {
        return Ok(Facts::default());
    }
    let mut reader = Reader { inventory, uses: Vec::new(), unread: Vec::new(), objects: BTreeSet::new() };
    let mut total = 0;
    for path in paths {
        let (mut objects, unread_before) = (0, reader.unread.len());
        for entry in inventory.candidates(path, GivenAs::Manifests, Hidden::Include, may_hold_manifests)? {
            objects += reader.file(&entry, entry.path == *path)?;
        }
        total += objects;
        inventory.add_manifests(ManifestInput::new(&files::name(path), &std::mem::take(&mut reader.objects)));
        if objects == 0 && reader.unread.len() == unread_before {
            reader.unread.push(format!("{}: it holds no Kubernetes object", files::name(path)));
        }
    }
    let Reader { uses, unread, .. } = reader;
    if unread.is_empty() {
        return Ok(Facts::from_iter([Facts::of(Ok(Manifests(uses))), Facts::of(Ok(ManifestCount(total)))]));
    }
    let gap = Gap::new(
        Cause::Unparsable,
        "some of --manifests could not be read",
        "correct or remove the files, and render templates first, as with `helm template CHART | holdshort check --manifests -`",
    );
    Ok(Facts::of(Observed::Partial(Manifests(uses), unread.iter().fold(gap, Gap::about))))
}

fn may_hold_manifests(path: &Path) -> bool {
    let is_project_file =
        |name: &std::ffi::OsStr| PROJECT_FILES.iter().any(|known| name.eq_ignore_ascii_case(known));
    let has_no_ending = path.extension().is_none() && !path.file_name().is_some_and(is_project_file);
    files::is_data(path)
        || ((has_no_ending || files::has_ending(path, &TEMPLATE_ENDINGS))
            && path.metadata().is_ok_and(|file| file.len() <= MAX_TEMPLATE_BYTES))
}

/// Whether `apiVersion` stands in it as a key, in YAML, JSON or a language that generates them.
fn mentions_an_object(text: &str) -> bool {
    text.split("apiVersion").skip(1).any(|rest| rest.trim_start_matches(['"', '\'', ' ']).starts_with(':'))
}

fn is_well_spelt(api: &str, kind: &str) -> bool {
    api.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "./-".contains(c))
        && !api.ends_with('.')
        && kind.starts_with(|c: char| c.is_ascii_uppercase())
        && kind.chars().all(|c| c.is_ascii_alphanumeric())
}

struct Reader<'a> {
    inventory: &'a Inventory,
    uses: Vec<ApiUse>,
    /// Each as `file:line: why` or `file: why`.
    unread: Vec<String>,
    /// The API and subject of each object under the path that is being read, which is all that the checks judge of it.
    objects: BTreeSet<(String, String)>,
}

impl Reader<'_> {
    /// Returns the number of objects in it.
    fn file(&mut self, Entry { path, is_hidden, .. }: &Entry, is_named: bool) -> Result<usize, Error> {
        let input = files::read(path, MAX_BYTES)?;
        let (name, text) = (&input.name, yaml::decode(&input.bytes));
        // Other files are taken for manifests only if their content says so.
        let is_meant = is_named || (files::is_data(path) && !is_hidden);
        let is_unrelated = !is_meant
            && match &text {
                Ok(text) => text.starts_with("#!/") || !mentions_an_object(text),
                Err(_) => {
                    !mentions_an_object(&String::from_utf8_lossy(&input.bytes)) || input.bytes.contains(&0)
                }
            };
        let outcome = match text {
            _ if is_unrelated => Ok(0),
            Err(error) => Err(error.to_string()),
            Ok(text) => match self.objects(name, &text) {
                Ok(0) if !is_named && !files::is_data(path) => {
                    Err(": this is a template; render it first".to_owned())
                }
                Ok(0) => match damage(path, &text) {
                    Some(why) => Err(format!(": {why}")),
                    None if is_named => Err(": it holds no Kubernetes object".to_owned()),
                    None => Ok(0),
                },
                found => found,
            },
        };
        match &outcome {
            Ok(0) => {
                let why = NotRead::Unrelated("it holds no Kubernetes object".to_owned());
                self.inventory.not_read(name, GivenAs::Manifests, why);
            }
            Ok(_) => self.inventory.read(name, GivenAs::Manifests),
            Err(fault) => {
                let why = fault.split_once(": ").map_or(&**fault, |(_, why)| why).to_owned();
                self.inventory.not_read(name, GivenAs::Manifests, NotRead::MayBePartOfChange(why));
                self.unread.push(format!("{name}{fault}"));
            }
        }
        Ok(outcome.unwrap_or(0))
    }

    /// Keeps the uses up to the first fault, which is worded to follow the file's name.
    fn objects(&mut self, name: &str, text: &str) -> Result<usize, String> {
        let (mut objects, mut fault, mut seen) = (0, None, HashSet::new());
        let found = |Object { api, kind, subject, line, recorded }| {
            objects += 1;
            self.objects.insert((String::clone(&api), String::clone(&subject)));
            if is_unexpanded(&api) || is_unexpanded(&kind) {
                fault.get_or_insert((line, "is an unexpanded variable"));
                return;
            }
            // A misspelt name would match no removal, and so pass.
            if is_prerelease(&api.to_lowercase()) && !is_well_spelt(&api, &kind) {
                fault.get_or_insert((line, "is not spelt as Kubernetes requires"));
                return;
            }
            let Some(old) =
                [Some(&api), recorded.as_ref()].into_iter().flatten().find(|api| is_prerelease(api))
            else {
                return;
            };
            // Aliases repeat one object.
            if seen.insert((line, subject.clone(), old.clone())) {
                let place = format!("{name}:{line}");
                self.uses.push(ApiUse {
                    api: quote(old),
                    is_record: *old != api,
                    kind: quote(&kind),
                    subject,
                    place,
                });
            }
        };
        scan(text, found).map_err(|error| error.to_string())?;
        match fault {
            Some((line, what)) => Err(format!(":{line}: its apiVersion or kind {what}")),
            None => Ok(objects),
        }
    }
}
