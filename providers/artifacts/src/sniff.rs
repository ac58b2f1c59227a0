//! Detects a file's type from its first bytes. A server's Content-Type is wrong too often to rely on.

use holdshort_model::facts::Content;

/// The number of bytes to read, which is enough to reach tar's signature.
pub const BYTES: usize = 512;

const SIGNATURES: [(usize, &[u8], Content); 8] = [
    (0, b"\x1f\x8b", Content::Gzip),
    (0, b"\x28\xb5\x2f\xfd", Content::Zstd),
    (0, b"\xfd7zXZ\0", Content::Xz),
    (0, b"BZh", Content::Bzip2),
    (0, b"PK\x03\x04", Content::Zip),
    (257, b"ustar", Content::Tar),
    (0, b"\x7fELF", Content::Executable),
    (0, b"MZ", Content::Executable),
];

pub fn content(start: &[u8]) -> Content {
    let start = start.get(..BYTES).unwrap_or(start);
    let has = |offset: usize, signature| start.get(offset..).is_some_and(|rest| rest.starts_with(signature));
    if let Some((.., content)) = SIGNATURES.iter().find(|(offset, signature, _)| has(*offset, signature)) {
        return *content;
    }
    let text = String::from_utf8_lossy(start).to_ascii_lowercase();
    let is_markup = text.trim_start_matches('\u{feff}').trim_start().starts_with('<');
    if start.is_empty() {
        Content::Empty
    } else if start.contains(&0) {
        Content::Other
    } else if is_markup
        && ["<!doctype html", "<html", "<head", "<body", "<h1", "<title"].iter().any(|tag| text.contains(tag))
    {
        Content::Html
    } else if is_markup {
        Content::Xml
    } else {
        Content::Text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_pages_from_files() {
        let tar = [&[b'a'; 257][..], b"ustar\0"].concat();
        for (start, expected) in [
            (&b"\x1f\x8b\x08"[..], Content::Gzip),
            (&tar, Content::Tar),
            (b"\xef\xbb\xbf\r\n<!DOCTYPE HTML>", Content::Html),
            (b"<?xml version=\"1.0\"?><Error><Code>BlobNotFound", Content::Xml),
            (b"#!/bin/sh\necho '<html>'", Content::Text),
            (b"\0\x01", Content::Other),
            (b"", Content::Empty),
        ] {
            assert_eq!(content(start), expected);
        }
    }
}
