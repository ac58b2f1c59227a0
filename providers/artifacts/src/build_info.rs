//! Reads the modules that a Go program was built with, while streaming an image's layer. Nothing is written to disk,
//! and nothing is run.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;
use memchr::memmem;

/// Go's linker puts these markers around the list of modules.
const START_MARKER: &[u8] = b"\x30\x77\xaf\x0c\x92\x74\x08\x02\x41\xe1\xc1\x07\xe6\xd6\x18\xe6path\t";
const END_MARKER: &[u8] = b"\xf9\x32\x43\x31\x86\x18\x20\x72\x00\x82\x42\x10\x41\x16\xd8\xf2";
const MAX_LIST_BYTES: usize = 1 << 20;
const MAX_UNPACKED_BYTES: u64 = 4 << 30;
const MAX_ENTRIES: usize = 100_000;

/// Versions by module.
pub type Modules = BTreeMap<String, String>;

pub enum Entry {
    Link(String),
    /// `None` if the file is not a Go program.
    Program(Option<Modules>),
}

/// Returns the links and executable files of a layer, keyed by their paths from the root.
pub fn scan(layer: impl Read) -> io::Result<BTreeMap<String, Entry>> {
    let mut layer = BufReader::new(layer);
    let unpacked: Box<dyn Read> = if layer.fill_buf()?.starts_with(&[0x1f, 0x8b]) {
        Box::new(MultiGzDecoder::new(layer))
    } else {
        Box::new(layer)
    };
    let (mut archive, mut entries) = (tar::Archive::new(unpacked.take(MAX_UNPACKED_BYTES)), BTreeMap::new());
    // Raw mode is used because the tar crate would otherwise buffer an entry's extended names without any size limit.
    for file in archive.entries()?.raw(true) {
        let file = file?;
        let (kind, path) =
            (file.header().entry_type(), normalize_path(&String::from_utf8_lossy(&file.path_bytes())));
        let entry = match file.link_name_bytes().map(|target| String::from_utf8_lossy(&target).into_owned()) {
            Some(target) if kind.is_symlink() && !target.starts_with('/') => {
                Entry::Link(normalize_path(&format!("{path}/../{target}")))
            }
            Some(target) => Entry::Link(normalize_path(&target)),
            None if kind.is_file() && file.header().mode()? & 0o111 != 0 => Entry::Program(modules(file)?),
            None => continue,
        };
        entries.insert(path, entry);
        if entries.len() > MAX_ENTRIES {
            return Err(io::Error::other("it has too many files"));
        }
    }
    Ok(entries)
}

/// Resolves `.` and `..` in a path, and removes its leading slash.
pub fn normalize_path(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

fn modules(mut program: impl Read) -> io::Result<Option<Modules>> {
    let mut window = Vec::new();
    while program.by_ref().take(1 << 16).read_to_end(&mut window)? > 0 {
        let start = memmem::find(&window, START_MARKER);
        window.drain(..start.unwrap_or(window.len().saturating_sub(START_MARKER.len())));
        match memmem::find(&window, END_MARKER).filter(|_| start.is_some()) {
            Some(end) => return Ok(window.get(..end).map(|list| parse(&String::from_utf8_lossy(list)))),
            None if window.len() > MAX_LIST_BYTES => break,
            None => {}
        }
    }
    Ok(None)
}

/// Parses Go's list of modules. A line that begins with `=>` replaces the module above it. The version of a fork or a
/// local folder says nothing about the original module, so in that case the original's version is kept.
fn parse(list: &str) -> Modules {
    let (mut modules, mut last) = (Modules::new(), "");
    for line in list.lines() {
        match line.split('\t').collect::<Vec<_>>()[..] {
            ["dep", module, version, ..] => {
                last = module;
                modules.insert(module.to_owned(), version.to_owned());
            }
            ["=>", module, version, ..] if module == last => {
                modules.insert(module.to_owned(), version.to_owned());
            }
            _ => {}
        }
    }
    modules
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_list_wherever_the_reads_divide_it() {
        let list = b"app\ndep\ta\tv1.0.0\th1:\ndep\tb\tv1.0.0\n=>\tb\tv1.2.0\th1:\n";
        for before in (1 << 16) - 90..(1 << 16) + 2 {
            let program = [END_MARKER, &vec![0; before], START_MARKER, list, END_MARKER].concat();
            let found = modules(&program[..]).unwrap().unwrap();
            assert_eq!([&found["a"], &found["b"]], ["v1.0.0", "v1.2.0"]);
        }
        assert_eq!(
            modules(&[START_MARKER, &vec![0; 2 * MAX_LIST_BYTES], END_MARKER].concat()[..]).unwrap(),
            None
        );
    }
}
