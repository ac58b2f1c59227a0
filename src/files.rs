//! Reading users' files within a limit, and writing results whole or not at all.

use std::env;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::error::Error;

pub struct Input {
    /// For messages.
    pub name: String,
    pub bytes: Vec<u8>,
}

pub fn name(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// holdshort's folder in the one that an XDG variable names. A relative one is not valid, and is passed over.
pub fn own_folder(variable: &str, below_home: &str) -> Option<PathBuf> {
    let stated = env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(stated.or_else(|| Some(env::home_dir()?.join(below_home)))?.join("holdshort"))
}

/// The path itself or, for a folder, the YAML and JSON files anywhere below it, in order. What is hidden is left out:
/// editors, archivers and Terraform leave files there with the same endings.
pub fn walk(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let shown = entries
        .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let is_data = |path: &Path| {
        path.extension().is_some_and(|ending| {
            ["yaml", "yml", "json"].iter().any(|known| ending.eq_ignore_ascii_case(known))
        })
    };
    let found = shown.filter_map(|entry| match entry {
        Ok(entry) => (entry.file_type().is_file() && is_data(entry.path())).then(|| Ok(entry.into_path())),
        // A link back up, or one to nothing that would not have been read anyway.
        Err(error)
            if error.loop_ancestor().is_some()
                || error.path().is_some_and(|path| !path.exists() && !is_data(path)) =>
        {
            None
        }
        Err(error) => Some(Err(Error::usage(format!("cannot read the folder {}: {error}", path.display())))),
    });
    found.collect()
}

/// `-` is standard input.
pub fn read(path: &Path, limit: usize) -> Result<Input, Error> {
    let is_stdin = path == Path::new("-");
    let (name, size) = (name(path), path.metadata().map_or(0, |file| file.len()));
    let too_large = || Error::usage(format!("{name}: the file is over the limit of {} MiB", limit >> 20));
    let size = usize::try_from(size).ok().filter(|size| *size <= limit).ok_or_else(too_large)?;
    let source: io::Result<Box<dyn Read>> =
        if is_stdin { Ok(Box::new(io::stdin())) } else { File::open(path).map(|file| Box::new(file) as _) };
    let mut bytes = Vec::with_capacity(size);
    source
        .and_then(|source| source.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(Error::io(format!("read {name}")))?;
    if bytes.len() > limit {
        return Err(too_large());
    }
    Ok(Input { name, bytes })
}

/// A file that results can go to. Finding that out first spares a run that could not be saved.
pub struct Output(PathBuf);

impl Output {
    pub fn new<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<Self, Error> {
        // Through a symbolic link, so that the link is not replaced.
        let real = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let output = Self(real(path).unwrap_or_else(|| path.to_owned()));
        if inputs.into_iter().any(|input| real(input).is_some_and(|input| input == output.0)) {
            return Err(Error::usage(format!(
                "the output would overwrite {}, which this command also uses",
                path.display()
            )));
        }
        if output.0.exists() && !output.0.is_file() {
            return Err(Error::usage(format!("the output {} is not an ordinary file", path.display())));
        }
        output.draft().map_err(output.failure())?;
        Ok(output)
    }

    pub fn exists(&self) -> bool {
        self.0.exists()
    }

    pub fn write(&self, content: &[u8]) -> Result<(), Error> {
        let write = || {
            let mut draft = self.draft()?;
            draft.write_all(content)?;
            draft.persist(&self.0).map(drop).map_err(io::Error::from)
        };
        write().map_err(self.failure())
    }

    fn draft(&self) -> io::Result<tempfile::NamedTempFile> {
        let folder =
            self.0.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Made the ordinary way, so that it gets the user's umask and not a temporary file's private mode.
        tempfile::Builder::new().prefix(".holdshort").make_in(folder, |path| File::create_new(path))
    }

    fn failure(&self) -> impl FnOnce(io::Error) -> Error {
        Error::io(format!("write {}", self.0.display()))
    }
}

/// Results. Colours are dropped in a pipe and under `NO_COLOR`.
pub fn print(text: &str) -> Result<(), Error> {
    let mut stdout = anstream::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        // `holdshort check | head -1` still exits with its verdict.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.map_err(Error::io("write to standard output")),
    }
}

/// Everything that is not a result. With standard error closed there is nowhere to say so.
pub fn log(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}
