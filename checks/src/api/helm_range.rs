//! Evaluates a chart's `kubeVersion` constraint. Helm uses the syntax of Masterminds/semver for it.

use holdshort_engine::pitfall::Ranges;
use holdshort_model::Version;

/// Whether a constraint allows a version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allowed {
    Yes,
    No,
    /// The version is a minor, and the constraint allows only some of its patches.
    SomePatches,
}

/// Returns `None` if the constraint cannot be parsed.
pub fn allows(range: &str, version: &Version) -> Option<Allowed> {
    let ranges = Ranges::of(range.split("||").map(normalise_comparators).collect::<Option<Vec<_>>>()?)?;
    Some(match ranges.contain(version) {
        Some(true) => Allowed::Yes,
        Some(false) => Allowed::No,
        None => Allowed::SomePatches,
    })
}

/// Rewrites one `||` alternative as comma-separated comparators, without the `-0` that allows a vendor's suffix.
fn normalise_comparators(alternative: &str) -> Option<String> {
    let spaced = match alternative.split_once(" - ") {
        Some((low, high)) => format!(">={low} <={high}"),
        None => alternative.replace(',', " ").replace("=>", ">=").replace("=<", "<=").replace("~>", "~"),
    };
    let (mut words, mut parts) = (spaced.split_whitespace(), Vec::new());
    while let Some(word) = words.next() {
        // An operator may be separated from its version by a space.
        let comparator = if word.contains(|c: char| c.is_ascii_alphanumeric() || c == '*') {
            word.to_owned()
        } else {
            format!("{word}{}", words.next()?)
        };
        let plain = comparator.split(['-', '+']).next()?.replace(['x', 'X'], "*");
        parts.push(plain.trim_end_matches(".*").to_owned());
    }
    Some(parts.join(","))
}

#[cfg(test)]
mod tests {
    use super::Allowed;

    #[test]
    fn reads_the_forms_that_charts_use() {
        for (range, allowed, refused) in [
            (">=1.19.0-0 <1.25.0-0", "1.24.9", "1.25.0"),
            (">= 1.19.0-0, < 1.25", "1.24.9-eks-1", "1.25"),
            ("~1.24.0-0 || ^1.26", "1.30", "1.25.1"),
            ("1.20 - 1.24", "1.24.9", "1.25"),
            ("<=v1.24.x-0", "1.24.9", "1.25"),
            ("1.24.x", "1.24", "1.25"),
        ] {
            let allows = |version: &str| super::allows(range, &version.parse().unwrap());
            assert_eq!(
                [allows(allowed), allows(refused)],
                [Some(Allowed::Yes), Some(Allowed::No)],
                "{range}"
            );
        }
        assert_eq!(super::allows("!=1.25.0", &"1.25".parse().unwrap()), None);
    }
}
