//! One entry of a Terraform plan's `resource_changes`.

use holdshort_model::plan::Replacement;

use crate::readers::Field;

#[derive(Clone, Copy)]
pub struct Resource<'a>(pub Field<'a>);

impl<'a> Resource<'a> {
    pub fn kind(self) -> &'a str {
        self.0.at("type").text().unwrap_or_default()
    }

    pub fn is(self, kind: &str) -> bool {
        self.kind() == kind
    }

    pub fn address(self) -> &'a str {
        self.0.at("address").text().unwrap_or_default()
    }

    pub fn module(self) -> &'a str {
        self.0.at("module_address").text().unwrap_or_default()
    }

    pub fn actions(self) -> Field<'a> {
        self.0.at("change.actions")
    }

    fn position_of(self, action: &str) -> Option<usize> {
        self.actions().items().position(|found| found.is(action) || found.is("replace"))
    }

    pub fn is_created(self) -> bool {
        self.position_of("create").is_some()
    }

    pub fn is_deleted(self) -> bool {
        self.position_of("delete").is_some()
    }

    /// Whether the resource is deleted and not replaced.
    pub fn is_gone(self) -> bool {
        self.is_deleted() && !self.is_created()
    }

    /// Whether the real resource is unchanged. The `forget` action only removes it from the state.
    pub fn is_left_alone(self) -> bool {
        self.actions().items().all(|action| action.is("no-op") || action.is("forget") || action.is("read"))
            && self.actions().items().next().is_some()
    }

    pub fn replacement(self) -> Option<Replacement> {
        let is_created_first = self.position_of("create")? < self.position_of("delete")?;
        Some(if is_created_first { Replacement::CreateFirst } else { Replacement::DeleteFirst })
    }

    /// Returns the sensitivity masks of both `before` and `after`. Both apply to each side, because a value that is
    /// sensitive on one side is often the same on the other.
    fn sensitive(self) -> [Field<'a>; 2] {
        [self.0.at("change.before_sensitive"), self.0.at("change.after_sensitive")]
    }

    pub fn before(self) -> Field<'a> {
        self.0.at("change.before").masked(self.0.nothing(), self.sensitive())
    }

    /// The resource's values after the change or, if it is only deleted or forgotten, before it.
    pub fn after(self) -> Field<'a> {
        self.0
            .at("change.after")
            .masked(self.0.at("change.after_unknown"), self.sensitive())
            .or(self.before())
    }

    /// The text that an attribute will have, unless that is empty or not known yet.
    pub fn text(self, path: &str) -> Option<&'a str> {
        self.after().at(path).text().filter(|text| !text.is_empty())
    }

    /// Returns an attribute's current value, or else its planned one. This is for attributes such as an id, which a
    /// replacement makes unknown.
    pub fn present(self, path: &str) -> Field<'a> {
        self.before().at(path).or(self.after().at(path))
    }

    pub fn may_change(self, path: &str) -> bool {
        !self.is_left_alone() && self.after().at(path).may_differ_from(self.before().at(path), &[])
    }

    pub fn may_change_other_than(self, keys: &[&str]) -> bool {
        !self.is_left_alone() && self.after().may_differ_from(self.before(), keys)
    }
}
