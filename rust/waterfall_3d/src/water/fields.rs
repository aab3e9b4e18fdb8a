//! The fields of a world: which emitter feeds which, and what passes between them and the other water.

use glam::DVec3;
use smallvec::SmallVec;

use super::standing::FieldEntry;
use super::{FlowNetwork, invalidate};
use crate::collision::{CollisionBody, CollisionWorld};
use crate::field::{Field, FieldId, FieldOutlet, Handover, Landing, MAX_CELLS, Rules, SIDE, SharedField, Sheet};
use crate::stream::{Sink, Stream};
use crate::{Aabb, BoundingVolume, EmitterId, EmitterSettings, FIXED_DT, FlowSettings, Loss, LossCause, LossSite};

/// The streams and the finer fields in moving water find their way anew once in so many steps.
const STEPS_BETWEEN_NEWS: u32 = 4;

impl FlowNetwork {
    /// The oldest field with these rules, or a new one.
    pub(super) fn field_for(&mut self, size: f64, settings: &FlowSettings) -> FieldId {
        let rules = Rules::new(size, settings);
        let alike = self.standing.fields.iter().filter(|(_, entry)| entry.field.read().rules == rules);
        alike
            .min_by_key(|(_, entry)| entry.rank)
            .map(|(id, _)| id)
            .unwrap_or_else(|| self.add_field(rules, settings.gravity))
    }

    pub(super) fn add_field(&mut self, rules: Rules, gravity: f64) -> FieldId {
        self.field_count += 1;
        let (field, rank) = (SharedField::new(rules, gravity), (-rules.size.log2() as i32, self.field_count));
        let (bounds, slice) = (Aabb::new_invalid(), self.assign_slice());
        self.standing.fields.insert(FieldEntry { field, rank, bounds, slice, steps: 0, counted: 0 })
    }

    /// Gives an emitter the field that suits it, now that it is no longer as it was.
    pub(super) fn follow_emitter(&mut self, id: EmitterId, old: &EmitterSettings) {
        let Stream { emitter, field: own, .. } = self.streams[self.emitters[id]];
        if old.settings.reach != emitter.settings.reach {
            self.standing.fields.values().for_each(|entry| entry.field.write().set_reach(id, emitter.settings.reach));
        }
        let shared = self.standing.fields[own].field.clone();
        let (rules, wanted) = (shared.read().rules, emitter.cell_size());
        // A flow that is animated should not leave water in cells of every size.
        let is_chosen = emitter.settings.cell_size == 0.0 && old.settings.cell_size == 0.0;
        let keeps_size = is_chosen && (emitter.flow == 0.0 || (wanted..4.0 * wanted).contains(&rules.size));
        let size = if keeps_size { rules.size } else { wanted };
        if Rules::new(size, &emitter.settings) == rules {
            return;
        }
        let is_alone = || {
            let is_shared =
                self.emitters.iter().any(|(other, &stream)| other != id && self.streams[stream].field == own);
            !is_shared && !shared.read().is_fed_by(|feeder| feeder != id)
        };
        if size == rules.size && is_alone() {
            shared.write().set_rules(Rules::new(size, &emitter.settings), emitter.settings.gravity);
        } else {
            let field = self.field_for(size, &emitter.settings);
            self.streams[self.emitters[id]].set_field(field);
        }
    }

    pub(super) fn spare_tiles(&self) -> usize {
        let tiles: usize = self.standing.fields.values().map(|entry| entry.field.read().tile_count()).sum();
        (MAX_CELLS / (SIDE * SIDE)).saturating_sub(tiles)
    }

    /// Whether a field is being prewarmed.
    pub(super) fn is_warming(&self, field: FieldId) -> bool {
        let fills = |id: &&EmitterId| !self.restored.contains(id);
        self.warming.iter().filter(fills).any(|&id| self.streams[self.emitters[id]].field == field)
    }

    pub(super) fn step_fields(&mut self, world: &mut CollisionWorld) {
        for id in self.standing.fields.keys().collect::<SmallVec<[_; 4]>>() {
            let entry = &self.standing.fields[id];
            let (shared, is_due) = (entry.field.clone(), entry.slice == self.slice);
            // It steps in every other time slice.
            if entry.slice % 2 != self.slice % 2 || !(self.warming.is_empty() || self.is_warming(id)) {
                continue;
            }
            let spare_tiles = self.spare_tiles();
            let mut field = shared.write();
            field.spare_tiles = spare_tiles;
            self.update_covers(id, &mut field, world);
            field.step(world, &mut self.workers);
            if is_due {
                let (sheets, drained) = (field.take_sheets(), field.take_drained());
                self.announce(id, &mut field, world);
                drop(field);
                self.start_falls(id, sheets);
                drained.into_iter().for_each(|handover| self.hand_on(handover, world));
            }
        }
    }

