//! The HTTP client for a remote state store, which follows redirects only within the same origin.
//!
//! object_store's own client follows a redirect to any host, and sends it the session token, the signature or a service
//! principal's secret. It has no setting to prevent that, so this client is built from the same options.

use std::error::Error;

use holdshort_http::RequestLog;
use jiff::SignedDuration;
use object_store::client::{HttpClient, HttpConnector, HttpError, HttpRequest, HttpResponse, HttpService};
use object_store::{ClientConfigKey, ClientOptions};
use reqwest::redirect::{Action, Attempt, Policy};
use reqwest::{Certificate, Client, NoProxy, Proxy};

#[derive(Debug)]
pub struct SameOrigin;

impl HttpConnector for SameOrigin {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        let client =
            client(options).map_err(|source| object_store::Error::Generic { store: "HTTP", source })?;
        Ok(HttpClient::new(LoggedClient(client)))
    }
}

#[derive(Debug)]
struct LoggedClient(Client);

#[async_trait::async_trait]
impl HttpService for LoggedClient {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let mut log = RequestLog::start(request.method(), request.uri());
        let response = self.0.call(request).await?;
        log.set_status(response.status());
        Ok(response)
    }
}

fn client(options: &ClientOptions) -> Result<Client, Box<dyn Error + Send + Sync>> {
    let option = |key| options.get_config_value(&key);
    let is_on = |key| {
        option(key)
            .is_some_and(|value| ["1", "true", "on", "yes", "y"].contains(&&*value.to_ascii_lowercase()))
    };
    let mut builder = Client::builder()
        .redirect(Policy::custom(within_origin))
        .user_agent(concat!("holdshort/", env!("CARGO_PKG_VERSION")))
        .https_only(!is_on(ClientConfigKey::AllowHttp))
        .danger_accept_invalid_certs(is_on(ClientConfigKey::AllowInvalidCertificates))
        // The store takes an object's size from Content-Length.
        .no_gzip();
    if let Some(timeout) = option(ClientConfigKey::Timeout) {
        builder = builder.timeout(timeout.parse::<SignedDuration>()?.try_into()?);
    }
    if let Some(timeout) = option(ClientConfigKey::ConnectTimeout) {
        builder = builder.connect_timeout(timeout.parse::<SignedDuration>()?.try_into()?);
    }
    if let Some(url) = option(ClientConfigKey::ProxyUrl) {
        let excluded = option(ClientConfigKey::ProxyExcludes).and_then(|list| NoProxy::from_string(&list));
        builder = builder.proxy(Proxy::all(url)?.no_proxy(excluded));
    }
    if let Some(pem) = option(ClientConfigKey::ProxyCaCertificate) {
        builder = builder.tls_certs_merge([Certificate::from_pem(pem.as_bytes())?]);
    }
    Ok(builder.build()?)
}

/// A redirect that is not followed is returned as the response, and the store reports its status.
fn within_origin(attempt: Attempt) -> Action {
    if attempt.previous().iter().all(|earlier| earlier.origin() == attempt.url().origin()) {
        Policy::default().redirect(attempt)
    } else {
        attempt.stop()
    }
}
