//! Shows the water to whoever draws it.

use super::{FlowNetwork, SLICE_DT};
use crate::collision::CollisionWorld;
use crate::{DRAW_LAYERS, DrawVisitor, EmitterId, FIXED_DT, Patch, PatchStore, TIME_SLICES};

impl FlowNetwork {
    /// For each time slice, how far its things are from their last frame to their present one, so many seconds after
    /// the last step.
    pub fn phases(&self, dt: f64) -> [f64; TIME_SLICES] {
        let slices_since = |slice: usize| ((self.slice + TIME_SLICES - slice) % TIME_SLICES) as f64;
        std::array::from_fn(|slice| {
            ((slices_since(slice) * SLICE_DT + self.spare_seconds + dt) / FIXED_DT).clamp(0.0, 1.0)
        })
    }

    /// Whether each layer's streams look other than at the last call.
    pub fn take_changed_layers(&mut self) -> [bool; DRAW_LAYERS] {
        std::mem::take(&mut self.changed_layers)
    }

    /// Shows `visitor` the streams of one of the [`DRAW_LAYERS`].
    pub fn draw(&mut self, layer: usize, world: &CollisionWorld, visitor: &mut impl DrawVisitor) {
        for stream in self.streams.values_mut().filter(|stream| stream.sleep.layer(stream.slice) == layer) {
            if stream.draw_list.steps_behind > 0 {
                stream.update_draw_list(world);
            }
            visitor.begin(stream.emitter_id);
            stream.draw_list.draw(visitor);
        }
    }

    /// Writes the patches of the fields and the pools that have changed. Returns whether any has come, gone or moved.
    pub fn draw_patches(&mut self, world: &CollisionWorld, store: &mut impl PatchStore) -> bool {
        let mut has_new_patches = std::mem::take(&mut self.has_new_patches);
        for entry in self.standing.fields.values() {
            let mut field = entry.field.write();
            field.draw(&mut self.patch_slots, store);
            has_new_patches |= std::mem::take(&mut field.has_new_layout);
        }
        for (pool, throughflow) in self.standing.pools.values_mut() {
            has_new_patches |= world.bodies.get(pool.holder).is_some_and(|holder| holder.motion.is_some());
            if std::mem::take(&mut pool.needs_redraw) {
                let slot = *pool.patch.get_or_insert_with(|| self.patch_slots.take());
                pool.draw(slot, throughflow.inlet, store);
                has_new_patches = true;
            }
        }
        has_new_patches
    }

    /// Shows `visit` each patch, with the emitters of its water.
    pub fn visit_patches(
        &self,
        world: &CollisionWorld,
        mut visit: impl FnMut(&Patch, &mut dyn Iterator<Item = EmitterId>),
    ) {
        for entry in self.standing.fields.values() {
            entry.field.read().patches().for_each(|(patch, mut feeders)| visit(&patch, &mut feeders));
        }
        for (pool, throughflow) in self.standing.pools.values().filter(|(pool, _)| pool.empty_steps == 0) {
            if let Some(patch) = pool.patch(world) {
                visit(&patch, &mut [throughflow.feeder].into_iter());
            }
        }
    }
}
