//! The passes that fill some cells, and the table that the shaders read for them. `lightmap_sum.inc` describes it.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{UVec2, Vec4};
use smallvec::SmallVec;

use super::cells::{AtlasContent, CellTable, Entry};
use crate::shaders::SOURCES_PER_PASS;

/// The vectors of a row.
const ROW: usize = 2;
const UNUSED: u32 = u32::MAX;

/// One of a blend's atlases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AtlasRole {
    /// What meshes are drawn with.
    Shown,
    /// The sum of the terms that are still.
    Cache,
    /// A sum so far, where a pass cannot read what it writes.
    Scratch,
}

/// The textures of one blended atlas. A texture is whatever the caller names one by: a `T`.
pub struct AtlasTarget<T> {
    /// What it holds.
    pub content: AtlasContent,
    /// The size of a layer, in texels.
    pub size: UVec2,
    /// The atlas that is shown.
    pub shown: T,
    /// The cache, which is used only if the scheduler needs it.
    pub cache: T,
    /// The scratch atlas, likewise.
    pub scratch: T,
    /// The states' textures, by their numbers.
    pub textures: Vec<T>,
}

/// One dispatch, or one draw for each layer.
pub struct Pass {
    /// The numbers of the textures in its slots.
    pub textures: Vec<u32>,
    /// The atlas that its rows may start from.
    pub earlier: Option<AtlasRole>,
    /// The atlas that it writes.
    pub target: AtlasRole,
    first_row: u32,
    /// The first layer of a slice, and its rows. Each range starts where the last ends.
    pub slices: Vec<(u32, Range<u32>)>,
}

/// Passes, in order. They stay right while only weights change.
#[derive(Default)]
pub struct Job {
    /// The table starts with a vector for each of these, which its runner fills with the term's weight.
    pub terms: Vec<u32>,
    /// The table.
    pub table: Vec<Vec4>,
    /// The passes.
    pub passes: Vec<Pass>,
}

/// Cells that are to become `start` plus the terms that `has_term` passes.
pub(super) struct Sum<'a> {
    pub cells: &'a [u32],
    pub has_term: &'a dyn Fn(usize) -> bool,
    pub start: Option<AtlasRole>,
    pub target: AtlasRole,
}

/// A pass's textures, the atlas that it writes, and the one that it reads.
type PassKey = (u32, AtlasRole, Option<AtlasRole>);

struct Row {
    cell: u32,
    /// 0 for no light, 1 for the earlier atlas, 2 for the target.
    start: u8,
    is_encoded: bool,
    entries: Range<usize>,
}

impl<T: Copy> AtlasTarget<T> {
    /// The atlas that has a role.
    pub fn atlas(&self, role: AtlasRole) -> T {
        [self.shown, self.cache, self.scratch][role as usize]
    }
}

impl Pass {
    /// The index in the table of one of its rows.
    pub fn row_index(&self, row: u32) -> u32 {
        self.first_row + row * ROW as u32
    }

    /// The number of its rows.
    pub fn row_count(&self) -> u32 {
        self.slices.last().map_or(0, |(_, rows)| rows.end)
    }
}

impl Job {
    /// Unless the device `adds_in_place`, a cell's passes alternate with the scratch atlas, and end in the target.
    pub(super) fn new(table: &CellTable, sums: &[Sum], adds_in_place: bool) -> Self {
        let mut job = Self::default();
        let mut weight_of = vec![UNUSED; table.cells_of_term.len()];
        for term in (0..weight_of.len()).filter(|&term| sums.iter().any(|sum| (sum.has_term)(term))) {
            weight_of[term] = job.terms.len() as u32;
            job.terms.push(term as u32);
        }
        job.table.resize(job.terms.len(), Vec4::ZERO);
        sums.iter().for_each(|sum| job.add_sum(table, sum, &weight_of, adds_in_place));
        job
    }