    /// Finds the lakes and the fields of a lower rank that lie on a field's new cells.
    pub(super) fn update_covers(&self, id: FieldId, field: &mut Field, world: &CollisionWorld) {
        let standing = &self.standing;
        field.update_covers(world, |bounds| {
            let lakes: SmallVec<[_; 2]> =
                standing.lakes.iter().filter(|(_, it)| it.0.bounds.intersects(&bounds)).collect();
            let others = standing
                .fields
                .iter()
                .filter(|(_, it)| it.rank < standing.fields[id].rank && it.bounds.intersects(&bounds));
            let others: SmallVec<[_; 2]> = others.map(|(id, entry)| (id, entry.field.read())).collect();
            (!lakes.is_empty() || !others.is_empty()).then_some(move |point: DVec3| {
                let in_lake =
                    lakes.iter().find_map(|(key, (lake, _))| Some((Sink::Lake(**key), lake.surface_above(point)?)));
                in_lake.or_else(|| {
                    let covers =
                        others.iter().filter_map(|(id, other)| Some((Sink::Field(*id), other.sample(point)?.surface)));
                    covers.into_iter().find(|(_, surface)| *surface > point.y)
                })
            })
        });
    }

    /// Tells the streams, the other fields and the bodies of what has changed in a field.
    fn announce(&mut self, id: FieldId, field: &mut Field, world: &mut CollisionWorld) {
        let entry = &mut self.standing.fields[id];
        entry.steps = entry.steps.wrapping_add(1);
        if std::mem::replace(&mut entry.counted, field.revision) != field.revision {
            field.update_contacts(world);
            field.drain_hollows(world);
            self.is_wetness_stale = true;
        }
        self.is_wetness_stale |= std::mem::take(&mut self.have_waders_moved);
        let entry = &self.standing.fields[id];
        if entry.steps.is_multiple_of(STEPS_BETWEEN_NEWS) {
            let finer =
                self.standing.fields.values().filter(|it| it.rank > entry.rank && it.bounds.intersects(&entry.bounds));
            let mut finer: SmallVec<[_; 2]> = finer.map(|other| other.field.write()).collect();
            for other in &mut finer {
                field.awake_bounds().for_each(|bounds| other.note_other_water(&bounds));
            }
            for bounds in field.take_risen() {
                self.streams.values_mut().for_each(|stream| stream.note_water(&bounds));
            }
        }
    }

    /// Gives each tile's brinks to its stream, which steps in this time slice.
    fn start_falls(&mut self, id: FieldId, sheets: Vec<Sheet>) {
        let (shared, slice) = (self.standing.fields[id].field.clone(), self.slice);
        let mut fed = Vec::new();
        for Sheet { tile, stream, feeders, nozzles } in sheets {
            let Some((&feeder, own)) = feeders.first().and_then(|feeder| Some((feeder, self.emitter(*feeder)?))) else {
                self.balance.gone += nozzles.iter().flatten().map(|nozzle| nozzle.flow * FIXED_DT).sum::<f64>();
                continue;
            };
            let emitter =
                EmitterSettings { origin: DVec3::ZERO, span: DVec3::X, velocity: DVec3::ZERO, flow: 0.0, ..own };
            let stream = stream.filter(|stream| self.streams.contains_key(*stream)).unwrap_or_else(|| {
                let stream = self.streams.insert(Stream::new(emitter, (feeder, id), Some(Sink::Field(id)), slice));
                shared.write().set_stream(tile, stream);
                stream
            });
            fed.push(stream);
            let stream = &mut self.streams[stream];
            (stream.emitter, stream.emitter_id, stream.feeders) = (emitter, feeder, feeders);
            self.balance.gone += stream.set_nozzles(nozzles);
        }
        for (key, stream) in self.streams.iter_mut().filter(|(_, stream)| stream.leaves == Some(Sink::Field(id))) {
            if !fed.contains(&key) {
                stream.set_nozzles(Vec::new());
            }
        }
    }

    fn hand_on(&mut self, handover: Handover, world: &CollisionWorld) {
        let Handover { outlet, emitter, volume, point, velocity, bed } = handover;
        match outlet {
            FieldOutlet::Water(Sink::Field(field)) => {
                self.pour_into(field, Landing::at(point, velocity, volume), &[emitter], world)
            }
            FieldOutlet::Water(sink) => {
                self.standing.receive(sink, emitter, volume, point);
                self.balance.absorbed += volume;
            }
            FieldOutlet::Reach | FieldOutlet::Hollow => {
                self.balance.gone += volume;
                if let Some(bed) = bed.filter(|_| outlet == FieldOutlet::Reach) {
                    self.note_loss(emitter, LossCause::RunsOutOfReach, Some(LossSite::Body(bed)), volume);
                }
            }
        }
    }

