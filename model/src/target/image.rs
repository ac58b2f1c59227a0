//! Compares the releases of node images, in the forms that clouds use.

use std::cmp::Ordering;
use std::fmt;

/// The `image_version` that leaves the choice to the cloud.
pub const LATEST_IMAGE: &str = "latest";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ImageVersion {
    Exactly(String),
    /// The release that was the latest when the cloud was queried. A newer one may have come out since.
    AtLeast(String),
    /// The latest release, when the cloud has not reported which one that is.
    Latest,
}

impl ImageVersion {
    pub fn stated(text: &str) -> Self {
        if text.eq_ignore_ascii_case(LATEST_IMAGE) { Self::Latest } else { Self::Exactly(text.to_owned()) }
    }

    /// Whether the release `found` satisfies this. `None` if that cannot be determined.
    pub fn is_met_by(&self, found: &str) -> Option<bool> {
        match self {
            Self::Exactly(wanted) => Some(wanted.eq_ignore_ascii_case(found)),
            Self::AtLeast(wanted) if wanted.eq_ignore_ascii_case(found) => Some(true),
            Self::AtLeast(wanted) => compare_releases(found, wanted).map(Ordering::is_ge),
            Self::Latest => None,
        }
    }
}

impl fmt::Display for ImageVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exactly(release) => f.write_str(release),
            Self::AtLeast(release) => write!(f, "{release} or newer"),
            Self::Latest => f.write_str(LATEST_IMAGE),
        }
    }
}

/// Orders two releases of one kind of image. `None` if either has no number.
pub fn compare_releases(left: &str, right: &str) -> Option<Ordering> {
    Some(release_numbers(left)?.cmp(&release_numbers(right)?))
}

/// The numbers of `1.33.4-20260901`, or the last three of `AKSUbuntu-2204gen2containerd-202508.20.1`.
pub(super) fn release_numbers(release: &str) -> Option<Vec<u64>> {
    let numbers_of = |part: &str| part.split('.').map(|it| it.parse().ok()).collect::<Option<Vec<u64>>>();
    let numbers = Vec::from_iter(release.split('-').filter_map(numbers_of).flatten());
    (!numbers.is_empty()).then_some(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn releases_are_ordered_by_number_and_not_as_text() {
        let order = compare_releases;
        assert_eq!(order("1.33.10-20261201", "1.33.9-20261101"), Some(Ordering::Greater));
        assert_eq!(
            order("AKSUbuntu-2404gen2-202609.3.0", "AKSUbuntu-2204gen2-202609.12.0"),
            Some(Ordering::Less)
        );
        assert_eq!(order("AKSWindows-23H2-gen2", "AKSWindows-23H2-gen2-25398.1.260101"), None);
    }
}