    fn add_sum(&mut self, table: &CellTable, sum: &Sum, weight_of: &[u32], adds_in_place: bool) {
        let is_summed: Vec<bool> = (0..weight_of.len()).map(sum.has_term).collect();
        let entries_of = |cell: u32| {
            table.entries[table.cells[cell as usize].entries.clone()]
                .iter()
                .filter(|entry| is_summed[entry.term as usize])
        };
        let mut slot_of = vec![UNUSED; table.texture_count];
        let used = sum.cells.iter().flat_map(|cell| entries_of(*cell)).filter_map(|entry| entry.source.texture);
        used.for_each(|texture| slot_of[texture as usize] = 0);
        let textures: Vec<u32> = (0..slot_of.len() as u32).filter(|texture| slot_of[*texture as usize] == 0).collect();
        (0..).zip(&textures).for_each(|(slot, texture)| slot_of[*texture as usize] = slot);
        let slot = |entry: &Entry| entry.source.texture.map(|texture| slot_of[texture as usize]);
        let group = |entry: &Entry| slot(entry).unwrap_or(0) / SOURCES_PER_PASS as u32;

        let mut passes: BTreeMap<PassKey, Vec<Row>> = BTreeMap::new();
        let mut groups: SmallVec<[(u32, Range<usize>); 8]> = SmallVec::new();
        for &cell in sum.cells {
            groups.clear();
            for entry in entries_of(cell) {
                let (source, at) = (entry.source, self.table.len());
                match groups.last_mut().filter(|(last, _)| *last == group(entry)) {
                    Some((_, entries)) => entries.end = at + 3,
                    None => groups.push((group(entry), at..at + 3)),
                }
                let slot = slot(entry).map_or(-1.0, |slot| (slot % SOURCES_PER_PASS as u32) as f32);
                let weight = weight_of[entry.term as usize] as f32;
                self.table.extend([
                    Vec4::new(weight, entry.factor, slot, source.layer as f32),
                    source.mapping,
                    source.bounds,
                ]);
            }
            if groups.is_empty() {
                groups.push((0, 0..0));
            }
            let mut earlier = sum.start;
            for (index, (group, entries)) in groups.iter().enumerate() {
                let left = groups.len() - 1 - index;
                let target = if adds_in_place || left.is_multiple_of(2) { sum.target } else { AtlasRole::Scratch };
                let start = earlier.map_or(0, |earlier| if earlier == target { 2 } else { 1 });
                let is_encoded = left == 0 && target == AtlasRole::Shown;
                let key = (*group, target, if adds_in_place { sum.start } else { earlier });
                passes.entry(key).or_default().push(Row { cell, start, is_encoded, entries: entries.clone() });
                earlier = Some(target);
            }
        }
        for ((group, target, earlier), rows) in passes {
            let textures = textures.chunks(SOURCES_PER_PASS).nth(group as usize).unwrap_or_default().to_vec();
            let pass = Pass { textures, earlier, target, first_row: self.table.len() as u32, slices: Vec::new() };
            self.add_pass(table, pass, rows);
        }
    }

    fn add_pass(&mut self, table: &CellTable, mut pass: Pass, mut rows: Vec<Row>) {
        rows.sort_by_key(|row| table.cells[row.cell as usize].layer);
        self.table.reserve(rows.len() * ROW);
        for (index, row) in (0..).zip(rows) {
            let cell = &table.cells[row.cell as usize];
            match pass.slices.last_mut().filter(|(layer, _)| *layer == cell.layer) {
                Some((_, rows)) => rows.end += 1,
                None => pass.slices.push((cell.layer, index..index + 1)),
            }
            let flags = row.start + 4 * u8::from(row.is_encoded);
            let rest = Vec4::new(cell.layer as f32, flags.into(), row.entries.start as f32, row.entries.end as f32);
            self.table.extend([(cell.corner.as_vec2(), cell.size.as_vec2()).into(), rest]);
        }
        self.passes.push(pass);
    }
}
