//! The check `plan/unread-file`, which reports that a file beside the plans may be part of the change, and could not
//! be read.

use holdshort_model::plan::RemarkKind;

use super::report_unread;
use holdshort_engine::prelude::*;

pub struct UnreadFile;

impl Check for UnreadFile {
    const ID: &'static str = "plan/unread-file";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A file beside the plans may be part of the change, and could not be read",
        trigger: "A file in a given folder is empty, is cut short, holds a command's error message or a Terraform state, \
            or holds a pool whose cluster was not given. The check is then unknown; it has no findings.",
        why: "That is what a failed `terraform show` or `kops get` leaves behind. The change that the file should have \
            held has not been judged.",
        fix: "Make the file again. If it is no part of the change, remove it, or name the other files one by one.",
        sources: &["https://developer.hashicorp.com/terraform/internals/json-format"],
    };
    type Facts<'a> = ();

    fn run(change: &Change, (): (), out: &mut Outcome) -> Result<(), Gap> {
        let remedy = "make the file again; if it is no part of the change, remove it, or name the other files one by one";
        if report_unread(change, RemarkKind::UnreadFile, remedy, out) {
            Ok(())
        } else {
            Err(Gap::not_applicable("no file that may be part of the change was left unread"))
        }
    }
}
