//! Selects the Azure cloud (public, US Government or China) and its endpoint. Only environment variables decide this.

use azure_core::cloud::CloudConfiguration;
use holdshort_model::{Cause, Gap, is_loopback};
use url::Url;

pub struct Cloud {
    pub endpoint: Url,
    /// The OAuth scope that tokens are requested for.
    pub scope: &'static str,
    /// With `None`, the authority host is `AZURE_AUTHORITY_HOST`, or else that of the public cloud.
    pub login: Option<CloudConfiguration>,
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

impl Cloud {
    /// A cloud at a fixed endpoint, for use with an existing access token.
    pub fn at(endpoint: Url) -> Self {
        Self { endpoint, scope: "", login: None }
    }

    /// `region` never selects the cloud. It is only checked against it, because responses from the wrong cloud would be
    /// misleading.
    pub fn from_environment(region: Option<&str>) -> Result<Self, Gap> {
        let cloud = Self::choose(
            variable("AZURE_CLOUD_NAME").as_deref(),
            variable("HOLDSHORT_AZURE_ENDPOINT").as_deref(),
            region,
        )?;
        Ok(Self { login: cloud.login.filter(|_| variable("AZURE_AUTHORITY_HOST").is_none()), ..cloud })
    }

    fn choose(name: Option<&str>, endpoint: Option<&str>, region: Option<&str>) -> Result<Self, Gap> {
        let unusable = |detail: &str, remedy: &str| Gap::new(Cause::Unsettled, detail, remedy);
        let name = name.unwrap_or("AzureCloud");
        let (host, scope, login) = match name.to_ascii_lowercase().as_str() {
            "azurecloud" => ("management.azure.com", "https://management.azure.com/.default", None),
            "azureusgovernment" => (
                "management.usgovcloudapi.net",
                "https://management.core.usgovcloudapi.net/.default",
                Some(CloudConfiguration::AzureGovernment),
            ),
            "azurechinacloud" => (
                "management.chinacloudapi.cn",
                "https://management.chinacloudapi.cn/.default",
                Some(CloudConfiguration::AzureChina),
            ),
            _ => {
                return Err(unusable(
                    "AZURE_CLOUD_NAME is not a known cloud",
                    "set it to AzureCloud, AzureUSGovernment or AzureChinaCloud",
                ));
            }
        };
        let of_region = region.map(|region| match region.replace(' ', "").to_ascii_lowercase() {
            region if region.starts_with("china") => "AzureChinaCloud",
            region if region.starts_with("usgov") || region.starts_with("usdod") => "AzureUSGovernment",
            _ => "AzureCloud",
        });
        if let Some(region_cloud) =
            of_region.filter(|region_cloud| endpoint.is_none() && !region_cloud.eq_ignore_ascii_case(name))
        {
            return Err(unusable(
                &format!("the region is not in {name}"),
                &format!("set AZURE_CLOUD_NAME={region_cloud}"),
            ));
        }
        let endpoint = Url::parse(endpoint.unwrap_or(&format!("https://{host}"))).ok();
        let endpoint = endpoint.filter(|url| {
            url.scheme() == "https" || (url.scheme() == "http" && url.host_str().is_some_and(is_loopback))
        });
        let endpoint = endpoint.ok_or_else(|| {
            unusable("HOLDSHORT_AZURE_ENDPOINT is neither https nor on loopback", "correct it")
        })?;
        Ok(Self { endpoint, scope, login })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_region_never_chooses_the_cloud() {
        let host = |name, region| {
            Cloud::choose(name, None, Some(region))
                .map(|cloud| cloud.endpoint.to_string())
                .map_err(|gap| gap.remedy)
        };
        assert_eq!(host(None, "westeurope").unwrap(), "https://management.azure.com/");
        assert_eq!(
            host(Some("azurechinacloud"), "China North 3").unwrap(),
            "https://management.chinacloudapi.cn/"
        );
        assert_eq!(
            host(Some("AzureUSGovernment"), "usgovvirginia").unwrap(),
            "https://management.usgovcloudapi.net/"
        );
        assert_eq!(host(None, "chinanorth3").unwrap_err(), "set AZURE_CLOUD_NAME=AzureChinaCloud");
        assert!(Cloud::choose(None, Some("http://arm.example"), None).is_err());
    }
}
