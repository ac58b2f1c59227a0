//! Reads bearer tokens that are stored in files and renewed by another program.

use std::path::PathBuf;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use holdshort_model::{Cause, Gap};
use jiff::Timestamp;
use kube::config::{AuthInfo, AuthProviderConfig};
use serde::Deserialize;

use super::{context, files};
use crate::failure;

pub fn is_renewable(user: &AuthInfo) -> bool {
    user.token_file.is_some() || oidc(user).is_some()
}

/// Puts the current token in place of a `tokenFile` or an OIDC `auth-provider`, so that kube sees neither.
pub fn resolve(user: &mut AuthInfo, kubeconfigs: &[PathBuf], context_name: &str) -> Result<(), Gap> {
    if oidc(user).is_some() {
        // kubectl may have stored a new token since the kubeconfig was first read. A pipe cannot be read again.
        let paths = Vec::from_iter(kubeconfigs.iter().filter(|path| path.is_file()).cloned());
        let stored = files::read_documents(&paths).and_then(files::merge).ok();
        let stored = stored.as_ref().and_then(|stored| context::user(stored, context_name));
        let token = stored.and_then(id_token).or_else(|| id_token(user));
        user.token = Some(token.ok_or_else(|| expired(context_name))?.into());
        user.auth_provider = None;
    } else if let Some(path) = user.token_file.take() {
        match files::read(&path) {
            Ok(content) => user.token = Some(String::from_utf8_lossy(&content).trim().into()),
            // kubectl prefers the file to a `token`, and falls back on the `token`.
            Err(_) if user.token.is_some() => {}
            Err(error) => {
                return Err(failure::authentication_failed(format!(
                    "cannot read the token in {path}: {error}"
                )));
            }
        }
    }
    Ok(())
}

fn oidc(user: &AuthInfo) -> Option<&AuthProviderConfig> {
    user.auth_provider.as_ref().filter(|provider| provider.name == "oidc")
}

/// The user's ID token, unless it says that it has expired.
fn id_token(user: &AuthInfo) -> Option<String> {
    let token = oidc(user)?.config.get("id-token").filter(|token| !token.is_empty())?;
    let now = Timestamp::now().as_second() as f64;
    expiry(token).is_none_or(|expiry| now < expiry).then(|| token.clone())
}

fn expiry(token: &str) -> Option<f64> {
    #[derive(Deserialize)]
    struct Claims {
        exp: f64,
    }
    let payload = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?.trim_end_matches('=')).ok()?;
    serde_json::from_slice(&payload).ok().map(|claims: Claims| claims.exp)
}

/// holdshort never refreshes an OIDC token. Dex and other providers accept a refresh token only once, so using it
/// without writing the new one to the kubeconfig would lock kubectl out.
fn expired(context_name: &str) -> Gap {
    Gap::new(
        Cause::Unauthenticated,
        "the kubeconfig's OIDC ID token is missing or has expired, and holdshort leaves the refresh token to kubectl",
        format!(
            "run `kubectl version --context {context_name}` to renew it, or use an exec plug-in such as kubelogin"
        ),
    )
}
