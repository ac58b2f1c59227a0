//! The check `artifact/wrong-content`, which reports that a download is not what it claims to be.

use holdshort_engine::detect::group_by;
use holdshort_engine::downloads::Downloads;
use holdshort_engine::prelude::*;
use holdshort_model::Severity;
use holdshort_model::facts::{Content, Probe, Probes};

use super::{begin, file_answer};

pub struct WrongContent;

impl Check for WrongContent {
    const ID: &'static str = "artifact/wrong-content";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A download is not what it claims to be",
        trigger: "The server answers 200, but the first bytes are a web page, an XML error or nothing at all, \
            or are not the archive or program that the name promises. An archive of another kind only warns, \
            since tar can often tell by itself.",
        why: "Proxies, login portals and storage front ends serve error pages with status 200. The installer \
            saves the page, fails to unpack it, and leaves the node without the program.",
        fix: "Open the address and see what it serves. Correct it, or replace the file on the server.",
        sources: &["https://github.com/Azure/acs-engine/issues/2022"],
    };
    type Facts<'a> = (&'a Downloads, &'a Probes);

    fn run(_: &Change, (downloads, probes): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        begin(downloads, !downloads.files.is_empty(), "no file is downloaded", out)?;
        let mut wrong = Vec::new();
        for file in &downloads.files {
            let Some(Probe::Present(found)) = file_answer(probes, file, out) else { continue };
            out.examined(1);
            // The right checksum outweighs the name.
            if file.sha256.is_some()
                && found.sha256.as_ref().and_then(|hash| hash.as_ref().ok()) == file.sha256.as_ref()
            {
                continue;
            }
            wrong.extend(mismatch(file.expected, found.content).map(|severity| (severity, file, found)));
        }
        // A mirror that serves one page for every file of a release is one cause.
        for ((subject, severity, content), files) in
            group_by(wrong, |(severity, file, found)| (&file.need.subject, *severity, name(found.content)))
        {
            let Some((_, file, _)) = files.first() else { continue };
            let expected = file.expected.map_or("a file to install", name);
            out.finding(severity, subject, format!("{} is {content}, not {expected}", file.url))
                .evidence(files.iter().map(|(.., found)| {
                    format!("{} answers with status 200, and is {content}", found.served_by)
                }))
                .evidence([&file.need])
                .on_objects(files.iter().map(|(_, file, _)| &file.url))
                .aspect(&file.url);
        }
        Ok(())
    }
}

pub(super) fn mismatch(expected: Option<Content>, found: Content) -> Option<Severity> {
    use Content::{Bzip2, Empty, Gzip, Html, Other, Tar, Xml, Xz, Zstd};
    match (expected, found) {
        (Some(expected), found) if expected == found => None,
        // Old tar formats have no signature.
        (Some(Tar), Other) => None,
        (Some(Gzip | Zstd | Xz | Bzip2 | Tar), Gzip | Zstd | Xz | Bzip2 | Tar) => Some(Warning),
        (Some(_), _) | (None, Html | Xml | Empty) => Some(Blocker),
        (None, _) => None,
    }
}

fn name(content: Content) -> &'static str {
    match content {
        Content::Gzip => "a gzip archive",
        Content::Zstd => "a zstd archive",
        Content::Xz => "an xz archive",
        Content::Bzip2 => "a bzip2 archive",
        Content::Zip => "a zip archive",
        Content::Tar => "a tar archive",
        Content::Executable => "a program",
        Content::Html => "a web page",
        Content::Xml => "an XML document",
        Content::Text => "plain text",
        Content::Empty => "empty",
        Content::Other => "data of another kind",
    }
}
