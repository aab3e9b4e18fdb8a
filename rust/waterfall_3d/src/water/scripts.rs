//! What a script may ask of the water at a point, and do to it there.

use glam::DVec3;

use super::{FlowNetwork, invalidate};
use crate::collision::CollisionWorld;
use crate::{EmitterId, SKIN};

/// Running water counts as at least this deep, so that a walker's feet find it. It runs from this speed on.
const MIN_RUNNING_DEPTH: f64 = 0.1;
const MIN_RUNNING_SPEED: f32 = 0.1;

/// The water that stands or runs at a place.
#[derive(Clone, Copy, Debug)]
pub struct Sounding {
    /// The height of its surface.
    pub surface: f64,
    /// From there down to the ground.
    pub depth: f64,
    /// One of the emitters of that water.
    pub emitter: EmitterId,
}

impl FlowNetwork {
    /// The velocity of an emitter's water at a point. `None` where there is none.
    pub fn sample(&self, emitter: EmitterId, point: DVec3) -> Option<DVec3> {
        let in_field = self.standing.fields.values().find_map(|entry| {
            let field = entry.field.read();
            let sample = field.sample(point).filter(|sample| field.is_from(sample, emitter))?;
            let is_running = sample.velocity.length() > MIN_RUNNING_SPEED;
            let top = sample.surface.max(sample.floor + MIN_RUNNING_DEPTH * f64::from(is_running));
            (sample.floor - MIN_RUNNING_DEPTH..=top).contains(&point.y).then(|| sample.flow())
        });
        let mut pools = self.standing.pools.values().filter(|(_, throughflow)| throughflow.feeder == emitter);
        let running = in_field.or_else(|| self.streams_of(emitter).find_map(|stream| stream.velocity_at(point)));
        running.or_else(|| pools.any(|(pool, _)| pool.volume > 0.0 && pool.holds(point)).then_some(DVec3::ZERO))
    }

    /// The water of any emitter that a point is in or straight above, on the same floor of a house.
    pub fn sound(&self, point: DVec3) -> Option<Sounding> {
        let in_fields = self.standing.fields.values().filter_map(|entry| {
            let field = entry.field.read();
            let sample = field.sample(point)?;
            Some(Sounding {
                surface: sample.surface,
                depth: sample.surface - sample.floor,
                emitter: field.feeder(&sample)?,
            })
        });
        let in_pools = self.standing.pools.values().filter_map(|(pool, throughflow)| {
            let depth = pool.level - pool.hollow.basin.floor_under(point)?;
            (depth > 0.0 && pool.volume > 0.0).then_some(Sounding {
                surface: pool.level,
                depth,
                emitter: throughflow.feeder,
            })
        });
        // Where a brook runs out over a river, they are one water.
        in_fields.chain(in_pools).reduce(|one, other| {
            let (upper, lower) = if one.surface > other.surface { (one, other) } else { (other, one) };
            let is_joined = upper.surface - upper.depth < lower.surface + SKIN;
            Sounding {
                depth: if is_joined { upper.surface - lower.surface + lower.depth } else { upper.depth },
                ..upper
            }
        })
    }

    /// Adds an emitter's water at a point, or on the ground under it. Returns the m³ that there was room for.
    pub fn add_water(&mut self, id: EmitterId, point: DVec3, volume: f64, world: &mut CollisionWorld) -> f64 {
        let Some(stream) = self.emitters.get(id).map(|&own| &self.streams[own]) else { return 0.0 };
        let (settings, own) = (stream.emitter.settings, stream.field);
        let (from, to) = (point + DVec3::Y * SKIN, point - DVec3::Y * settings.reach);
        let Some(ground) = world.view_all(settings.mask).cast(from, to, |_, body| !body.surface.wades) else {
            return 0.0;
        };
        let (foot, body) = (ground.point + DVec3::Y * SKIN / 2.0, &world.bodies[ground.body]);
        let is_wet = |entry: &&super::standing::FieldEntry| entry.field.read().sample(foot).is_some();
        let wet = self.standing.fields.values().filter(is_wet).min_by_key(|entry| entry.rank);
        let added = if wet.is_some() || body.is_ground() {
            let (shared, spare_tiles) = (wet.unwrap_or(&self.standing.fields[own]).field.clone(), self.spare_tiles());
            let mut field = shared.write();
            field.spare_tiles = spare_tiles;
            field.add(foot, volume, (id, settings.reach), world)
        } else if settings.is_caught_by(body.surface)
            && let Some(pool) = self.pool_at(foot, (ground.body, id, settings.mask), world)
        {
            self.standing.pools[pool].0.volume += volume;
            volume
        } else {
            0.0
        };
        self.balance.emitted += added;
        self.tidy_fields(world);
        added
    }

    /// Takes up to `volume` from the water that a point is in or straight above. Returns the m³ that there were.
    pub fn take_water(&mut self, point: DVec3, volume: f64, world: &mut CollisionWorld) -> f64 {
        let mut taken = 0.0;
        for (pool, _) in
            self.standing.pools.values_mut().filter(|(pool, _)| pool.hollow.basin.floor_under(point).is_some())
        {
            let share = pool.volume.min(volume - taken);
            pool.volume -= share;
            taken += share;
            invalidate(world, pool.bounds());
        }
        for entry in self.standing.fields.values() {
            if taken < volume {
                taken += entry.field.write().take(point, volume - taken);
            }
        }
        self.balance.absorbed += taken;
        taken
    }
}
