//! Chooses the proxy for an API server by kubectl's rules, which are those of Go's `httpproxy` package.

use std::env;
use std::net::IpAddr;

use holdshort_model::is_loopback;
use http::Uri;
use ipnet::IpNet;

/// A cluster's own `proxy-url` is always used: `NO_PROXY` applies only to the environment's proxy.
pub fn choose(server: &Uri, proxy_url: Option<&str>) -> Result<Option<Uri>, String> {
    if let Some(cluster_proxy) = proxy_url.filter(|url| !url.is_empty()) {
        return parse(cluster_proxy, "its cluster's `proxy-url`").map(Some);
    }
    let is_http = server.scheme_str() == Some("http");
    let (name, default_port) = if is_http { ("HTTP_PROXY", 80) } else { ("HTTPS_PROXY", 443) };
    let host = server.host().unwrap_or_default().trim_matches(['[', ']']).to_ascii_lowercase();
    let port = server.port_u16().unwrap_or(default_port);
    let no_proxy = env_var("NO_PROXY").unwrap_or_default().to_ascii_lowercase();
    if is_loopback(&host) || no_proxy.split(',').any(|entry| excludes(entry.trim(), &host, port)) {
        return Ok(None);
    }
    env_var(name).map(|url| parse(&url, name)).transpose()
}

fn env_var(name: &str) -> Option<String> {
    let value = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
    value(name).or_else(|| value(&name.to_ascii_lowercase()))
}

/// The error does not repeat the URL, which may hold a password.
fn parse(url: &str, source: &str) -> Result<Uri, String> {
    let scheme = if url.contains("://") { "" } else { "http://" };
    format!("{scheme}{url}").parse().map_err(|_| format!("{source} is not a URL"))
}

/// Whether one entry of `NO_PROXY` matches the host. A malformed entry matches nothing.
fn excludes(entry: &str, host: &str, port: u16) -> bool {
    let address = host.parse::<IpAddr>().ok();
    if entry == "*" {
        return true;
    }
    if let Ok(cidr) = entry.parse::<IpNet>() {
        return address.is_some_and(|address| cidr.contains(&address));
    }
    if let Ok(listed) = entry.parse::<IpAddr>() {
        return address == Some(listed);
    }
    let name = match entry.rsplit_once(':') {
        Some((name, listed_port)) if listed_port.parse() == Ok(port) => name,
        Some(_) => return false,
        None => entry,
    };
    if address.is_some() {
        return name.trim_matches(['[', ']']).parse().ok() == address;
    }
    match name.strip_prefix("*.").or_else(|| name.strip_prefix('.')) {
        Some(domain) => is_subdomain(host, domain),
        None => host == name || is_subdomain(host, name),
    }
}

fn is_subdomain(host: &str, domain: &str) -> bool {
    !domain.is_empty() && host.strip_suffix(domain).is_some_and(|rest| rest.ends_with('.'))
}

#[cfg(test)]
mod tests {
    use super::excludes;

    #[test]
    fn an_entry_covers_what_it_does_in_go() {
        for (entry, host, expected) in [
            ("", "api.corp.example", false),
            ("*", "api.corp.example", true),
            ("corp.example", "api.corp.example", true),
            ("corp.example", "corp.example", true),
            ("corp.example", "notcorp.example", false),
            (".corp.example", "corp.example", false),
            ("*.corp.example", "api.corp.example", true),
            ("corp.example:6443", "api.corp.example", true),
            ("corp.example:443", "api.corp.example", false),
            ("192.0.2.0/24", "192.0.2.7", true),
            ("192.0.2.0/24", "api.corp.example", false),
            ("192.0.2.7:6443", "192.0.2.7", true),
            ("2.7", "192.0.2.7", false),
            ("2001:db8::1", "2001:db8:0::1", true),
            ("[2001:db8::1]:6443", "2001:db8::1", true),
            ("<local>", "api.corp.example", false),
        ] {
            assert_eq!(excludes(entry, host, 6443), expected, "{entry} and {host}");
        }
    }
}
