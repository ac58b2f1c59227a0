//! An HTTP client that limits the concurrency and duration of requests, and turns their failures into gaps.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use holdshort_http::{RequestLog, Retry, RetryPolicy, cause_of, retry_after};
use holdshort_model::{Cause, Gap, is_loopback, root_cause};
use reqwest::redirect::Policy;
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode};
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};
use url::{Position, Url};

use crate::redirect::{self, MAX_REDIRECTS};
use crate::throttle::Throttle;

const MAX_PROBES_PER_HOST: usize = 6;
const MAX_PROBES: usize = 48;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A request fails if no data arrives for this long. A download that keeps receiving data may run until the deadline.
const READ_TIMEOUT: Duration = Duration::from_secs(20);
const SERVER_ERRORS: RetryPolicy = RetryPolicy {
    pauses: &[Duration::from_millis(150), Duration::from_millis(300)],
    longest_pause: Duration::from_secs(10),
    pauses_are_minimums: false,
};

pub struct Http {
    /// Built on first use, since that reads the system's certificates.
    proxied: OnceLock<Result<Client, Gap>>,
    direct: OnceLock<Result<Client, Gap>>,
    deadline: Instant,
    slots: Semaphore,
    hosts: Mutex<HashMap<String, Arc<Host>>>,
}

struct Host {
    slots: Semaphore,
    /// Set once the host is unreachable or keeps throttling us. The probes that are still queued for it are not sent.
    given_up: OnceLock<Gap>,
    /// Distinguishes a host that is down from one that only redirects to a host that is down.
    has_failed_to_connect: AtomicBool,
    throttle: Throttle,
}

enum Failure {
    Transport(reqwest::Error),
    /// Another attempt would end the same way.
    Final(Gap),
}

impl Http {
    pub fn new(deadline: std::time::Instant) -> Self {
        let (proxied, direct) = Default::default();
        Self {
            proxied,
            direct,
            deadline: deadline.into(),
            slots: Semaphore::new(MAX_PROBES),
            hosts: Mutex::default(),
        }
    }

    fn host(&self, name: &str) -> Arc<Host> {
        let new_host = || {
            Arc::new(Host {
                slots: Semaphore::new(MAX_PROBES_PER_HOST),
                given_up: OnceLock::new(),
                has_failed_to_connect: AtomicBool::new(false),
                throttle: Throttle::default(),
            })
        };
        let mut hosts = self.hosts.lock().unwrap_or_else(PoisonError::into_inner);
        hosts.entry(name.to_owned()).or_insert_with(new_host).clone()
    }

    /// Runs one probe, with all its requests, within the concurrency limit of the host `name`.
    pub async fn run_probe<T>(
        &self,
        name: &str,
        probe: impl Future<Output = Result<T, Gap>>,
    ) -> Result<T, Gap> {
        let host = self.host(name);
        let queued_probe = async {
            let _slots = (host.slots.acquire().await, self.slots.acquire().await);
            if let Some(gap) = host.given_up.get() {
                return Err(gap.clone());
            }
            probe.await.inspect_err(|gap| {
                if gap.cause == Cause::Throttled
                    || (gap.cause == Cause::Unreachable && host.has_failed_to_connect.load(Ordering::Relaxed))
                {
                    host.given_up.get_or_init(|| gap.clone());
                }
            })
        };
        // A probe may have a useful partial result at the deadline, so this waits a little longer than its own timeout.
        timeout_at(self.deadline + Duration::from_millis(20), queued_probe)
            .await
            .unwrap_or_else(|_| Err(timed_out(name)))
    }

    /// Limits one step of a probe to the deadline, so that a timeout does not lose the results of earlier steps.
    pub async fn by_deadline<T>(
        &self,
        host: &str,
        step: impl Future<Output = Result<T, Gap>>,
    ) -> Result<T, Gap> {
        timeout_at(self.deadline, step).await.unwrap_or_else(|_| Err(timed_out(host)))
    }

