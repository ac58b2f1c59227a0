//! Interprets a registry's 404. Some registries also return it for a repository that the caller may not access.

use serde::Deserialize;

#[derive(Deserialize)]
struct Body {
    errors: Vec<Error>,
}

#[derive(Deserialize)]
struct Error {
    code: String,
    message: Option<String>,
}

/// Whether the body of a 404 proves that the image does not exist, regardless of credentials.
pub fn is_conclusive(body: &[u8]) -> bool {
    serde_json::from_slice(body).is_ok_and(|body: Body| body.errors.iter().any(Error::is_conclusive))
}

impl Error {
    fn is_conclusive(&self) -> bool {
        let message = self.message.as_deref().unwrap_or_default();
        match self.code.as_str() {
            // The registry confirms that the repository exists.
            "MANIFEST_UNKNOWN" => true,
            // Harbor returns this code, and only after it has authorized the request.
            "NOT_FOUND" => true,
            // ECR returns this message. An unauthorized caller is denied instead.
            "NAME_UNKNOWN" => message.contains("does not exist in the registry with id"),
            _ => false,
        }
    }
}
