//! An HTTP client for Azure Resource Manager (ARM), with retries, paging and a deadline.
//!
//! Only the compute SDK's models are used, and not its client. That client sends the token to any host that a next-page
//! link names, and drops the status and `Retry-After` header of a failed response.

use std::time::Duration;

use holdshort_http::{RequestLog, read_with_retries, retry_after};
use holdshort_model::run::Refusal;
use holdshort_model::{Cause, Gap, Lookups, Observed, Progress, Request, is_loopback};
use reqwest::header::{CONTENT_LENGTH, CONTENT_TYPE, IF_MATCH};
use reqwest::{RequestBuilder, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::{Mutex, Semaphore};
use tokio::time::{Instant, timeout_at};
use url::Url;

use crate::resource_id::ResourceId;
use crate::sdk::cloud::Cloud;
use crate::sdk::failure;
use crate::sdk::login::Login;

/// The number of concurrent requests. Resource Manager allows a burst of 250 reads, and 25 a second after that.
const MAX_CONCURRENT_REQUESTS: usize = 24;
/// The longest `Retry-After` that Resource Manager's API contract allows.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(600);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const READ_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Arm<'a> {
    endpoint: Url,
    http: reqwest::Client,
    login: Login,
    token: Mutex<String>,
    slots: Semaphore,
    deadline: Instant,
    progress: &'a dyn Progress,
}

/// Describes one kind of API request.
pub struct Call {
    /// The part of the URL path after the scope's resource id.
    pub path: String,
    pub version: String,
    /// The Azure RBAC action that the request needs.
    pub permission: &'static str,
    pub filter: Option<String>,
}

impl Call {
    pub fn new(path: impl Into<String>, version: impl Into<String>, permission: &'static str) -> Self {
        Self { path: path.into(), version: version.into(), permission, filter: None }
    }
}

struct Response {
    status: StatusCode,
    retry_after: Option<Duration>,
    /// The `Azure-AsyncOperation` URL, which reports the status of a long-running operation.
    operation: Option<String>,
    body: Vec<u8>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<T> {
    /// The list of Kubernetes versions is the only one that calls this `values`.
    #[serde(alias = "values")]
    value: Vec<T>,
    next_link: Option<String>,
}

impl<'a> Arm<'a> {
    /// Gets a token once, so that missing credentials are reported once instead of for each request.
    pub async fn connect(request: Request<'a>) -> Result<Self, Gap> {
        let cloud = Cloud::from_environment(request.plan.cluster.region.as_deref())?;
        Self::open(cloud, None, request.deadline, request.progress, request.lookups).await
    }

