//! Follows redirects without sending credentials to another origin.
//!
//! reqwest drops `Authorization` only on the hop that changes the host, and sends it again on the next one. It also
//! repeats a request's body, which may hold an identity token, to any host after a 307.

use holdshort_model::{Cause, Gap};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, LOCATION};
use reqwest::{Method, Request, Response};

use crate::http;

pub const MAX_REDIRECTS: usize = 10;

/// Turns `request` into the one that `response` asks for. Returns false if the response is not a redirect.
pub fn follow(request: &mut Request, response: &Response) -> Result<bool, Gap> {
    let status = response.status().as_u16();
    if !matches!(status, 301..=303 | 307 | 308) {
        return Ok(false);
    }
    let location = response.headers().get(LOCATION).map(|value| String::from_utf8_lossy(value.as_bytes()));
    let next = location
        .and_then(|location| request.url().join(&location).ok())
        .filter(|next| matches!(next.scheme(), "http" | "https"))
        .ok_or_else(|| failed(response, "redirects to an address that is not http or https"))?;
    if request.method() == Method::POST && status <= 303 {
        *request.method_mut() = Method::GET;
        *request.body_mut() = None;
        request.headers_mut().remove(CONTENT_TYPE);
    }
    if next.origin() != request.url().origin() {
        if request.body().is_some() {
            return Err(failed(response, "redirects a request that holds credentials to another host"));
        }
        // The header is never restored. Otherwise the other host could redirect back, and so choose an authenticated
        // request to the first host.
        request.headers_mut().remove(AUTHORIZATION);
    }
    *request.url_mut() = next;
    Ok(true)
}

pub fn too_many(request: &Request) -> Gap {
    gap(format!("{} redirects more than {MAX_REDIRECTS} times", http::host(request.url())))
}

fn failed(response: &Response, what: &str) -> Gap {
    gap(format!("{} {what}", http::host(response.url())))
}

fn gap(detail: String) -> Gap {
    Gap::new(Cause::ServerError, detail, "check the address, or name a mirror with --mirror")
}