    /// Has water enter a field in the coming step.
    pub(super) fn pour_into(&mut self, id: FieldId, landing: Landing, feeders: &[EmitterId], world: &CollisionWorld) {
        let Landing { entry: point, volume, .. } = landing;
        // A prewarm leaves the water that was there before it alone.
        if !self.warming.is_empty() && !self.is_warming(id) {
            self.balance.emitted -= volume;
            return;
        }
        let known = feeders.iter().filter_map(|&id| Some((id, self.emitter(id)?)));
        let flow = known.clone().map(|(_, emitter)| emitter.flow).sum();
        let feeders: SmallVec<[_; 2]> = known.map(|(id, emitter)| (id, emitter.settings.reach)).collect();
        let (Some(entry), Some(&(feeder, _))) = (self.standing.fields.get(id), feeders.first()) else {
            self.balance.gone += volume;
            return;
        };
        if entry.field.read().spare_tiles == 0 {
            let spare_tiles = self.spare_tiles();
            entry.field.write().spare_tiles = spare_tiles;
        }
        let poured = entry.field.write().pour(landing, &feeders, world);
        match poured {
            Ok(cell) if !self.warming.is_empty() && volume > 0.004 * flow * FIXED_DT => {
                self.landings.push((id, cell, flow))
            }
            Ok(_) => {}
            Err(bed) => {
                self.balance.gone += volume;
                let under = || {
                    Some(
                        world
                            .view_all(u32::MAX)
                            .cast(point + DVec3::Y * 0.01, point - DVec3::Y, |_, it| it.is_ground())?
                            .body,
                    )
                };
                match self.spare_tiles() {
                    0 => self.note_loss(feeder, LossCause::TooManyCells { max: MAX_CELLS }, None, volume),
                    _ => self.note_loss(feeder, LossCause::NoRoom, bed.or_else(under).map(LossSite::Body), volume),
                }
            }
        }
    }

    /// Books what has left the fields, and drops those that are empty and have no emitter.
    pub(super) fn tidy_fields(&mut self, world: &mut CollisionWorld) {
        for id in self.standing.fields.keys().collect::<SmallVec<[_; 4]>>() {
            let shared = self.standing.fields[id].field.clone();
            let mut field = shared.write();
            let outflow = std::mem::take(&mut field.outflow);
            self.balance.absorbed += outflow.absorbed;
            self.balance.gone += outflow.gone;
            if let Some((emitter, volume)) = outflow.without_cells {
                self.note_loss(emitter, LossCause::TooManyCells { max: MAX_CELLS }, None, volume);
            }
            if std::mem::take(&mut field.has_new_blocks) {
                self.standing.fields[id].bounds = field.bounds();
                self.revision += 1;
            }
            if field.tile_count() == 0 && !self.streams.values().any(|stream| stream.field == id) {
                self.patch_slots.free.append(&mut field.freed_patches);
                self.has_new_patches = true;
                let Some(entry) = self.standing.fields.remove(id) else { continue };
                drop(field);
                self.note_lake(world, entry.bounds);
                invalidate(world, entry.bounds);
            }
        }
    }

    /// Notes the catchers that stand in a field's water but are outside its mask.
    pub(super) fn note_masked_in_fields(&mut self, world: &CollisionWorld) {
        for entry in self.standing.fields.values() {
            let field = entry.field.read();
            let masked =
                |body: &CollisionBody| body.surface.catches == Some(true) && body.layers & field.rules.mask == 0;
            for (id, body) in world.bodies.iter().filter(|(_, it)| masked(it) && it.bounds.intersects(&entry.bounds)) {
                if let Some(emitter) = field.sample_round(&body.bounds).and_then(|sample| field.feeder(&sample)) {
                    let cause = LossCause::Masked { layers: body.layers, falls_out: false };
                    let flow = self.emitters.get(emitter).map_or(0.0, |&own| self.streams[own].emitter.flow);
                    self.losses.add_flow(Loss { emitter, cause, site: Some(LossSite::Body(id)) }, flow as f32);
                }
            }
        }
    }

    /// Adds the bodies that the fields touch to those that are wet.
    pub(super) fn count_fields(&mut self, world: &CollisionWorld) {
        for entry in self.standing.fields.values() {
            let field = entry.field.read();
            let touched = field.touches.iter().filter(|(body, _)| world.bodies.contains_key(**body));
            touched.for_each(|(body, inflow)| self.wetness.add_touch(*body, *inflow));
            let waders =
                world.bodies.iter().filter(|(_, body)| body.surface.wades && body.layers & field.rules.mask != 0);
            for (id, body) in waders.filter(|(_, body)| body.bounds.intersects(&entry.bounds)) {
                if field.sample_round(&body.bounds).is_some() {
                    self.wetness.add_touch(id, 0.0);
                }
            }
        }
    }
}
