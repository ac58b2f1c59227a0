//! Selects Azure credentials from the environment, and gets access tokens with them.

use std::sync::Arc;
use std::time::Duration;

use azure_core::credentials::TokenCredential;
use azure_core::http::{ClientOptions, RetryOptions, Transport};
use azure_identity::{
    AzureCliCredential, ClientAssertionCredentialOptions, ClientSecretCredential,
    ClientSecretCredentialOptions, ManagedIdentityCredential, ManagedIdentityCredentialOptions,
    UserAssignedId, WorkloadIdentityCredential, WorkloadIdentityCredentialOptions,
};
use holdshort_model::{Cause, Gap};

use crate::sdk::cloud::{Cloud, variable};

const LOGIN_TIMEOUT: Duration = Duration::from_secs(20);
/// The file and value of the asset tag that every Azure VM has. Without it, the instance metadata service is not tried.
const AZURE_VM_ASSET_TAG: (&str, &str) =
    ("/sys/class/dmi/id/chassis_asset_tag", "7783-7084-3265-9085-8269-3286-77");

pub enum Login {
    Ready(String),
    /// The credentials in the order in which they are tried, each with its name.
    Credentials {
        scope: &'static str,
        candidates: Vec<(&'static str, Arc<dyn TokenCredential>)>,
    },
}

impl Login {
    pub fn from_environment(cloud: &Cloud, http: &reqwest::Client) -> Result<Self, Gap> {
        if let Some(token) = variable("HOLDSHORT_AZURE_TOKEN") {
            return Ok(Self::Ready(token));
        }
        if variable("AZURE_CLIENT_CERTIFICATE_PATH").is_some() && variable("AZURE_CLIENT_SECRET").is_none() {
            let remedy =
                "log in with `az login --service-principal`, and unset AZURE_CLIENT_CERTIFICATE_PATH";
            return Err(failed("holdshort cannot log in to Azure with a certificate itself", remedy));
        }
        let candidates = candidates(cloud, http).map_err(|_| {
            failed(
                "the AZURE_ variables are not valid credentials",
                "check AZURE_TENANT_ID, AZURE_CLIENT_ID and the secret or token file",
            )
        })?;
        Ok(Self::Credentials { scope: cloud.scope, candidates })
    }

    pub async fn token(&self) -> Result<String, Gap> {
        let (scope, candidates) = match self {
            Self::Ready(token) => return Ok(token.clone()),
            Self::Credentials { scope, candidates } => (scope, candidates),
        };
        let mut failures = Vec::new();
        for (name, credential) in candidates {
            match tokio::time::timeout(LOGIN_TIMEOUT, credential.get_token(&[scope], None)).await {
                Ok(Ok(granted)) => return Ok(granted.token.secret().to_owned()),
                Ok(Err(error)) => failures
                    .push(format!("{name} returned no token{}", error_code_suffix(&error.to_string()))),
                Err(_) => failures.push(format!("{name} did not answer")),
            }
        }
        let remedy = "run `az login`, or set AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET";
        Err(failed(&format!("no Azure credentials were found: {}", failures.join(", and ")), remedy))
    }
}

/// Lists the credentials to try. If the environment configures one explicitly, it is the only one, so that its failure
/// is not hidden by falling back to another identity.
fn candidates(
    cloud: &Cloud,
    http: &reqwest::Client,
) -> azure_core::Result<Vec<(&'static str, Arc<dyn TokenCredential>)>> {
    let client_options = ClientOptions {
        transport: Some(Transport::new(Arc::new(http.clone()))),
        retry: RetryOptions::none(),
        cloud: cloud.login.clone().map(Arc::new),
        ..ClientOptions::default()
    };
    let (tenant, client) = (variable("AZURE_TENANT_ID").unwrap_or_default(), variable("AZURE_CLIENT_ID"));
    if let Some(secret) = variable("AZURE_CLIENT_SECRET") {
        let options = Some(ClientSecretCredentialOptions { client_options });
        return Ok(vec![(
            "the service principal",
            ClientSecretCredential::new(&tenant, client.unwrap_or_default(), secret.into(), options)?,
        )]);
    }
    if variable("AZURE_FEDERATED_TOKEN_FILE").is_some() {
        let options = WorkloadIdentityCredentialOptions {
            credential_options: ClientAssertionCredentialOptions { client_options },
            ..Default::default()
        };
        return Ok(vec![("the workload identity", WorkloadIdentityCredential::new(Some(options))?)]);
    }
    let mut candidates: Vec<(_, Arc<dyn TokenCredential>)> =
        vec![("the Azure CLI", AzureCliCredential::new(None)?)];
    let (tag_file, tag) = AZURE_VM_ASSET_TAG;
    if variable("IDENTITY_ENDPOINT").is_some()
        || std::fs::read_to_string(tag_file).is_ok_and(|found| found.trim() == tag)
    {
        // The managed identity endpoint is local or link-local, so a proxy cannot reach it. Redirects are off because
        // one would send the secret in the request header to another host.
        let direct =
            reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build();
        let direct = direct.ok().map(|direct| Transport::new(Arc::new(direct)));
        let options = ManagedIdentityCredentialOptions {
            user_assigned_id: client.map(UserAssignedId::ClientId),
            client_options: ClientOptions { transport: direct, ..client_options },
        };
        // The SDK has no credential for the identity of Azure Arc or Cloud Shell. The CLI's login works there.
        if let Ok(identity) = ManagedIdentityCredential::new(Some(options)) {
            candidates.push(("the managed identity", identity));
        }
    }
    Ok(candidates)
}

/// Extracts the code of an authentication error, such as AADSTS7000222 for an expired secret. The rest of the error is
/// not shown.
fn error_code_suffix(message: &str) -> String {
    let digits = message
        .split_once("AADSTS")
        .map(|(_, rest)| rest.chars().take_while(char::is_ascii_digit).collect::<String>());
    digits.map(|digits| format!(" (AADSTS{digits})")).unwrap_or_default()
}

fn failed(detail: &str, remedy: &str) -> Gap {
    Gap::new(Cause::Unauthenticated, detail, remedy)
}
