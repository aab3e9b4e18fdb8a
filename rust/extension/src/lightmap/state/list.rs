//! A blender's `states` as they were last read, kept up to date at a cost that does not grow with their number.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::edits::{self, EditMarks};
use super::{LightmapState, StateSettings};

/// With a state's name, this is a property of the blender.
pub const WEIGHTS: &str = "weights/";
/// How many states are checked in turn each frame, to find edits through a dictionary that a script has kept.
const READS_PER_FRAME: usize = 2;

pub type StateArray = Array<Option<Gd<LightmapState>>>;

/// How hard to look for edits.
#[derive(Clone, Copy, PartialEq)]
pub enum Inspection {
    /// Those that a setter or getter has marked.
    Marked,
    /// Also those made in place. It is meant for once a frame.
    Frame,
    /// Reads every state.
    Full,
}

#[derive(Default)]
pub struct StateList {
    resources: Vec<Option<Gd<LightmapState>>>,
    settings: Vec<StateSettings>,
    /// Each state's marks, and its count of edits when it was read.
    marks: Vec<(Arc<EditMarks>, u32)>,
    gains: Vec<Vec3>,
    by_key: FxHashMap<StringName, usize>,
    by_property: FxHashMap<StringName, usize>,
    array_hash: u32,
    is_array_marked: bool,
    edit_count: u64,
    gain_count: u64,
    /// The states that were marked in this frame. A getter's mark comes before the edit.
    recent: BTreeSet<usize>,
    next_in_turn: usize,
}

impl StateList {
    pub fn settings(&self) -> &[StateSettings] {
        &self.settings
    }

    /// The index of the state of that name, or else of that key.
    pub fn index_of(&self, name: &StringName) -> Option<usize> {
        self.by_key.get(name).copied()
    }

    /// The index of the state whose weight is that property.
    pub fn index_of_property(&self, property: &StringName) -> Option<usize> {
        self.by_property.get(property).copied()
    }

    /// The array was replaced, or handed to a script.
    pub fn mark_array(&mut self) {
        self.is_array_marked = true;
    }

    /// Each state's tint times its energy, in linear light.
    pub fn gains(&mut self) -> &[Vec3] {
        let count = edits::gain_count();
        if std::mem::replace(&mut self.gain_count, count) != count {
            self.gains.iter_mut().zip(&self.marks).for_each(|(gain, (marks, _))| *gain = marks.gain());
        }
        &self.gains
    }

    /// Reads what may have been edited. Returns whether any settings have changed.
    pub fn refresh(&mut self, array: &StateArray, inspection: Inspection) -> bool {
        let is_suspect = std::mem::take(&mut self.is_array_marked) || inspection == Inspection::Frame;
        let is_another = array.len() != self.resources.len() || (is_suspect && array.hash_u32() != self.array_hash);
        let has_changed = if is_another || inspection == Inspection::Full {
            self.read_all(array)
        } else {
            self.read_marked() | (inspection == Inspection::Frame && self.read_in_turn())
        };
        if has_changed {
            self.index_names();
        }
        has_changed
    }

    fn read_all(&mut self, array: &StateArray) -> bool {
        self.edit_count = edits::edit_count();
        self.array_hash = array.hash_u32();
        let old_resources = std::mem::replace(&mut self.resources, array.iter_shared().collect());
        let marks_of = |state: &Option<Gd<LightmapState>>| {
            let marks = state.as_ref().map(|state| Arc::clone(&state.bind().marks)).unwrap_or_default();
            let count = marks.edit_count();
            (marks, count)
        };
        self.marks = self.resources.iter().map(marks_of).collect();
        self.gains = self.marks.iter().map(|(marks, _)| marks.gain()).collect();
        self.recent.retain(|index| *index < self.resources.len());
        let read = self.resources.iter().enumerate().map(|(index, state)| StateSettings::read(index, state.as_ref()));
        std::mem::replace(&mut self.settings, read.collect()) != self.settings || old_resources != self.resources
    }

    fn read_marked(&mut self) -> bool {
        let count = edits::edit_count();
        let mut has_changed = false;
        if std::mem::replace(&mut self.edit_count, count) != count {
            for index in 0..self.marks.len() {
                let (marks, seen) = &mut self.marks[index];
                if std::mem::replace(seen, marks.edit_count()) != *seen {
                    self.recent.insert(index);
                    has_changed |= self.read(index);
                }
            }
        }
        has_changed
    }

    fn read_in_turn(&mut self) -> bool {
        let mut has_changed = false;
        while let Some(index) = self.recent.pop_first() {
            has_changed |= self.read(index);
        }
        for _ in 0..READS_PER_FRAME.min(self.settings.len()) {
            self.next_in_turn = (self.next_in_turn + 1) % self.settings.len();
            has_changed |= self.settings[self.next_in_turn].has_edited_values() && self.read(self.next_in_turn);
        }
        has_changed
    }

    /// Returns whether its settings have changed.
    fn read(&mut self, index: usize) -> bool {
        let settings = StateSettings::read(index, self.resources[index].as_ref());
        std::mem::replace(&mut self.settings[index], settings) != self.settings[index]
    }

    fn index_names(&mut self) {
        self.by_key.clear();
        self.by_property.clear();
        let (unnamed, named): (Vec<_>, Vec<_>) = self.settings.iter().partition(|state| state.name.is_empty());
        for state in named.into_iter().chain(unnamed) {
            let key = state.key();
            self.by_key.entry(key.as_str().into()).or_insert(state.index);
            self.by_property.entry(format!("{WEIGHTS}{key}").as_str().into()).or_insert(state.index);
        }
    }
}