    /// Follows redirects, and tries again after throttling, server errors and broken connections. The
    /// response is never 429, nor any 5xx but 501.
    pub async fn send(
        &self,
        method: Method,
        url: &Url,
        prepare: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Response, Gap> {
        let send = || self.send_unthrottled(&method, url, &prepare);
        self.host(host(url)).throttle.send(self.deadline, send).await
    }

    /// Tries again after server errors and broken connections, and returns a 429 as it is.
    async fn send_unthrottled(
        &self,
        method: &Method,
        url: &Url,
        prepare: &impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Response, Gap> {
        let client = self.client(url)?;
        let attempt = || async {
            let (gap, after) = match self.follow(prepare(client.request(method.clone(), url.clone()))).await {
                Ok(response) if is_transient(response.status()) => {
                    (unexpected_status(&response), retry_after(response.headers()))
                }
                Ok(response) => return Ok(Ok(response)),
                Err(Failure::Transport(error)) if error.is_connect() || error.is_timeout() => {
                    return Ok(Err(self.transport_failure(url, &error)));
                }
                Err(Failure::Transport(error)) => (transport_gap(url, &error), None),
                Err(Failure::Final(gap)) => return Ok(Err(gap)),
            };
            Err(Retry { reason: gap.detail.clone(), result: Err(gap), after })
        };
        SERVER_ERRORS.run(self.deadline, attempt).await
    }

    /// Sends one request, and those that its redirects ask for.
    async fn follow(&self, request: RequestBuilder) -> Result<Response, Failure> {
        let mut request = request.build().map_err(Failure::Transport)?;
        for redirects in 0..=MAX_REDIRECTS {
            // Only a request that streams its body cannot be cloned, and we send none.
            let Some(copy) = request.try_clone() else { break };
            let client = self.client(request.url()).map_err(Failure::Final)?;
            // A redirect can have its signature in the path, so only its origin is logged.
            let shown = if redirects == 0 {
                copy.url().to_string()
            } else {
                copy.url().origin().ascii_serialization()
            };
            let mut log = RequestLog::start(copy.method(), shown);
            let response = client.execute(copy).await.map_err(Failure::Transport)?;
            log.set_status(response.status());
            if !redirect::follow(&mut request, &response).map_err(Failure::Final)? {
                return Ok(response);
            }
        }
        Err(Failure::Final(redirect::too_many(&request)))
    }

    /// Sends a single request, with no retry, to find out whether a server accepts plain HTTP.
    pub async fn speaks_plain_http(&self, url: &Url) -> Result<bool, Gap> {
        let request = self.client(url)?.get(url.clone());
        let mut log = RequestLog::start(Method::GET, url);
        match request.send().await {
            Ok(response) => {
                log.set_status(response.status());
                Ok(response.status() != StatusCode::BAD_REQUEST)
            }
            Err(error) if error.is_connect() || error.is_timeout() => {
                Err(self.transport_failure(url, &error))
            }
            Err(_) => Ok(false),
        }
    }

    fn transport_failure(&self, url: &Url, error: &reqwest::Error) -> Gap {
        if error.is_connect() {
            self.host(host(error.url().unwrap_or(url))).has_failed_to_connect.store(true, Ordering::Relaxed);
        }
        transport_gap(url, error)
    }

    fn client(&self, url: &Url) -> Result<&Client, Gap> {
        let is_local = url.host_str().is_some_and(is_loopback);
        let build = || {
            let builder = Client::builder()
                .user_agent(concat!("holdshort/", env!("CARGO_PKG_VERSION")))
                .connect_timeout(CONNECT_TIMEOUT)
                .read_timeout(READ_TIMEOUT)
                .redirect(Policy::none())
                // An archive must be read exactly as it is stored, without decompression.
                .no_gzip();
            if is_local { builder.no_proxy() } else { builder }.build().map_err(|error| {
                Gap::new(
                    Cause::Unreachable,
                    format!("cannot set up HTTPS: {}", root_cause(&error)),
                    "install the system's CA certificates",
                )
            })
        };
        let client = if is_local { &self.direct } else { &self.proxied };
        Ok(client.get_or_init(build).as_ref()?)
    }
}

fn is_transient(status: StatusCode) -> bool {
    status.is_server_error() && status != StatusCode::NOT_IMPLEMENTED
}

/// Returns the URL's host and port.
pub fn host(url: &Url) -> &str {
    &url[Position::BeforeHost..Position::AfterPort]
}

/// Reads the body until it ends, or until at least `limit` bytes have been read.
pub async fn read_up_to(response: &mut Response, limit: usize) -> Result<Vec<u8>, Gap> {
    let mut body = Vec::new();
    while body.len() < limit
        && let Some(chunk) = response.chunk().await.map_err(|error| transport_gap(response.url(), &error))?
    {
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

fn timed_out(host: &str) -> Gap {
    Gap::new(
        Cause::TimedOut,
        format!("{host} did not answer in time"),
        "try again, raise --timeout, or name a mirror with --mirror",
    )
}

pub fn transport_gap(url: &Url, error: &reqwest::Error) -> Gap {
    let host = host(error.url().unwrap_or(url));
    if error.is_connect() {
        let remedy = "set HTTPS_PROXY, name a mirror with --mirror, or leave it out with --skip-artifact";
        Gap::new(Cause::Unreachable, format!("cannot reach {host}: {}", root_cause(error)), remedy)
    } else if error.is_timeout() {
        timed_out(host)
    } else {
        Gap::new(
            Cause::ServerError,
            format!("the request to {host} failed: {}", root_cause(error)),
            "try again",
        )
    }
}

/// Returns the gap for a status that means neither that the artifact exists nor that it is missing.
pub fn unexpected_status(response: &Response) -> Gap {
    let detail = describe_response(response);
    match cause_of(response.status().as_u16()) {
        Cause::Throttled => Gap::new(
            Cause::Throttled,
            detail,
            "try again later, log in to that host, or name a mirror with --mirror",
        ),
        _ => Gap::new(Cause::ServerError, detail, "try again later"),
    }
}

/// Describes a response, as in `host answers 404 Not Found`.
pub fn describe_response(response: &Response) -> String {
    format!("{} answers {}", host(response.url()), response.status())
}
