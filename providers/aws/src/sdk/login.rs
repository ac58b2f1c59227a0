//! Loads AWS credentials through the SDK, and validates the region that they are sent to.

use std::time::{Duration, SystemTime};

use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_sdk_ec2::config::ProvideCredentials;
use aws_sdk_kms::config::endpoint::{DefaultResolver, Params, ResolveEndpoint};
use holdshort_model::{Cause, Gap};
use tokio::time::{Instant, timeout_at};

use crate::sdk::call::Session;

const LOGIN_TIMEOUT: Duration = Duration::from_secs(15);

/// The settings that the AWS CLI would use, from the environment and the profile. No credentials are fetched yet.
pub async fn shared_config() -> SdkConfig {
    let loaded = aws_config::defaults(BehaviorVersion::latest()).load().await;
    let region = loaded.region().cloned().unwrap_or(Region::from_static("us-east-1"));
    loaded.into_builder().region(region).build()
}

/// Opens a session in a region that does not come from the plan: the nodes' region, the profile's, or else us-east-1.
pub async fn home(nodes_region: Option<&str>, deadline: Instant) -> Result<Session, Gap> {
    let log_in = async {
        let loaded = shared_config().await;
        let nodes_region =
            nodes_region.filter(|region| is_region(region)).map(|region| Region::new(region.to_owned()));
        let region = nodes_region.or(loaded.region().cloned());
        // Fetching the credentials once here reports missing credentials once, instead of for each call.
        let credentials = loaded.credentials_provider()?.provide_credentials().await.ok()?;
        let provider = aws_sdk_ec2::config::SharedCredentialsProvider::new(credentials);
        Some(loaded.into_builder().region(region).credentials_provider(provider).build())
    };
    // The SDK's error is not included, because it can quote the output of a credential process.
    let config = timeout_at(deadline.min(Instant::now() + LOGIN_TIMEOUT), log_in)
        .await
        .ok()
        .flatten()
        .ok_or_else(no_credentials)?;
    Ok(Session::new(config, deadline))
}

/// The credentials that the SDK found, for use by a client other than the SDK.
pub struct AccessKeys {
    pub id: String,
    pub secret: String,
    pub token: Option<String>,
    /// `None` if the credentials have no known expiry, as with keys in a file or in the environment.
    pub expiry: Option<SystemTime>,
}

/// Reads the profile again on every call, since another program may have written new keys to it.
pub async fn access_keys() -> Result<AccessKeys, Gap> {
    let config = home(None, Instant::now() + LOGIN_TIMEOUT).await?.config;
    let credentials = config
        .credentials_provider()
        .ok_or_else(no_credentials)?
        .provide_credentials()
        .await
        .map_err(|_| no_credentials())?;
    Ok(AccessKeys {
        id: credentials.access_key_id().to_owned(),
        secret: credentials.secret_access_key().to_owned(),
        token: credentials.session_token().map(str::to_owned),
        expiry: credentials.expiry(),
    })
}

/// The domain of the region's partition, such as `amazonaws.com.cn`. It is `None` for a malformed region.
pub async fn dns_suffix(region: &str) -> Option<String> {
    if !is_region(region) {
        return None;
    }
    // The SDK does not export its table of partitions, so the suffix is taken from the endpoint of one service.
    let params = Params::builder().region(region).build().ok()?;
    let resolver = DefaultResolver::new();
    let endpoint = ResolveEndpoint::resolve_endpoint(&resolver, &params).await.ok()?;
    endpoint.url().strip_prefix(&format!("https://kms.{region}.")).map(str::to_owned)
}

fn no_credentials() -> Gap {
    let remedy =
        "run `aws login` or `aws sso login`, or set AWS_PROFILE, until `aws sts get-caller-identity` works";
    Gap::new(Cause::Unauthenticated, "no AWS credentials were found", remedy)
}

/// Returns the `home` settings with another region. The region becomes part of a host name, so one from a plan must be
/// well formed, and in the same partition as the credentials.
pub fn with_region(home: &SdkConfig, region: &str) -> Result<SdkConfig, Gap> {
    let home_region = home.region().map_or("", Region::as_ref);
    if !is_region(region) || partition(region) != partition(home_region) {
        let detail = format!("{region} is not a region in the same partition as {home_region}");
        return Err(Gap::new(
            Cause::Unsettled,
            detail,
            "correct it, or set AWS_REGION to a region in its partition",
        ));
    }
    Ok(home.to_builder().region(Region::new(region.to_owned())).build())
}

fn is_region(name: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase());
    name.rsplit_once('-').is_some_and(|(words, number)| {
        words.contains('-') && words.split('-').all(is_word) && number.parse::<u8>().is_ok()
    })
}

/// The part of a region's name that identifies its partition. It is empty for the commercial partition.
fn partition(region: &str) -> &str {
    region
        .split('-')
        .take(2)
        .find(|word| ["cn", "eusc", "gov"].contains(word) || word.starts_with("iso"))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plan_cannot_send_the_credentials_to_another_partition_or_host() {
        let is_allowed = |home, region| {
            with_region(&SdkConfig::builder().region(Region::from_static(home)).build(), region).is_ok()
        };
        assert!(
            is_allowed("us-east-1", "xx-brandnew-9")
                && is_allowed("cn-north-1", "cn-northwest-1")
                && is_allowed("us-gov-west-1", "us-gov-east-1")
        );
        for region in ["cn-north-1", "us-gov-west-1", "s3", "s3-website-us-east-1", "evil.example/us-east-1"]
        {
            assert!(!is_allowed("us-east-1", region), "{region}");
        }
    }
}
