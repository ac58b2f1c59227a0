//! A chart's `kubeVersion`, in the notation of Masterminds/semver, which Helm uses.

use holdshort_engine::pitfall::Ranges;
use holdshort_model::Version;

/// `None` if it cannot be read. Inside, `None` for a minor of which it admits only some patches.
pub fn admits(range: &str, version: &Version) -> Option<Option<bool>> {
    Ranges::of(range.split("||").map(comparators).collect::<Option<Vec<_>>>()?)
        .map(|ranges| ranges.contain(version))
}

/// With commas between them, and without the `-0` that lets a vendor's suffix in.
fn comparators(alternative: &str) -> Option<String> {
    let spaced = match alternative.split_once(" - ") {
        Some((low, high)) => format!(">={low} <={high}"),
        None => alternative.replace(',', " ").replace("=>", ">=").replace("=<", "<=").replace("~>", "~"),
    };
    let (mut words, mut parts) = (spaced.split_whitespace(), Vec::new());
    while let Some(word) = words.next() {
        let whole = if word.contains(|c: char| c.is_ascii_alphanumeric() || c == '*') {
            word.to_owned()
        } else {
            format!("{word}{}", words.next()?)
        };
        let plain = whole.split(['-', '+']).next()?.replace(['x', 'X'], "*");
        parts.push(plain.trim_end_matches(".*").to_owned());
    }
    Some(parts.join(","))
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_the_forms_that_charts_use() {
        for (range, admitted, refused) in [
            (">=1.19.0-0 <1.25.0-0", "1.24.9", "1.25.0"),
            (">= 1.19.0-0, < 1.25", "1.24.9-eks-1", "1.25"),
            ("~1.24.0-0 || ^1.26", "1.30", "1.25.1"),
            ("1.20 - 1.24", "1.24.9", "1.25"),
            ("<=v1.24.x-0", "1.24.9", "1.25"),
            ("1.24.x", "1.24", "1.25"),
        ] {
            let admits = |version: &str| super::admits(range, &version.parse().unwrap());
            assert_eq!([admits(admitted), admits(refused)], [Some(Some(true)), Some(Some(false))], "{range}");
        }
        assert_eq!(super::admits("!=1.25.0", &"1.25".parse().unwrap()), None);
    }
}
