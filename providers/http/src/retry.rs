//! Repeats a request after a temporary failure, within a deadline.

use std::time::Duration;

use backon::Retryable;
use holdshort_model::{Cause, Gap};
use http::HeaderMap;
use http::header::RETRY_AFTER;
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use tokio::time::error::Elapsed;
use tokio::time::{Instant, timeout_at};

/// How often a service's requests are retried, and after how long.
pub struct RetryPolicy {
    /// The pause before each retry, unless the server asks for another.
    pub pauses: &'static [Duration],
    /// If the server asks for a longer pause than this, the request is not retried.
    pub longest_pause: Duration,
    /// Wait for at least the time in `pauses`, even if the server asks for a shorter pause.
    pub pauses_are_minimums: bool,
}

/// A failed attempt that is worth retrying.
pub struct Retry<T> {
    /// Returned to the caller if there is no further attempt.
    pub result: T,
    /// What went wrong, for the log. It must hold no secret.
    pub reason: String,
    /// The pause that the server asked for.
    pub after: Option<Duration>,
}

impl RetryPolicy {
    /// Calls `attempt` until it returns `Ok`, which means a final result, whether that is a success or a failure. It
    /// gives up at once if the next pause would end after the deadline, but does not limit how long an attempt takes.
    pub async fn run<T, F>(&self, deadline: Instant, attempt: impl FnMut() -> F) -> T
    where
        F: Future<Output = Result<T, Retry<T>>>,
    {
        let attempts = attempt.retry(self.pauses.iter().copied()).adjust(|failure, planned| {
            let time_left = deadline.saturating_duration_since(Instant::now());
            let pause = planned.map(|planned| self.pause(planned, failure.after));
            let pause = pause.filter(|pause| *pause <= self.longest_pause && *pause < time_left);
            match pause {
                Some(pause) => tracing::info!("retrying in {} ms: {}", pause.as_millis(), failure.reason),
                None => tracing::info!("giving up: {}", failure.reason),
            }
            pause
        });
        attempts.await.unwrap_or_else(|failure| failure.result)
    }

    fn pause(&self, planned: Duration, asked: Option<Duration>) -> Duration {
        match asked {
            Some(asked) if self.pauses_are_minimums => asked.max(planned),
            Some(asked) => asked,
            None => planned,
        }
    }
}

/// Three retries within a second, for an API that says when it needs longer.
const API: RetryPolicy = RetryPolicy {
    pauses: &[Duration::from_millis(100), Duration::from_millis(200), Duration::from_millis(400)],
    longest_pause: Duration::MAX,
    pauses_are_minimums: false,
};

/// Reads from an API by the deadline, and retries after a broken connection. It also retries each response for which
/// `is_transient` returns a reason to log, with any pause that the server asked for.
pub async fn read_with_retries<T, F>(
    deadline: Instant,
    send: impl Fn() -> F,
    is_transient: impl Fn(&T) -> Option<(String, Option<Duration>)>,
) -> Result<Result<T, Gap>, Elapsed>
where
    F: Future<Output = Result<T, Gap>>,
{
    let attempt = || async {
        let result = send().await;
        let failure = match &result {
            Ok(response) => is_transient(response),
            Err(gap) => (gap.cause == Cause::Unreachable).then(|| (gap.detail.clone(), None)),
        };
        match failure {
            Some((reason, after)) => Err(Retry { result, reason, after }),
            None => Ok(result),
        }
    };
    timeout_at(deadline, API.run(deadline, attempt)).await
}

/// Reads `Retry-After`, which holds either a number of seconds or a date.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?;
    if let Ok(seconds) = value.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = DateTimeParser::new().parse_timestamp(value).ok()?;
    Timestamp::now().duration_until(date).try_into().ok()
}
