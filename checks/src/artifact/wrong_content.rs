//! The check `artifact/wrong-content`, which reports that a download has the wrong type of content.

use holdshort_engine::detect::group_by;
use holdshort_engine::downloads::Downloads;
use holdshort_engine::prelude::*;
use holdshort_model::Severity;
use holdshort_model::facts::{Content, Probe, Probes};

use super::{file_probe, require_downloads};

pub struct WrongContent;

impl Check for WrongContent {
    const ID: &'static str = "artifact/wrong-content";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A download has the wrong type of content",
        trigger: "The server returns 200, but the response is a web page, an XML error or empty, or its first bytes \
            are not those of the archive or program that the file name implies. An archive of another format only \
            warns, because tar can often detect the format.",
        why: "Proxies, login portals and storage front ends serve error pages with status 200. The installer \
            saves the page, fails to unpack it, and leaves the node without the program.",
        fix: "Open the URL and see what it serves. Correct the URL, or replace the file on the server.",
        sources: &["https://github.com/Azure/acs-engine/issues/2022"],
    };
    type Facts<'a> = (&'a Downloads, &'a Probes);

    fn run(_: &Change, (downloads, probes): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        require_downloads(downloads, !downloads.files.is_empty(), "no file is downloaded", out)?;
        let mut wrong = Vec::new();
        for file in &downloads.files {
            let Some(Probe::Present(found)) = file_probe(probes, file, out) else { continue };
            out.examined(1);
            // If the checksum matches, the file is the intended one, whatever its name implies.
            if file.sha256.is_some()
                && found.sha256.as_ref().and_then(|hash| hash.as_ref().ok()) == file.sha256.as_ref()
            {
                continue;
            }
            wrong.extend(
                mismatch_severity(file.expected, found.content).map(|severity| (severity, file, found)),
            );
        }
        // A mirror that serves the same page for every file of a release gets one finding.
        for ((subject, severity, content), files) in group_by(wrong, |(severity, file, found)| {
            (&file.need.subject, *severity, describe_content(found.content))
        }) {
            let Some((_, file, _)) = files.first() else { continue };
            let expected = file.expected.map_or("a file to install", describe_content);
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

pub(super) fn mismatch_severity(expected: Option<Content>, found: Content) -> Option<Severity> {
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

fn describe_content(content: Content) -> &'static str {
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
