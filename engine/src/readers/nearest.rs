//! Looks up an object by key, preferring the same file and then the same folder, because related objects are usually
//! stored together.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::Path;

use crate::readers::field::Field;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SearchArea<'a> {
    File(&'a str),
    Folder(Option<&'a Path>),
    Anywhere,
}

impl<'a> SearchArea<'a> {
    /// Returns the areas around an object, smallest first.
    pub fn around(object: Field<'a>) -> [Self; 3] {
        [Self::File(object.file), Self::Folder(Path::new(object.file).parent()), Self::Anywhere]
    }
}

/// An index of objects by key and area. If several objects in an area have the same key, the first is kept.
pub struct Nearest<'a, K>(HashMap<(K, SearchArea<'a>), Field<'a>>);

impl<K> Default for Nearest<'_, K> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<'a, K: Copy + Eq + Hash> Nearest<'a, K> {
    pub fn add(&mut self, key: K, object: Field<'a>) {
        for area in SearchArea::around(object) {
            self.0.entry((key, area)).or_insert(object);
        }
    }

    pub fn within(&self, area: SearchArea<'a>, key: K) -> Option<Field<'a>> {
        self.0.get(&(key, area)).copied()
    }

    /// Returns the object nearest to `object` that has any of the keys.
    pub fn to(&self, object: Field<'a>, keys: &[K]) -> Option<Field<'a>> {
        SearchArea::around(object)
            .into_iter()
            .find_map(|area| keys.iter().find_map(|key| self.within(area, *key)))
    }
}