    /// Without a `token`, the credentials come from the environment.
    pub async fn open(
        cloud: Cloud,
        token: Option<String>,
        deadline: std::time::Instant,
        progress: &'a dyn Progress,
        lookups: Option<&Lookups>,
    ) -> Result<Self, Gap> {
        let builder = reqwest::Client::builder()
            .user_agent(concat!("holdshort/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(READ_TIMEOUT)
            .redirect(reqwest::redirect::Policy::none());
        let builder =
            if cloud.endpoint.host_str().is_some_and(is_loopback) { builder.no_proxy() } else { builder };
        let http = builder.build().map_err(|error| failure::of_error(&error))?;
        let login =
            token.map_or_else(|| Login::from_environment(&cloud, &http), |token| Ok(Login::Ready(token)))?;
        let deadline = Instant::from_std(deadline);
        let fresh = async { timeout_at(deadline, login.token()).await.map_err(|_| failure::timed_out())? };
        let token = lookups
            .unwrap_or(&Lookups::default())
            .once(format!("token for {}", cloud.endpoint), fresh)
            .await?
            .into();
        Ok(Self {
            endpoint: cloud.endpoint,
            http,
            login,
            token,
            slots: Semaphore::new(MAX_CONCURRENT_REQUESTS),
            deadline,
            progress,
        })
    }

    pub fn with_deadline(self, deadline: std::time::Instant) -> Self {
        Self { deadline: Instant::from_std(deadline), ..self }
    }

    /// Sends a PUT without retries, because AKS allows only one such write a minute after the first few. Returns the
    /// URL at which to poll the operation, and how long to wait first.
    pub async fn put(
        &self,
        id: &ResourceId,
        call: &Call,
        body: &Value,
        etag: Option<&str>,
        token: &str,
    ) -> Result<Option<(Url, Duration)>, Refusal> {
        let url = self.url(id, call);
        let request = || {
            let request = self
                .http
                .put(url.clone())
                .header(CONTENT_TYPE, "application/json")
                .header("x-ms-client-request-id", token);
            etag.into_iter()
                .fold(request, |request, etag| request.header(IF_MATCH, etag))
                .body(body.to_string())
        };
        self.write(&url, call, request).await
    }

    /// Like [`Arm::put`], for an action that takes no body.
    pub async fn post(
        &self,
        id: &ResourceId,
        call: &Call,
        token: &str,
    ) -> Result<Option<(Url, Duration)>, Refusal> {
        let url = self.url(id, call);
        // Resource Manager rejects a POST without a `Content-Length` header.
        let request =
            || self.http.post(url.clone()).header("x-ms-client-request-id", token).header(CONTENT_LENGTH, 0);
        self.write(&url, call, request).await
    }

    async fn write(
        &self,
        url: &Url,
        call: &Call,
        request: impl Fn() -> RequestBuilder,
    ) -> Result<Option<(Url, Duration)>, Refusal> {
        let response = timeout_at(self.deadline, self.authorized(request))
            .await
            .unwrap_or_else(|_| Err(failure::timed_out()));
        let response = response.map_err(Refusal::Doubtful)?;
        match response.status.as_u16() {
            200..=299 => {
                let link = response
                    .operation
                    .and_then(|link| url.join(&link).ok())
                    .filter(|link| link.origin() == self.endpoint.origin());
                Ok(link.map(|link| (link, response.retry_after.unwrap_or_default().min(MAX_RETRY_AFTER))))
            }
            403 => Err(Refusal::Certain(failure::denied_write(call.permission, &response.body))),
            400..=407 | 409..=499 => Err(Refusal::Certain(format!(
                "Azure rejected the request: {}",
                failure::describe_error(response.status, &response.body)
            ))),
            _ => Err(Refusal::Doubtful(failure::of_status(call.permission, response.status, &response.body))),
        }
    }

    /// Returns the status document of a long-running operation, and how long to wait before polling again.
    pub async fn poll(&self, url: &Url) -> Option<(Value, Duration)> {
        let response = self.fetch(url).await.ok().filter(|response| response.status.is_success())?;
        Some((
            serde_json::from_slice(&response.body).ok()?,
            response.retry_after.unwrap_or_default().min(MAX_RETRY_AFTER),
        ))
    }

    pub async fn get<T: DeserializeOwned>(&self, scope: &ResourceId, call: &Call) -> Result<T, Gap> {
        decode(call, &self.fetch(&self.url(scope, call)).await?)
    }

    /// `None` if there is no such resource.
    pub async fn find<T: DeserializeOwned>(&self, scope: &ResourceId, call: &Call) -> Result<Option<T>, Gap> {
        let response = self.fetch(&self.url(scope, call)).await?;
        if response.is_absent() { Ok(None) } else { decode(call, &response).map(Some) }
    }

    /// Reads every page of a list, and converts each item with `reduce`. With `may_be_absent`, a scope that does not
    /// exist yields an empty list.
    pub async fn list<T: DeserializeOwned, U, I: IntoIterator<Item = U>>(
        &self,
        scope: &ResourceId,
        call: &Call,
        may_be_absent: bool,
        reduce: impl Fn(T) -> I,
    ) -> Observed<Vec<U>> {
        let (mut url, mut all, mut pages) = (self.url(scope, call), Vec::new(), 0);
        let gap = loop {
            let page: Page<T> = match self.fetch(&url).await {
                Ok(response) if may_be_absent && pages == 0 && response.is_absent() => {
                    return Observed::Known(all);
                }
                response => match response.and_then(|response| decode(call, &response)) {
                    Ok(page) => page,
                    Err(gap) => break gap,
                },
            };
            all.extend(page.value.into_iter().flat_map(&reduce));
            pages += 1;
            // An empty page can still have a next link.
            let Some(link) = page.next_link.filter(|link| !link.is_empty()) else {
                return Observed::Known(all);
            };
            self.progress.report(call.permission, all.len() as u64, None);
            match url.join(&link).ok().filter(|next| next.origin() == self.endpoint.origin() && *next != url)
            {
                Some(next) => url = next,
                None => {
                    let detail =
                        "Azure's next-page link is invalid or for another host, and was not followed";
                    break Gap::new(Cause::Unparsable, detail, "check for an intercepting proxy")
                        .about(call.permission);
                }
            }
        };
        if pages == 0 { Observed::Unavailable(gap) } else { Observed::Partial(all, gap) }
    }

    fn url(&self, scope: &ResourceId, call: &Call) -> Url {
        let mut url = self.endpoint.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty()
                .extend(scope.parts())
                .extend(call.path.split('/').filter(|part| !part.is_empty()));
        }
        url.query_pairs_mut()
            .append_pair("api-version", &call.version)
            .extend_pairs(call.filter.iter().map(|filter| ("$filter", filter)));
        url
    }

    /// Retries after 408, 429, 5xx and broken connections, as Resource Manager's API contract requires.
    async fn fetch(&self, url: &Url) -> Result<Response, Gap> {
        let send = || self.authorized(|| self.http.get(url.clone()));
        let attempts = read_with_retries(self.deadline, send, |response: &Response| {
            response
                .is_transient()
                .then(|| (format!("Azure returned {}", response.status), response.retry_after))
        });
        attempts.await.map_err(|_| failure::timed_out())?
    }

    /// Sends a request with the current token. After a 401 the token is refreshed once, by the first request to get
    /// one.
    async fn authorized(&self, request: impl Fn() -> RequestBuilder) -> Result<Response, Gap> {
        let used = self.token.lock().await.clone();
        let response = self.send(request(), &used).await?;
        if response.status != StatusCode::UNAUTHORIZED {
            return Ok(response);
        }
        let fresh = {
            let mut token = self.token.lock().await;
            if *token == used {
                *token = self.login.token().await?;
            }
            token.clone()
        };
        if fresh == used { Ok(response) } else { self.send(request(), &fresh).await }
    }

    async fn send(&self, request: RequestBuilder, token: &str) -> Result<Response, Gap> {
        let _slot = self.slots.acquire().await;
        let request = request.bearer_auth(token).build().map_err(|error| failure::of_error(&error))?;
        let mut log = RequestLog::start(request.method(), request.url());
        let response = self.http.execute(request).await.map_err(|error| failure::of_error(&error))?;
        log.set_status(response.status());
        Ok(Response {
            status: response.status(),
            retry_after: retry_after(response.headers()),
            operation: response
                .headers()
                .get("azure-asyncoperation")
                .and_then(|link| link.to_str().ok())
                .map(str::to_owned),
            body: response.bytes().await.map_err(|error| failure::of_error(&error))?.into(),
        })
    }
}

impl Response {
    fn is_transient(&self) -> bool {
        matches!(self.status.as_u16(), 408 | 429 | 500..=599)
    }

    /// Whether the resource does not exist. The error code is checked because a subscription that the credentials
    /// cannot access also returns 404.
    fn is_absent(&self) -> bool {
        let body = String::from_utf8_lossy(&self.body);
        self.status == StatusCode::NOT_FOUND
            && ["ResourceNotFound", "ResourceGroupNotFound"].iter().any(|code| body.contains(code))
    }
}

fn decode<T: DeserializeOwned>(call: &Call, response: &Response) -> Result<T, Gap> {
    if !response.status.is_success() {
        return Err(failure::of_status(call.permission, response.status, &response.body));
    }
    serde_json::from_slice(&response.body).map_err(|_| failure::unparsable(call.permission))
}
