//! Backs off when a host responds with 429 Too Many Requests.

use std::time::Duration;

use holdshort_http::{Retry, RetryPolicy, retry_after};
use holdshort_model::Gap;
use reqwest::{Response, StatusCode};
use tokio::sync::Mutex;
use tokio::time::Instant;

use crate::http::unexpected_status;

/// The pauses are long because ECR Public allows an anonymous client one pull a second.
const THROTTLED: RetryPolicy = RetryPolicy {
    pauses: &[
        Duration::from_secs(1),
        Duration::from_secs(2),
        Duration::from_secs(4),
        Duration::from_secs(8),
        Duration::from_secs(15),
    ],
    longest_pause: Duration::MAX,
    pauses_are_minimums: true,
};

/// The requests that one host has throttled are retried one at a time, and no other request is sent to it meanwhile.
/// Concurrent retries would compete for the same rate limit, and some would never succeed.
#[derive(Default)]
pub struct Throttle {
    /// A request holds this lock while it retries, and stores its gap here if the host keeps throttling it.
    given_up: Mutex<Option<Gap>>,
}

impl Throttle {
    /// Calls `send` until its response is not a 429. It fails at once if the next pause would end after the deadline.
    pub async fn send<F: Future<Output = Result<Response, Gap>>>(
        &self,
        deadline: Instant,
        send: impl Fn() -> F,
    ) -> Result<Response, Gap> {
        if let Some(gap) = self.given_up.lock().await.clone() {
            return Err(gap);
        }
        let response = send().await?;
        if response.status() != StatusCode::TOO_MANY_REQUESTS {
            return Ok(response);
        }
        let received = Instant::now();
        let mut given_up = self.given_up.lock().await;
        if let Some(gap) = given_up.clone() {
            return Err(gap);
        }
        // The first attempt is the response that we already have.
        let mut first = Some((response, received));
        let attempt = || {
            let (first, send) = (first.take(), &send);
            async move {
                let (response, received) = match first {
                    Some(first) => first,
                    None => match send().await {
                        Ok(response) => (response, Instant::now()),
                        Err(gap) => return Ok(Err(gap)),
                    },
                };
                if response.status() != StatusCode::TOO_MANY_REQUESTS {
                    return Ok(Ok(response));
                }
                // The time spent waiting for the lock counts towards the pause that the host asked for.
                let after =
                    retry_after(response.headers()).map(|asked| asked.saturating_sub(received.elapsed()));
                Err(Retry { reason: unexpected_status(&response).detail, result: Ok(response), after })
            }
        };
        let response = THROTTLED.run(deadline, attempt).await?;
        if response.status() == StatusCode::TOO_MANY_REQUESTS {
            return Err(given_up.insert(unexpected_status(&response)).clone());
        }
        Ok(response)
    }
}
