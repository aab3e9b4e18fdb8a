//! Brings new emitters' water to about where it would be after a long time.

use rustc_hash::FxHashMap;

use super::FlowNetwork;
use crate::collision::CollisionWorld;
use crate::field::{Field, FieldId, Prewarm};
use crate::{Aabb, EmitterId, FIXED_DT, TIME_SLICES};

/// For each emitter, up to a few: the casts of its streams and the passes over its tiles. Water that has not settled by
/// then goes on doing so in the game.
const MAX_CASTS: u64 = 1_500_000;
const MAX_TILE_STEPS: u64 = 400_000;
/// Many emitters get no more casts than one, once this share of their water arrives at its end.
const STEADY_SHARE: f64 = 0.9;
const MAX_BUDGETS: usize = 3;
/// In seconds of the water's time.
const MAX_TIME: f64 = 240.0;
/// Lakes are raised once in so many steps, which is a second.
const STEPS_BETWEEN_RISES: u32 = 15;
const STEPS_BETWEEN_PONDS: u32 = 60;

impl FlowNetwork {
    /// Brings the water of these emitters to where it would be after a long time, with its hollows full.
    ///
    /// `load` is called with the boxes that the water has come near, to add the colliders there.
    pub fn prewarm(
        &mut self,
        emitters: &[EmitterId],
        world: &mut CollisionWorld,
        mut load: impl FnMut(Vec<Aabb>, &mut CollisionWorld),
    ) {
        self.warming = emitters.to_vec();
        self.give_new_fields();
        (0..2 * TIME_SLICES).for_each(|_| world.begin_slice());
        let budgets = emitters.len().min(MAX_BUDGETS) as u64;
        let (mut quiet_steps, mut casts, mut lost) = (0, 0, 0.0);
        let mut floods: FxHashMap<FieldId, Prewarm> = FxHashMap::default();
        for step in 1..(MAX_TIME / FIXED_DT) as u32 {
            let (revision, casts_before) = (self.revision, world.casts());
            load(self.awake_areas().collect(), world);
            (0..TIME_SLICES).for_each(|_| self.step_slice(world));
            casts += world.casts() - casts_before;
            self.fill_hollows(&mut floods, world, &mut load);
            if step.is_multiple_of(STEPS_BETWEEN_RISES) {
                let flow: f64 = emitters.iter().filter_map(|&id| self.emitter(id)).map(|emitter| emitter.flow).sum();
                let before = std::mem::replace(&mut lost, self.balance.absorbed + self.balance.gone);
                if casts > MAX_CASTS && lost - before > STEADY_SHARE * flow {
                    break;
                }
                for (&id, flood) in &mut floods {
                    self.balance.emitted += flood.raise_lakes(&mut self.standing.fields[id].field.write(), flow);
                }
            }
            if step.is_multiple_of(STEPS_BETWEEN_PONDS) {
                for (&id, flood) in &mut floods {
                    let ponds = flood.find_new_ponds(&self.standing.fields[id].field.read());
                    self.landings.extend(ponds.into_iter().map(|cell| (id, cell, 0.0)));
                }
                self.fill_hollows(&mut floods, world, &mut load);
            }
            let fields = || floods.keys().map(|&id| self.standing.fields[id].field.read());
            let is_quiet = self.revision == revision && fields().all(|field| field.is_asleep());
            quiet_steps = if is_quiet { quiet_steps + 1 } else { 0 };
            let work: u64 = fields().map(|field| field.work).sum();
            if quiet_steps > 2 || casts > MAX_CASTS * emitters.len() as u64 || work > MAX_TILE_STEPS * budgets {
                break;
            }
        }
        self.warming.clear();
        self.restored.clear();
        for stream in self.streams.values_mut().filter(|stream| emitters.contains(&stream.emitter_id)) {
            stream.update_draw_list(world);
            stream.draw_list.cut();
        }
        self.count(world, 0.0);
    }

    /// The water that is there already has to stand still meanwhile, so the new water gets fields of its own.
    fn give_new_fields(&mut self) {
        let mut successors: FxHashMap<FieldId, FieldId> = FxHashMap::default();
        for id in self.warming.clone().into_iter().filter(|id| !self.restored.contains(id)).collect::<Vec<_>>() {
            let stream = &self.streams[self.emitters[id]];
            let (old, gravity) = (stream.field, stream.emitter.settings.gravity);
            let shared = self.standing.fields[old].field.clone();
            let field = shared.read();
            if field.tile_count() > 0 || field.work > 0 {
                let new = *successors.entry(old).or_insert_with(|| self.add_field(field.rules, gravity));
                self.streams[self.emitters[id]].set_field(new);
            }
        }
    }

    /// Fills the way out from each place where water has landed.
    fn fill_hollows(
        &mut self,
        floods: &mut FxHashMap<FieldId, Prewarm>,
        world: &mut CollisionWorld,
        load: &mut impl FnMut(Vec<Aabb>, &mut CollisionWorld),
    ) {
        for (id, cell, flow) in std::mem::take(&mut self.landings) {
            let shared = self.standing.fields[id].field.clone();
            let mut prepare = |field: &mut Field, world: &mut CollisionWorld| {
                if std::mem::take(&mut field.has_new_blocks) {
                    load(field.areas().collect(), world);
                }
                self.update_covers(id, field, world);
            };
            let mut field = shared.write();
            let added = floods.entry(id).or_default().fill_from(&mut field, (cell, flow), world, &mut prepare);
            field.has_new_blocks |= field.bounds() != self.standing.fields[id].bounds;
            self.balance.emitted += added;
        }
    }
}
