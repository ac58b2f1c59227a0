//! Writes to standard output and standard error.

use std::io::{self, IsTerminal, Write};

use holdshort_model::redact::scrub;

use crate::Error;
use crate::report::Layout;

const MAX_WIDTH: usize = 110;

/// How text for standard output is laid out.
pub fn layout() -> Layout {
    Layout::styled(io::stdout().is_terminal().then(|| textwrap::termwidth().clamp(40, MAX_WIDTH)))
}

/// Prints a result to standard output. Colours are dropped in a pipe and under `NO_COLOR`.
pub fn print(text: &str) -> Result<(), Error> {
    let mut stdout = anstream::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        // `holdshort check | head -1` still exits with its verdict.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.map_err(Error::io("write to standard output")),
    }
}

/// Prints anything that is not a result to standard error. A write error is ignored, as there is nowhere to report it.
pub fn log(line: &str) {
    let _ = writeln!(io::stderr(), "{}", scrub(line));
}
