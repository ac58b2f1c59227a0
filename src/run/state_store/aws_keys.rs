//! Provides the AWS SDK's credentials for a journal in S3, and renews them before they expire.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use holdshort_aws::sdk::access_keys;
use holdshort_model::Gap;
use object_store::CredentialProvider;
use object_store::aws::AwsCredential;
use tokio::sync::Mutex;

/// Keys are renewed this long before they expire, or halfway to their expiry if that is later.
const RENEWAL_MARGIN: Duration = Duration::from_mins(5);
/// Keys with no stated expiry may be temporary all the same, and be replaced in their file by another program.
const REREAD_INTERVAL: Duration = Duration::from_mins(5);

#[derive(Debug)]
pub struct RenewedKeys(Mutex<Keys>);

/// The times are by the wall clock, which keeps running while the machine is suspended.
#[derive(Debug)]
struct Keys {
    credential: Arc<AwsCredential>,
    expiry: Option<SystemTime>,
    renew_at: SystemTime,
}

impl RenewedKeys {
    pub async fn fetch() -> Result<Self, Gap> {
        Ok(Self(Mutex::new(Keys::fetch().await?)))
    }
}

impl Keys {
    async fn fetch() -> Result<Self, Gap> {
        let keys = access_keys().await?;
        let credential = AwsCredential { key_id: keys.id, secret_key: keys.secret, token: keys.token };
        Ok(Self {
            credential: Arc::new(credential),
            expiry: keys.expiry,
            renew_at: next_renewal(keys.expiry),
        })
    }

    fn have_expired(&self) -> bool {
        self.expiry.is_some_and(|expiry| expiry <= SystemTime::now())
    }
}

fn next_renewal(expiry: Option<SystemTime>) -> SystemTime {
    let now = SystemTime::now();
    let Some(expiry) = expiry else { return now + REREAD_INTERVAL };
    let remaining = expiry.duration_since(now).unwrap_or_default();
    expiry - RENEWAL_MARGIN.min(remaining / 2)
}

#[async_trait::async_trait]
impl CredentialProvider for RenewedKeys {
    type Credential = AwsCredential;

    async fn get_credential(&self) -> object_store::Result<Arc<AwsCredential>> {
        let mut keys = self.0.lock().await;
        if keys.renew_at <= SystemTime::now() {
            match Keys::fetch().await {
                Ok(renewed) => *keys = renewed,
                Err(gap) if keys.have_expired() => {
                    let source = format!("the AWS keys have expired, and {gap}").into();
                    return Err(object_store::Error::Generic { store: "S3", source });
                }
                // The old keys still work, so they are used until a later renewal succeeds.
                Err(_) => keys.renew_at = next_renewal(keys.expiry),
            }
        }
        Ok(keys.credential.clone())
    }
}
