//! Sends the logs to standard error, for `-v`, `-vv` and `HOLDSHORT_LOG`.

use std::io;

use holdshort_model::text::printable;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::{Targets, filter_fn};
use tracing_subscriber::layer::SubscriberExt;

use super::terminal;
use crate::error::Error;

const VARIABLE: &str = "HOLDSHORT_LOG";
/// The prefix of every crate whose logs may be shown. The AWS SDK and other libraries log headers and credentials.
const OWN_CRATES: &str = "holdshort";

/// Sets up logging. `verbosity` is the number of `-v` flags, which override `HOLDSHORT_LOG`.
pub fn start(verbosity: u8) -> Result<(), Error> {
    let targets = match (verbosity, std::env::var_os(VARIABLE)) {
        (0, Some(setting)) if !setting.is_empty() => parse(&setting.to_string_lossy())?,
        (0, _) => return Ok(()),
        (1, _) => Targets::new().with_default(LevelFilter::INFO),
        _ => Targets::new().with_default(LevelFilter::DEBUG),
    };
    let most_verbose = targets.iter().map(|(_, level)| level).chain(targets.default_level()).max();
    // Spans are always kept, because they name the cluster that a line is about.
    let filter = filter_fn(move |metadata| {
        metadata.target().starts_with(OWN_CRATES)
            && (metadata.is_span() || targets.would_enable(metadata.target(), metadata.level()))
    });
    let subscriber = tracing_subscriber::registry()
        .with(filter.with_max_level_hint(most_verbose.unwrap_or(LevelFilter::OFF)))
        .with(tracing_subscriber::fmt::layer().with_writer(LogLine::default));
    // This fails if a program that embeds holdshort has installed a subscriber, which then gets the logs.
    tracing::subscriber::set_global_default(subscriber).ok();
    Ok(())
}

/// Progress bars would draw over the log, so they are hidden while it is on.
pub fn is_on() -> bool {
    LevelFilter::current() >= LevelFilter::INFO
}

fn parse(setting: &str) -> Result<Targets, Error> {
    let filter = setting.replace(' ', "").replace('-', "_");
    // A mistyped level parses as the name of a crate, and would silently turn every log off.
    let names_only_own_crates =
        |targets: &Targets| targets.iter().all(|(name, _)| name.starts_with(OWN_CRATES));
    let targets = filter.parse().ok().filter(names_only_own_crates);
    targets.ok_or_else(|| {
        Error::usage(format!(
            "{VARIABLE} is `{setting}`; expected off, info, debug, or a list such as holdshort_http=info,holdshort_runner=debug"
        ))
    })
}

/// Collects one event, and prints it as any other message is printed: on one line, and without secrets.
#[derive(Default)]
struct LogLine(Vec<u8>);

impl io::Write for LogLine {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for LogLine {
    fn drop(&mut self) {
        terminal::log(&printable(String::from_utf8_lossy(&self.0).trim_end()));
    }
}
