//! Progress bars on standard error. indicatif draws nothing unless that is a terminal.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use holdshort_model::Progress;
use holdshort_model::text::printable;
use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::cli::logging;

/// Clears itself from the screen when dropped.
pub struct ProgressBars {
    screen: MultiProgress,
    _heading: ProgressBar,
    tasks: Mutex<HashMap<String, ProgressBar>>,
}

impl ProgressBars {
    pub fn new(heading: &str) -> Self {
        let screen = MultiProgress::with_draw_target(draw_target());
        let heading = add(&screen, "{spinner} {msg} {elapsed}", heading);
        if !screen.is_hidden() {
            heading.enable_steady_tick(Duration::from_millis(100));
        }
        Self { screen, _heading: heading, tasks: Mutex::default() }
    }
}

impl Progress for ProgressBars {
    fn report(&self, task: &str, done: u64, total: Option<u64>) {
        let mut tasks = self.tasks.lock().unwrap_or_else(PoisonError::into_inner);
        let bar = tasks
            .entry(task.to_owned())
            .or_insert_with(|| add(&self.screen, "  {msg:26} {bar:30} {pos}/{len}", task));
        bar.update(|state| {
            state.set_len(total.unwrap_or(done));
            state.set_pos(done);
        });
    }
}

pub fn draw_target() -> ProgressDrawTarget {
    if logging::is_on() { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() }
}

fn add(screen: &MultiProgress, template: &str, message: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    screen.add(
        ProgressBar::no_length()
            .with_style(style)
            .with_message(printable(message))
            .with_finish(ProgressFinish::AndClear),
    )
}
