//! Writes result files atomically, and only overwrites a file that is an earlier result of the same kind.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use holdshort_model::yaml;

use crate::error::Error;

/// The size limit for reading an existing result. holdshort could not read a larger one back in any case.
const MAX_BYTES: usize = 512 << 20;

#[derive(Clone, Copy)]
pub struct OutputKind {
    /// The kind's name in messages, such as `a snapshot`.
    pub name: &'static str,
    /// Whether this or an earlier release wrote the text as a result of this kind.
    pub is_own: fn(&str) -> bool,
    /// Whether only the file's owner may read it.
    pub is_private: bool,
}

/// A validated destination for a result. It is validated first, so that no work is done whose result cannot be saved.
pub struct Output {
    path: PathBuf,
    kind: OutputKind,
    /// A stream is appended to, and never replaced.
    is_stream: bool,
}

/// Whether the path is a pipe, a terminal, or a file descriptor that the shell has opened.
pub fn is_stream(path: &Path) -> bool {
    let is_descriptor =
        ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|it| path.starts_with(it));
    is_descriptor
        || path.metadata().is_ok_and(|file| file.file_type().is_fifo() || file.file_type().is_char_device())
}

/// Whether the path is the GitHub Actions job summary, which other commands of the same step may have written to.
pub fn is_job_summary(path: &Path) -> bool {
    std::env::var_os("GITHUB_STEP_SUMMARY")
        .is_some_and(|summary| resolve_path(summary.as_ref()) == resolve_path(path))
}

/// Resolves symbolic links, so that a link's target is replaced and not the link itself.
fn resolve_path(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}

impl Output {
    pub fn new<'a>(
        path: &Path,
        kind: OutputKind,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Self, Error> {
        if inputs.into_iter().any(|input| resolve_path(input) == resolve_path(path)) {
            return Err(Error::usage(format!(
                "the output would overwrite {}, which this command also uses",
                path.display()
            )));
        }
        if is_stream(path) || is_job_summary(path) {
            return Ok(Self { path: path.to_owned(), kind, is_stream: true });
        }
        let output = Self { path: resolve_path(path), kind, is_stream: false };
        output.require_replaceable()?;
        output.temp_file().map_err(output.failure())?;
        Ok(output)
    }

    pub fn exists(&self) -> bool {
        !self.is_stream && self.path.exists()
    }

    pub fn write(&self, content: &[u8]) -> Result<(), Error> {
        if self.is_stream {
            let stream = File::options().append(true).create(true).open(&self.path);
            return match stream.and_then(|mut stream| stream.write_all(content)) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
                result => result.map_err(self.failure()),
            };
        }
        // Reading a cluster takes long enough for another program to have put a file there.
        self.require_replaceable()?;
        let write = || {
            let mut temp_file = self.temp_file()?;
            temp_file.write_all(content)?;
            temp_file.persist(&self.path).map(drop).map_err(io::Error::from)
        };
        write().map_err(self.failure())
    }

    /// Fails unless the file is missing, is an earlier result of this kind, or is empty, as one from mktemp is.
    fn require_replaceable(&self) -> Result<(), Error> {
        let Ok(file) = fs::metadata(&self.path) else { return Ok(()) };
        let name = self.path.display();
        if !file.is_file() {
            return Err(Error::usage(format!("the output {name} is not a regular file")));
        }
        let bytes = super::read(&self.path, MAX_BYTES)?.bytes;
        if yaml::decode(&bytes).is_ok_and(|text| text.trim().is_empty() || (self.kind.is_own)(&text)) {
            return Ok(());
        }
        Err(Error::usage(format!(
            "the output would overwrite {name}, which is not {} that holdshort wrote; choose another name, or remove the file",
            self.kind.name
        )))
    }

    fn temp_file(&self) -> io::Result<tempfile::NamedTempFile> {
        let folder =
            self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // The mode is set at creation so that the user's umask applies. A temporary file's default mode would ignore
        // it.
        let mode = if self.kind.is_private { 0o600 } else { 0o666 };
        let create = |path: &Path| File::options().write(true).create_new(true).mode(mode).open(path);
        tempfile::Builder::new().prefix(".holdshort").make_in(folder, create)
    }

    fn failure(&self) -> impl FnOnce(io::Error) -> Error {
        Error::io(format!("write {}", self.path.display()))
    }
}
