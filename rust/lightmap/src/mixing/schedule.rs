//! Decides which cells to sum again when weights change.
//!
//! Only the cells of a changed term are summed. Where many terms overlap, the still ones are kept added up in a cache,
//! so that a term which goes on changing costs the same however many others there are.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::cells::{AtlasContent, Cell, CellTable};
use super::job::{AtlasRole, Job, Sum};
use crate::shaders::SOURCES_PER_PASS;

/// A term that changes twice within so many updates is live, until it has been still for as many.
const LIVE_UPDATES: u64 = 30;
/// A cache pays when texels have more entries than this, on average.
const MAX_ENTRIES_UNCACHED: u64 = 4;

/// A job, and the weights to run it with.
pub struct Run {
    /// The job.
    pub job: Arc<Job>,
    /// For each of its terms, the factors for red, green and blue.
    pub weights: Vec<Vec4>,
    /// Whether the same job is likely to run again, so that its table is worth keeping on the GPU.
    pub is_repeated: bool,
}

/// Keeps one blended atlas up to date.
pub struct Scheduler {
    table: CellTable,
    adds_in_place: bool,
    has_cache: bool,
    /// What fills all cells, until that has been done.
    first: Option<Arc<Job>>,
    weights: Vec<Vec3>,
    updates: u64,
    /// For each term, the update in which it last changed.
    changed_at: Vec<u64>,
    /// The live terms are left out of the cache.
    is_live: Vec<bool>,
    live_job: Arc<Job>,
}

impl Scheduler {
    /// `adds_in_place` tells whether a pass can read the atlas that it writes.
    pub fn new(table: CellTable, adds_in_place: bool) -> Self {
        let area = |cell: &Cell| u64::from(cell.size.element_product());
        let reads: u64 = table.cells.iter().map(|cell| area(cell) * cell.entries.len() as u64).sum();
        let is_deep = reads > MAX_ENTRIES_UNCACHED * table.cells.iter().map(area).sum::<u64>();
        // A few whole atlases are deep too, but mostly have no weight.
        let has_cache = table.content != AtlasContent::Shadowmask
            && (table.texture_count > SOURCES_PER_PASS || is_deep && table.texture_count > SOURCES_PER_PASS / 2);
        let terms = table.cells_of_term.len();
        let mut scheduler = Self {
            table,
            adds_in_place,
            has_cache,
            first: None,
            weights: vec![Vec3::ZERO; terms],
            updates: LIVE_UPDATES,
            changed_at: vec![0; terms],
            is_live: vec![false; terms],
            live_job: Arc::default(),
        };
        let cells: Vec<u32> = (0..scheduler.table.cells.len() as u32).collect();
        scheduler.first = Some(Arc::new(scheduler.job_for(&cells, |_| true)));
        scheduler
    }

    /// The cells and their terms.
    pub fn table(&self) -> &CellTable {
        &self.table
    }

    /// What the first update will run, but for its weights. `None` after that.
    pub fn first_run(&self) -> Option<Run> {
        Some(self.run(self.first.clone()?, false))
    }

    /// Whether its jobs use the atlas.
    pub fn needs(&self, role: AtlasRole) -> bool {
        match role {
            AtlasRole::Shown => true,
            AtlasRole::Cache => self.has_cache,
            AtlasRole::Scratch => !self.adds_in_place && self.table.texture_count > SOURCES_PER_PASS,
        }
    }

    /// What brings the atlas to these weights, of which there is one for each term.
    pub fn update(&mut self, weights: &[Vec3]) -> Vec<Run> {
        if let Some(job) = self.first.take() {
            self.weights.copy_from_slice(weights);
            return vec![self.run(job, false)];
        }
        self.updates += 1;
        let (mut stale, mut has_new_live_set, mut has_live_change) = (Vec::new(), false, false);
        for (term, weight) in weights.iter().enumerate() {
            let has_changed = *weight != self.weights[term];
            if !has_changed && !self.is_live[term] {
                continue;
            }
            let was_recent = self.updates - self.changed_at[term] <= LIVE_UPDATES;
            let was_live = std::mem::replace(&mut self.is_live[term], was_recent);
            has_new_live_set |= was_live != was_recent;
            has_live_change |= has_changed && was_recent;
            if has_changed && !was_recent || self.has_cache && was_live != was_recent {
                stale.push(term);
            }
            if has_changed {
                (self.weights[term], self.changed_at[term]) = (*weight, self.updates);
            }
        }
        let mut runs = Vec::new();
        if !stale.is_empty() {
            let job = self.job_for(&self.cells_of(stale), |term| self.weights[term] != Vec3::ZERO);
            runs.push(self.run(Arc::new(job), false));
        }
        if has_new_live_set {
            let cells = self.cells_of((0..weights.len()).filter(|term| self.is_live[*term]));
            let has_term = |term: usize| self.is_live[term] || !self.has_cache;
            let sum = Sum { cells: &cells, has_term: &has_term, start: self.cache(), target: AtlasRole::Shown };
            self.live_job = Arc::new(Job::new(&self.table, &[sum], self.adds_in_place));
        }
        runs.extend(has_live_change.then(|| self.run(Arc::clone(&self.live_job), true)));
        runs
    }

    fn cache(&self) -> Option<AtlasRole> {
        self.has_cache.then_some(AtlasRole::Cache)
    }

    /// What sums some cells anew, from the terms that `is_lit` passes.
    fn job_for(&self, cells: &[u32], is_lit: impl Fn(usize) -> bool) -> Job {
        let is_cached = |term: usize| self.has_cache && !self.is_live[term];
        let (still, rest) = (|term| is_lit(term) && is_cached(term), |term| is_lit(term) && !is_cached(term));
        let sums = [
            Sum { cells, has_term: &still, start: None, target: AtlasRole::Cache },
            Sum { cells, has_term: &rest, start: self.cache(), target: AtlasRole::Shown },
        ];
        Job::new(&self.table, &sums[usize::from(!self.has_cache)..], self.adds_in_place)
    }

    fn cells_of(&self, terms: impl IntoIterator<Item = usize>) -> Vec<u32> {
        let mut cells: Vec<u32> = terms.into_iter().flat_map(|term| &self.table.cells_of_term[term]).copied().collect();
        cells.sort();
        cells.dedup();
        cells
    }

    fn run(&self, job: Arc<Job>, is_repeated: bool) -> Run {
        let weights = job.terms.iter().map(|term| self.weights[*term as usize].extend(0.0)).collect();
        Run { job, weights, is_repeated }
    }
}
