//! Finds the S3 endpoint that the AWS CLI would use with the same environment and profile.

use aws_types::SdkConfig;
use aws_types::service_config::ServiceConfigKey;
use holdshort_model::{is_loopback, quote};
use object_store::ClientConfigKey;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use url::Url;

use crate::error::Error;

/// Sets the builder's region and endpoint.
pub async fn configure(
    builder: AmazonS3Builder,
    config: &SdkConfig,
    bucket: &str,
) -> Result<AmazonS3Builder, Error> {
    let region = config.region().map(ToString::to_string).unwrap_or_default();
    let builder = builder.with_region(&region);
    if let Some(endpoint) = configured_endpoint(config) {
        return with_configured_endpoint(builder, &endpoint);
    }
    // The keys are for that endpoint, and must not go to AWS in its place.
    if std::env::var_os("AWS_ENDPOINT").is_some() {
        return Err(Error::usage(
            "--state cannot be used: AWS_ENDPOINT is not read; set AWS_ENDPOINT_URL_S3 instead",
        ));
    }
    let suffix = holdshort_aws::sdk::dns_suffix(&region).await.ok_or_else(|| {
        Error::usage(format!(
            "--state cannot be used: {} is not an AWS region; set AWS_REGION to the bucket's region",
            quote(&region)
        ))
    })?;
    let dual_stack = if config.use_dual_stack() == Some(true) { ".dualstack" } else { "" };
    // The FIPS endpoints take a bucket only as part of the host name.
    let is_fips = config.use_fips() == Some(true);
    let service = if is_fips { format!("{bucket}.s3-fips") } else { "s3".to_owned() };
    Ok(builder
        .with_config(
            AmazonS3ConfigKey::S3Endpoint,
            format!("https://{service}{dual_stack}.{region}.{suffix}"),
        )
        .with_virtual_hosted_style_request(is_fips))
}

/// The SDK looks at `AWS_ENDPOINT_URL_S3`, `AWS_ENDPOINT_URL`, the profile's `services` section and the profile's
/// `endpoint_url`, in that order, unless `ignore_configured_endpoint_urls` is set.
fn configured_endpoint(config: &SdkConfig) -> Option<String> {
    let key = ServiceConfigKey::builder()
        .service_id("S3")
        .env("AWS_ENDPOINT_URL")
        .profile("endpoint_url")
        .build()
        .ok()?;
    config.service_config()?.load_config(key)
}

/// No error here repeats the endpoint, since a URL can hold a password.
fn with_configured_endpoint(builder: AmazonS3Builder, endpoint: &str) -> Result<AmazonS3Builder, Error> {
    let url = Url::parse(endpoint).ok().filter(|url| ["http", "https"].contains(&url.scheme())).ok_or_else(|| {
        Error::usage(
            "--state cannot be used: the S3 endpoint is not an http or https URL; correct AWS_ENDPOINT_URL_S3, \
             AWS_ENDPOINT_URL or the profile's endpoint_url",
        )
    })?;
    let builder = builder.with_config(AmazonS3ConfigKey::S3Endpoint, url.as_str().trim_end_matches('/'));
    if url.host_str().is_some_and(is_loopback) {
        return Ok(builder.with_allow_http(true));
    }
    let allow_http = builder.get_config_value(&AmazonS3ConfigKey::Client(ClientConfigKey::AllowHttp));
    if url.scheme() == "http" && allow_http.is_none_or(|value| value == "false") {
        return Err(Error::usage(
            "--state cannot be used: the S3 endpoint is plain HTTP on another machine; use HTTPS, or set \
             AWS_ALLOW_HTTP=true",
        ));
    }
    Ok(builder)
}

#[cfg(test)]
mod tests {
    use aws_types::region::Region;

    use super::*;

    /// The hosts are those that botocore resolves. No request is sent.
    #[tokio::test]
    async fn each_partition_has_its_own_host() {
        for (region, fips, dual_stack, host) in [
            ("eu-west-1", false, false, "s3.eu-west-1.amazonaws.com"),
            ("cn-north-1", false, false, "s3.cn-north-1.amazonaws.com.cn"),
            ("cn-north-1", false, true, "s3.dualstack.cn-north-1.amazonaws.com.cn"),
            ("eusc-de-east-1", false, false, "s3.eusc-de-east-1.amazonaws.eu"),
            ("us-iso-east-1", false, false, "s3.us-iso-east-1.c2s.ic.gov"),
            ("us-gov-west-1", true, false, "state.s3-fips.us-gov-west-1.amazonaws.com"),
            ("us-east-1", true, true, "state.s3-fips.dualstack.us-east-1.amazonaws.com"),
        ] {
            let config = SdkConfig::builder()
                .region(Region::from_static(region))
                .use_fips(fips)
                .use_dual_stack(dual_stack)
                .build();
            let builder = configure(AmazonS3Builder::new(), &config, "state").await.unwrap();
            assert_eq!(
                builder.get_config_value(&AmazonS3ConfigKey::S3Endpoint),
                Some(format!("https://{host}"))
            );
        }
    }
}
