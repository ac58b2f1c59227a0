//! The name of a platform.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

/// The tool or service that built the cluster, and so will upgrade it. This is only a name, in lower case. The engine's
/// registry has a profile for each known platform.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Platform(Cow<'static, str>);

impl Platform {
    /// A cluster that is not detected as any known platform.
    pub const GENERIC: Self = Self::new("generic");

    pub const fn new(name: &'static str) -> Self {
        Self(Cow::Borrowed(name))
    }

    pub fn name(&self) -> &str {
        &self.0
    }
}

impl From<String> for Platform {
    fn from(name: String) -> Self {
        Self(Cow::Owned(name.trim().to_ascii_lowercase()))
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
