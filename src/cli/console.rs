//! Shows a run on the terminal, with a line for each event and a spinner for each wait, and turns signals into a
//! request to stop.

use std::fs::File;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::future::{BoxFuture, Shared, select_all};
use holdshort_model::text::printable;
use holdshort_runner::{Entry, Event, Run, StepKey};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinHandle;

use super::{progress, terminal};
use crate::RunObserver;
use crate::error::Error;
use crate::report::run::{describe_event, format_duration};

/// When standard error is not a terminal, a wait is logged once nothing has been printed for this long.
const LOG_WAIT_AFTER: Duration = Duration::from_secs(1);
/// A wait that has not changed is logged again at this interval.
const REPEAT_WAIT_AFTER: Duration = Duration::from_mins(1);

/// Where the output of a step's command is copied to, in addition to its output file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Echo {
    Nowhere,
    Stdout,
    Stderr,
}

pub struct Console {
    stop: Shared<BoxFuture<'static, ()>>,
    spinner: ProgressBar,
    echo: Echo,
    shown: Arc<Mutex<DisplayState>>,
    /// Logs the wait while the run itself is blocked in a request.
    ticker: JoinHandle<()>,
}

struct DisplayState {
    step: Option<StepKey>,
    step_began: Instant,
    /// What the run has reported that it is waiting for, since its last event.
    wait: Option<String>,
    /// The request in progress. It is shown only if the run has reported no wait.
    request: Option<String>,
    logged_wait: String,
    last_line: Instant,
    /// The path and the open handle of the last command's output file.
    output: Option<(String, File)>,
}

impl Console {
    /// Installs signal handlers. From here on, a signal asks the run to stop instead of ending the process.
    pub fn new(echo: Echo) -> Result<Self, Error> {
        let signals = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()]
            .into_iter()
            .map(|kind| {
                let mut signals = signal(kind)?;
                Ok(async move { signals.recv().await }.boxed())
            });
        let signals = signals.collect::<io::Result<Vec<_>>>().map_err(Error::io("listen for signals"))?;
        let style = ProgressStyle::with_template("{spinner} {prefix:.bold} {elapsed} {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        let spinner = ProgressBar::with_draw_target(None, progress::draw_target())
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        if !spinner.is_hidden() {
            spinner.enable_steady_tick(Duration::from_millis(100));
        }
        let began = Instant::now();
        let shown = Arc::new(Mutex::new(DisplayState {
            step: None,
            step_began: began,
            wait: None,
            request: None,
            logged_wait: String::new(),
            last_line: began,
            output: None,
        }));
        let (watched, is_log) = (shown.clone(), spinner.is_hidden());
        let ticker = tokio::spawn(async move {
            if is_log {
                loop {
                    tokio::time::sleep(LOG_WAIT_AFTER / 4).await;
                    lock(&watched).log_wait();
                }
            }
        });
        Ok(Self { stop: select_all(signals).map(drop).boxed().shared(), spinner, echo, shown, ticker })
    }

    fn update(&self, step: Option<&StepKey>, change: impl FnOnce(&mut DisplayState)) {
        let shown = &mut *lock(&self.shown);
        self.copy_output(shown);
        if shown.step.as_ref() != step {
            (shown.step, shown.step_began, shown.wait) = (step.cloned(), Instant::now(), None);
            self.spinner.reset_elapsed();
        }
        change(shown);
        self.spinner.set_prefix(printable(&shown.subject()));
        self.spinner.set_message(printable(&format!("waiting: {}", shown.awaited().unwrap_or_default())));
    }

    /// Errors are ignored, because the output file has everything even if the reader has gone away.
    fn copy_output(&self, shown: &mut DisplayState) {
        let Some((_, file)) = &mut shown.output else { return };
        let mut to: Box<dyn Write> =
            if self.echo == Echo::Stdout { Box::new(io::stdout()) } else { Box::new(io::stderr()) };
        let _ = self.spinner.suspend(|| io::copy(file, &mut to).and_then(|_| to.flush()));
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.ticker.abort();
    }
}

fn lock(shown: &Mutex<DisplayState>) -> MutexGuard<'_, DisplayState> {
    shown.lock().unwrap_or_else(PoisonError::into_inner)
}

impl DisplayState {
    fn subject(&self) -> String {
        self.step.as_ref().map_or_else(|| "the cluster".to_owned(), ToString::to_string)
    }

    fn awaited(&self) -> Option<&str> {
        self.wait.as_deref().or(self.request.as_deref())
    }

    fn log(&mut self, text: &str) {
        self.last_line = Instant::now();
        terminal::log(&printable(&format!("{}  {text}", jiff::Timestamp::now().strftime("%H:%M:%SZ"))));
    }

    fn log_wait(&mut self) {
        let Some(awaited) = self.awaited().map(str::to_owned) else { return };
        let interval = if awaited == self.logged_wait { REPEAT_WAIT_AFTER } else { LOG_WAIT_AFTER };
        if self.last_line.elapsed() >= interval {
            self.log(&format!(
                "{}, {} in, waiting: {awaited}",
                self.subject(),
                format_duration(self.step_began.elapsed())
            ));
            self.logged_wait = awaited;
        }
    }
}

impl RunObserver for Console {
    fn interruption(&self) -> BoxFuture<'_, ()> {
        self.stop.clone().boxed()
    }

    fn recorded(&self, entry: &Entry, run: &Run) {
        let shown = &mut *lock(&self.shown);
        if let Some(path) = run
            .attempt
            .as_ref()
            .and_then(|attempt| attempt.output.as_ref())
            .filter(|_| self.echo != Echo::Nowhere)
            && matches!(entry.event, Event::Intent { .. } | Event::Ended { .. })
            && shown.output.as_ref().is_none_or(|(open, _)| open != path)
        {
            shown.output = File::open(path).ok().map(|file| (path.clone(), file));
        }
        self.copy_output(shown);
        if let Some(text) = describe_event(&entry.event)
            .filter(|_| !matches!(entry.event, Event::Halted(_) | Event::Finished))
        {
            (shown.wait, shown.request) = (None, None);
            shown.logged_wait.clear();
            self.spinner.suspend(|| shown.log(&text));
        }
    }

    fn waiting(&self, step: Option<&StepKey>, what: &str) {
        self.update(step, |shown| shown.wait = Some(what.to_owned()));
    }

    fn reading(&self, step: Option<&StepKey>, what: &str) {
        self.update(step, |shown| shown.request = Some(what.to_owned()));
    }
}
