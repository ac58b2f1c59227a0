//! Turns one context of a kubeconfig into a client's settings.
//!
//! kube has a loader for this, but it fails on a `NO_PROXY` that kubectl accepts, and cannot be told to ignore it.

use base64::prelude::{BASE64_STANDARD, Engine};
use http::Uri;
use kube::Config;
use kube::config::{AuthInfo, Cluster, Context, Kubeconfig};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use super::{files, proxy};

/// Builds the client settings for a context. An error message contains only names and paths from the kubeconfig,
/// because other values may be secret.
pub fn config(kubeconfig: &Kubeconfig, name: &str) -> Result<Config, String> {
    let cluster_name = &context(kubeconfig, name).ok_or("it names no cluster")?.cluster;
    let cluster = kubeconfig.clusters.iter().find(|named| named.name == *cluster_name);
    let cluster = cluster
        .and_then(|named| named.cluster.as_ref())
        .ok_or_else(|| format!("the kubeconfig has no cluster `{cluster_name}`"))?;
    let server = cluster.server.as_deref().ok_or("its cluster has no `server`")?;
    let server: Uri = server.parse().map_err(|_| "its cluster's `server` is not a URL")?;

    let mut config = Config::new(server);
    config.proxy_url = proxy::choose(&config.cluster_url, cluster.proxy_url.as_deref())?;
    config.root_cert = authorities(cluster)?;
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify == Some(true);
    config.disable_compression = cluster.disable_compression == Some(true);
    config.tls_server_name = cluster.tls_server_name.clone().filter(|name| !name.is_empty());
    // If the context's user is not defined, continue without credentials, as kubectl does.
    config.auth_info = user(kubeconfig, name).cloned().unwrap_or_default();
    if let Some(plugin) = config.auth_info.exec.as_mut().filter(|plugin| plugin.provide_cluster_info) {
        plugin.cluster = Some(cluster.try_into().map_err(|error| format!("{error}"))?);
    }
    Ok(config)
}

pub fn user<'a>(kubeconfig: &'a Kubeconfig, context_name: &str) -> Option<&'a AuthInfo> {
    let name = context(kubeconfig, context_name)?.user.as_ref()?;
    kubeconfig.auth_infos.iter().find(|named| named.name == *name)?.auth_info.as_ref()
}

fn context<'a>(kubeconfig: &'a Kubeconfig, name: &str) -> Option<&'a Context> {
    kubeconfig.contexts.iter().find(|named| named.name == name)?.context.as_ref()
}

/// Reads the cluster's CA certificates. `None` means that the system's certificate authorities are used.
pub fn authorities(cluster: &Cluster) -> Result<Option<Vec<Vec<u8>>>, String> {
    let embedded = cluster.certificate_authority_data.as_ref().filter(|data| !data.is_empty());
    let pem = match (embedded, &cluster.certificate_authority) {
        (Some(data), _) => BASE64_STANDARD
            .decode(data.replace(['\r', '\n'], ""))
            .map_err(|_| "its `certificate-authority-data` is not base64")?,
        (None, Some(path)) => files::read(path)
            .map_err(|error| format!("cannot read the certificate authority in {path}: {error}"))?,
        (None, None) => return Ok(None),
    };
    let certificates: Result<Vec<_>, _> =
        CertificateDer::pem_slice_iter(&pem).map(|parsed| parsed.map(|der| der.to_vec())).collect();
    match certificates {
        Ok(certificates) if !certificates.is_empty() => Ok(Some(certificates)),
        _ => Err("its certificate authority is not a PEM certificate".to_owned()),
    }
}
