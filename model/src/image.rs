//! Container image references, read as container runtimes read them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ImageRef {
    registry: String,
    repository: String,
    tag: Option<String>,
    digest: Option<String>,
}

/// Says which part is wrong without repeating it: a mistyped reference can hold a password.
#[derive(Debug, thiserror::Error)]
#[error("not an image reference: {0}")]
pub struct InvalidImage(&'static str);

impl ImageRef {
    pub const DOCKER_HUB: &str = "docker.io";

    pub fn registry(&self) -> &str {
        &self.registry
    }

    pub fn repository(&self) -> &str {
        &self.repository
    }

    /// The last part of the repository, which mirrors keep.
    pub fn name(&self) -> &str {
        self.repository.rsplit('/').next().unwrap_or(&self.repository)
    }

    pub fn tag(&self) -> Option<&str> {
        self.tag.as_deref()
    }

    /// The digest or tag that a runtime requests from the registry. A digest takes precedence over a tag.
    pub fn selector(&self) -> &str {
        self.digest.as_deref().or(self.tag()).unwrap_or("latest")
    }
}

impl FromStr for ImageRef {
    type Err = InvalidImage;

    fn from_str(text: &str) -> Result<Self, InvalidImage> {
        let require = |holds: bool, otherwise| if holds { Ok(()) } else { Err(InvalidImage(otherwise)) };
        require(!text.contains("://"), "leave out the scheme")?;
        let (text, digest) = text.split_once('@').map_or((text, None), |(name, digest)| (name, Some(digest)));
        let (text, tag) = match text.rsplit_once(':') {
            Some((name, tag)) if !tag.contains('/') => (name, Some(tag)),
            _ => (text, None),
        };
        let (registry, repository) = match text.split_once('/') {
            Some(("index.docker.io" | "registry-1.docker.io", path)) => (Self::DOCKER_HUB, path),
            Some((host, path)) if host.contains(['.', ':']) || host == "localhost" => (host, path),
            _ => (Self::DOCKER_HUB, text),
        };
        require(digest.is_none_or(is_digest), "a digest is sha256: and 64 hexadecimal digits")?;
        require(tag.is_none_or(is_tag), "a tag has up to 128 letters, digits, dots, dashes and underscores")?;
        require(is_host(registry), "the registry is not a host name")?;
        require(repository.split('/').all(is_path_part), "a repository is lower-case words between slashes")?;
        let official = registry == Self::DOCKER_HUB && !repository.contains('/');
        Ok(Self {
            registry: registry.to_ascii_lowercase(),
            repository: if official { format!("library/{repository}") } else { repository.to_owned() },
            tag: tag.map(str::to_owned),
            digest: digest.map(str::to_owned),
        })
    }
}

fn is_digest(text: &str) -> bool {
    text.split_once(':').is_some_and(|(algorithm, hex)| {
        matches!((algorithm, hex.len()), ("sha256", 64) | ("sha512", 128))
            && hex.chars().all(|c| c.is_ascii_hexdigit())
    })
}

fn is_tag(text: &str) -> bool {
    (1..=128).contains(&text.len())
        && !text.starts_with(['.', '-'])
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

fn is_host(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || ".-:[]".contains(c))
        && url::Url::parse(&format!("https://{text}/")).is_ok()
}

fn is_path_part(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    text.starts_with(is_plain)
        && text.ends_with(is_plain)
        && text.chars().all(|c| is_plain(c) || "._-".contains(c))
}

impl fmt::Display for ImageRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.registry, self.repository)?;
        if let Some(tag) = &self.tag {
            write!(f, ":{tag}")?;
        }
        self.digest.as_ref().map_or(Ok(()), |digest| write!(f, "@{digest}"))
    }
}

impl TryFrom<String> for ImageRef {
    type Error = InvalidImage;

    fn try_from(text: String) -> Result<Self, InvalidImage> {
        text.parse()
    }
}

impl From<ImageRef> for String {
    fn from(image: ImageRef) -> Self {
        image.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fills_in_what_a_runtime_would() {
        for (written, full, selector) in [
            ("nginx", "docker.io/library/nginx", "latest"),
            ("index.docker.io/rancher/k3s:v1", "docker.io/rancher/k3s:v1", "v1"),
            ("localhost:5000/a/b", "localhost:5000/a/b", "latest"),
            ("[::1]:5000/a:1", "[::1]:5000/a:1", "1"),
        ] {
            let image: ImageRef = written.parse().unwrap();
            assert_eq!((image.to_string().as_str(), image.selector()), (full, selector));
        }
    }

    #[test]
    fn a_digest_wins_over_a_tag() {
        let digest = format!("sha256:{}", "a".repeat(64));
        let image: ImageRef = format!("quay.io/a/b:1.2@{digest}").parse().unwrap();
        assert_eq!((image.name(), image.tag(), image.selector()), ("b", Some("1.2"), digest.as_str()));
    }

    #[test]
    fn refuses_what_could_change_the_request() {
        for text in
            ["", "a/../b", "a?x=1", "user:pw@host.io/a", "https://a.io/b", "a.io/B", "a:v1+k3s1", "a.io:x/b"]
        {
            assert!(text.parse::<ImageRef>().is_err(), "{text}");
        }
    }
}
