//! Logs the AWS SDK's requests and retries. The SDK's own logs are not used, because they can contain credentials.

use std::sync::Mutex;

use aws_smithy_runtime_api::box_error::BoxError;
use aws_smithy_runtime_api::client::interceptors::Intercept;
use aws_smithy_runtime_api::client::interceptors::context::{
    BeforeTransmitInterceptorContextRef, FinalizerInterceptorContextRef,
};
use aws_smithy_runtime_api::client::orchestrator::Metadata;
use aws_smithy_runtime_api::client::retries::RequestAttempts;
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use aws_smithy_types::config_bag::{ConfigBag, Storable, StoreReplace};
use holdshort_http::RequestLog;

/// Builds the client of an SDK crate, with its requests logged. The crates' config types share no trait.
macro_rules! client {
    ($sdk:ident, $config:expr) => {
        $sdk::Client::from_conf(
            $sdk::config::Builder::from($config).interceptor(crate::sdk::request_log::LogRequests).build(),
        )
    };
}
pub(crate) use client;

#[derive(Debug)]
pub struct LogRequests;

/// The request that has been sent. It is in a `Mutex` because the SDK only lends out what its `ConfigBag` stores.
#[derive(Debug)]
struct InFlight(Mutex<Option<RequestLog>>);

impl Storable for InFlight {
    type Storer = StoreReplace<Self>;
}

impl Intercept for LogRequests {
    fn name(&self) -> &'static str {
        "LogRequests"
    }

    fn read_before_transmit(
        &self,
        context: &BeforeTransmitInterceptorContextRef<'_>,
        _: &RuntimeComponents,
        config: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        // EC2 has one URL for all its operations, so the operation's name is logged too.
        let operation = config.load::<Metadata>().map_or("", Metadata::name);
        let attempt = config.load::<RequestAttempts>().map_or(1, RequestAttempts::attempts);
        if attempt > 1 {
            tracing::info!("retrying {operation}, attempt {attempt}");
        }
        let request = context.request();
        let log = RequestLog::start(format_args!("{operation} {}", request.method()), request.uri());
        config.interceptor_state().store_put(InFlight(Mutex::new(Some(log))));
        Ok(())
    }

    fn read_after_attempt(
        &self,
        context: &FinalizerInterceptorContextRef<'_>,
        _: &RuntimeComponents,
        config: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let log = config.load::<InFlight>().and_then(|in_flight| in_flight.0.lock().ok()?.take());
        if let (Some(mut log), Some(response)) = (log, context.response()) {
            log.set_status(response.status());
        }
        Ok(())
    }
}
