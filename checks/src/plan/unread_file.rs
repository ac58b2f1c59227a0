//! The check `plan/unread-file`, which reports that a file next to the plans may be part of the change, and could not
//! be read.

use holdshort_model::plan::RemarkKind;

use super::report_unread;
use holdshort_engine::prelude::*;

pub struct UnreadFile;

impl Check for UnreadFile {
    const ID: &'static str = "plan/unread-file";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A file next to the plans may be part of the change, and could not be read",
        trigger: "A file in a given folder is empty or truncated, or contains a command's error message, a Terraform \
            state, or a pool whose cluster was not given. The result is then unknown; this check has no findings.",
        why: "A failed `terraform show` or `kops get` leaves such a file behind. The change that it should have \
            contained has not been checked.",
        fix: "Generate the file again. If it is not part of the change, remove it, or list the other files \
            individually.",
        sources: &["https://developer.hashicorp.com/terraform/internals/json-format"],
    };
    type Facts<'a> = ();

    fn run(change: &Change, (): (), out: &mut Outcome) -> Result<(), Gap> {
        let remedy = "generate the file again; if it is not part of the change, remove it, or list the other files individually";
        if report_unread(change, RemarkKind::UnreadFile, remedy, out) {
            Ok(())
        } else {
            Err(Gap::not_applicable("no file that may be part of the change was left unread"))
        }
    }
}
