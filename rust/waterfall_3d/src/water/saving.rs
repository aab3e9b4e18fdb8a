//! Takes standing water out of the world and puts it back, and moves all the water with the origin.

use glam::{DAffine3, DVec3};

use super::FlowNetwork;
use super::saved_pool::SavedPool;
use super::standing::Orphan;
use crate::collision::RayHit;
use crate::field::Column;
use crate::{CollisionWorld, EmitterId, SKIN, TIME_SLICES};

/// How long restored water waits for its floor, in seconds. A streamed level may bring that late.
const STREAMING_WAIT: f64 = 10.0;
/// In metres. Terrain that is built anew at another level of detail has its floor this near to the old one.
const FLOOR_TOLERANCE: f64 = 0.5;

impl FlowNetwork {
    /// The standing water that an emitter alone has fed, for [`Self::restore`].
    pub fn save_pools(&self, emitter: EmitterId) -> Vec<SavedPool> {
        let pools = self.standing.pools.values().filter(|(pool, flow)| flow.feeder == emitter && pool.volume > 0.0);
        let orphans = self.standing.orphans.iter().filter(|orphan| orphan.feeder == emitter);
        let mut saved: Vec<_> = pools.map(|(pool, _)| SavedPool::of(pool)).collect();
        for entry in self.standing.fields.values() {
            let field = entry.field.read();
            saved.extend(field.save(emitter).map(|(holder, bounds, columns)| SavedPool {
                holder,
                bounds,
                columns,
                number: 0,
            }));
        }
        saved.extend(orphans.map(|orphan| orphan.pool.clone()));
        saved.iter_mut().enumerate().for_each(|(number, pool)| pool.number = number);
        saved
    }

    /// Gives an emitter its water again, where the floors are there, now or within ten seconds. The next
    /// [`prewarm`](Self::prewarm) has its falls flowing, and fills none of its hollows any further.
    pub fn restore(&mut self, emitter: EmitterId, pools: &[SavedPool], world: &mut CollisionWorld) {
        self.restored.push(emitter);
        // Bodies that have moved are put in place.
        (0..2 * TIME_SLICES).for_each(|_| world.begin_slice());
        pools.iter().for_each(|pool| self.add_orphan(emitter, pool.clone(), STREAMING_WAIT));
        self.place_orphans(world, 0.0);
    }

    /// Moves all the water and all the bodies, for a shift of the origin. Lakes have to be set again.
    pub fn translate(&mut self, offset: DVec3, world: &mut CollisionWorld) {
        world.translate(offset);
        for entry in self.standing.fields.values_mut() {
            entry.field.write().translate(offset);
            entry.bounds = entry.bounds.translated(offset);
        }
        for (pool, throughflow) in self.standing.pools.values_mut() {
            pool.translate(offset);
            throughflow.translate(offset);
        }
        self.standing.lakes.values_mut().for_each(|(lake, _)| lake.lagoons.translate(offset));
        for orphan in &mut self.standing.orphans {
            orphan.pool = orphan.pool.transformed(DAffine3::from_translation(offset));
        }
        for stream in self.streams.values_mut() {
            stream.translate(offset);
            stream.update_draw_list(world);
            stream.draw_list.cut();
        }
        self.has_new_patches = true;
        self.note_new_sleepers();
        self.note_change();
    }

    pub(super) fn add_orphan(&mut self, feeder: EmitterId, pool: SavedPool, time_left: f64) {
        self.standing.orphans.push(Orphan { feeder, pool, time_left, tried_at: None });
    }

    /// Puts back the water whose floors have come, and lets `dt` seconds pass for the rest.
    pub(super) fn place_orphans(&mut self, world: &mut CollisionWorld, dt: f64) {
        let (mut placed, mut waiting) = (Vec::new(), Vec::new());
        for mut orphan in std::mem::take(&mut self.standing.orphans) {
            let is_due = orphan.tried_at.replace(world.reshapings) != Some(world.reshapings);
            let name = (orphan.feeder, orphan.pool.number);
            orphan.time_left -= dt;
            if is_due && !placed.contains(&name) && self.place(&orphan, world) {
                placed.extend((name.1 != usize::MAX).then_some(name));
            } else if orphan.time_left > 0.0 {
                waiting.push(orphan);
            }
        }
        waiting.retain(|orphan| !placed.contains(&(orphan.feeder, orphan.pool.number)));
        self.standing.orphans = waiting;
    }

    /// Returns false if most of its floor is not there.
    fn place(&mut self, Orphan { feeder, pool, .. }: &Orphan, world: &mut CollisionWorld) -> bool {
        let Some(stream) = self.emitters.get(*feeder).map(|&own| &self.streams[own]) else { return true };
        let (emitter, shared) = (stream.emitter, self.standing.fields[stream.field].field.clone());
        let view = world.view_all(emitter.settings.mask);
        let floor = |column: &Column| {
            let within =
                |rise: f64| view.cast(column.foot + DVec3::Y * rise, column.foot - DVec3::Y * rise, |_, _| true);
            Some((*column, column.foot.is_finite().then(|| within(SKIN).or_else(|| within(FLOOR_TOLERANCE)))??))
        };
        let floors: Vec<(Column, RayHit)> = pool.columns.iter().filter_map(floor).collect();
        drop(view);
        if 2 * floors.len() <= pool.columns.len() {
            return false;
        }
        let spare_tiles = self.spare_tiles();
        shared.write().spare_tiles = spare_tiles;
        for (column, floor) in floors {
            let above = floor.point + DVec3::Y * SKIN / 2.0;
            if pool.columns.len() > 1 || world.bodies[floor.body].is_ground() {
                let (column, reach) = (Column { foot: floor.point, ..column }, emitter.settings.reach);
                self.balance.emitted += match pool.columns.len() {
                    1 => shared.write().add(above, column.volume, (*feeder, reach), world),
                    _ => shared.write().restore(&column, (*feeder, emitter.origin, reach), world),
                };
            } else if let Some(id) = self.pool_at(above, (floor.body, *feeder, emitter.settings.mask), world) {
                let pool = &mut self.standing.pools[id].0;
                pool.volume += column.volume;
                pool.settle(false);
                pool.announce();
                self.balance.emitted += column.volume;
            }
        }
        self.tidy_fields(world);
        true
    }
}
