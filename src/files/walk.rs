//! Lists the files below a folder, and records why any are skipped.

use std::collections::{HashSet, VecDeque};
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::error::Error;

/// Version control and other tools keep their own state and downloads in these.
const TOOL_FOLDERS: [&str; 9] =
    [".git", ".hg", ".svn", ".jj", ".terraform", ".terragrunt-cache", ".venv", ".cache", ".direnv"];

pub struct Entry {
    pub path: PathBuf,
    /// Whether its name, or that of a folder between it and the top folder, begins with a dot.
    pub is_hidden: bool,
    /// Why the file or folder is skipped, if it is.
    pub left_out: Option<&'static str>,
}

/// What to do with names that begin with a dot.
#[derive(Clone, Copy, PartialEq)]
pub enum Hidden {
    Include,
    LeaveOut,
}

/// Returns the path itself or, for a folder, the YAML and JSON files anywhere below it, sorted. Hidden files are
/// skipped, because editors, archivers and Terraform leave hidden files with the same extensions.
pub fn walk(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let found = entries(path, Hidden::LeaveOut)?.into_iter();
    Ok(found
        .filter(|entry| entry.left_out.is_none() && is_data(&entry.path))
        .map(|entry| entry.path)
        .collect())
}

/// Every file below the folder, and every folder that was not entered, in order. A folder is entered once, however
/// many links lead to it.
pub fn entries(top: &Path, hidden: Hidden) -> Result<Vec<Entry>, Error> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    // Links and hidden folders go to the back of the queue, so that a file is found under its most direct path first.
    let mut folders = VecDeque::from([(top.to_owned(), false)]);
    while let Some((folder, is_in_hidden)) = folders.pop_front() {
        let failure = || Error::io(format!("read the folder {}", folder.display()));
        if !seen.insert(identity(&folder.metadata().map_err(failure())?)) {
            let left_out = Some("it leads to a folder that is read under another name");
            found.push(Entry { path: folder.join(""), is_hidden: is_in_hidden, left_out });
            continue;
        }
        let listed = fs::read_dir(&folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let mut listed = listed.map_err(failure())?;
        listed.sort_by_cached_key(fs::DirEntry::file_name);
        for child in listed {
            let (name, path) = (child.file_name(), child.path());
            let is_hidden = is_in_hidden || name.as_encoded_bytes().starts_with(b".");
            let metadata = path.metadata().ok();
            let is_folder = metadata.as_ref().is_some_and(Metadata::is_dir);
            let left_out = match &metadata {
                _ if is_folder && TOOL_FOLDERS.iter().any(|known| name == *known) => {
                    Some("it is a tool's own folder")
                }
                _ if is_hidden && hidden == Hidden::LeaveOut => Some("it is hidden; name it to have it read"),
                Some(_) if is_folder => {
                    if is_hidden || path.is_symlink() {
                        folders.push_back((path, is_hidden));
                    } else {
                        folders.push_front((path, is_hidden));
                    }
                    continue;
                }
                Some(file) if !file.is_file() => Some("it is not a regular file"),
                // A mounted ConfigMap has each file twice: in a hidden folder, and as a link to it.
                Some(file) if !seen.insert(identity(file)) && is_hidden => {
                    Some("it is read under another name")
                }
                None if is_hidden || !is_data(&path) => Some("it is a broken symbolic link"),
                _ => None,
            };
            found.push(Entry { path: if is_folder { path.join("") } else { path }, is_hidden, left_out });
        }
    }
    found.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(found)
}

pub fn is_data(path: &Path) -> bool {
    has_extension(path, &["yaml", "yml", "json"])
}

pub fn has_extension(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|ending| endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

fn identity(file: &Metadata) -> (u64, u64) {
    (file.dev(), file.ino())
}
