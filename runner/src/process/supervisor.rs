//! The supervisor process, which runs one command and writes its exit status to a file.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Command;

use super::exit::Exit;
use super::status_file;

/// The hidden command that a program built on this crate must hand to [`supervise`].
pub const SUPERVISE: &str = "supervise-step";

/// The program that starts each command and records its exit status, even if the run's own process is killed.
#[derive(Clone, Debug)]
pub enum Supervisor {
    /// The running program. Use this only if it passes its arguments to holdshort's command-line parser.
    ThisProgram,
    /// A `holdshort` binary. A bare name is looked for on the `PATH`.
    Program(PathBuf),
}

impl Supervisor {
    pub(super) fn program(&self) -> io::Result<PathBuf> {
        match self {
            Self::ThisProgram => std::env::current_exe(),
            // A command runs in another directory, where a relative path would lead elsewhere.
            Self::Program(path) if path.components().count() > 1 => std::path::absolute(path),
            Self::Program(name) => Ok(name.clone()),
        }
    }
}

pub fn supervise(output: &str, program: &OsString, arguments: &[OsString]) -> io::Result<()> {
    let exit = match Command::new(program).args(arguments).status() {
        Ok(status) => status.code().map_or(Exit::Signal(status.signal().unwrap_or_default()), Exit::Code),
        Err(error) => Exit::NotStarted(format!("{} cannot be started: {error}", program.display())),
    };
    let mut file = File::options().write(true).create_new(true).mode(0o600).open(status_file(output))?;
    file.write_all(&serde_json::to_vec(&exit)?)?;
    file.sync_all()
}
