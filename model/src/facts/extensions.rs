//! Facts about what extends the API server, such as webhooks and APIServices.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Condition, Labels, Selector};
use crate::{Fact, Gap};

list_fact! {
    /// The admission webhooks that fail closed.
    AdmissionWebhooks(AdmissionWebhook) = "kubernetes/admission-webhooks"
}
list_fact! { ConversionWebhooks(ConversionWebhook) = "kubernetes/conversion-webhooks" }
list_fact! { UnavailableApis(UnavailableApi) = "kubernetes/unavailable-apis" }
list_fact! { Namespaces(Namespace) = "kubernetes/namespaces" }
list_fact! {
    /// What events and the API server's metrics show of the calls to each of [`AdmissionWebhooks`].
    WebhookCalls(CallRecord) = "kubernetes/webhook-calls"
}

/// How many APIServices are served by a Service, and not by the API server itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ApiServiceCount(pub usize);

impl Fact for ApiServiceCount {
    const ID: &'static str = "kubernetes/api-service-count";
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CallRecord {
    pub webhook: String,
    /// The calls that got no response since the API server started. They are counted only for a webhook with a URL.
    pub failed: u64,
    /// The calls that got a response, whether or not the webhook admitted the request.
    pub answered: u64,
    pub events: Vec<FailedCall>,
}

/// An event of a controller that could not create a pod. Its message is not kept, as it holds the webhook's URL.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FailedCall {
    /// The controller's object, such as `ReplicaSet/shop/web-5d9c`.
    pub subject: String,
    pub count: u32,
    pub last_seen: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AdmissionWebhook {
    /// `ValidatingWebhookConfiguration/name`, or the mutating kind.
    pub configuration: String,
    pub name: String,
    pub backend: Backend,
    pub rules: Vec<AdmissionRule>,
    #[serde(default)]
    pub namespaces: Selector,
    #[serde(default)]
    pub objects: Selector,
    /// The webhook also has CEL match conditions, which holdshort does not evaluate.
    #[serde(default)]
    pub conditional: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AdmissionRule {
    pub operations: Vec<String>,
    pub groups: Vec<String>,
    pub resources: Vec<String>,
    /// `Cluster` or `Namespaced`; both if left out.
    #[serde(default)]
    pub scope: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ConversionWebhook {
    pub crd: String,
    /// The versions that are served or stored. With only one, nothing is ever converted.
    pub versions: Vec<String>,
    pub backend: Backend,
}

/// The server that handles a webhook's calls.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Backend {
    /// A URL, or a Service that is only a DNS name.
    External,
    MissingService {
        service: ServiceName,
    },
    Service {
        service: ServiceName,
        #[serde(default)]
        selector: Labels,
        ready_endpoints: usize,
    },
    Unseen {
        gap: Gap,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ServiceName {
    pub namespace: String,
    pub name: String,
}

impl fmt::Display for ServiceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Service/{}/{}", self.namespace, self.name)
    }
}

/// An APIService whose `Available` condition is not true.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnavailableApi {
    pub name: String,
    pub service: ServiceName,
    pub condition: Condition,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Namespace {
    pub name: String,
    #[serde(default)]
    pub labels: Labels,
}
