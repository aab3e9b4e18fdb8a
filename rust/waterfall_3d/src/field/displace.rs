//! Bodies in a field: each raises the cells under it by the water that it displaces, and drags on them.
//!
//! The level of a cell includes what floats in it, so a body does not take its own dent for lost depth. A body that
//! answered its own waves, which it learns of a step late, would pump them up. So it feels the water round it, and its
//! displacement follows its depth more slowly than it bobs.

use glam::{DVec3, IVec2, Vec2, Vec3Swizzles};

use super::Field;
use super::cell::{CellId, Way, index_of, key_of};
use super::inputs::{Ambient, Displacer, Footprint};
use super::kernel::FIELD_DT;
use super::sample::FieldSample;

/// In seconds: each of the two lags of a body's displacement as it enters or leaves the water, and once it has been in
/// it for [`SPLASH_TIME`].
const SPLASH_LAG: f64 = 0.06;
const FLOATING_LAG: f64 = 1.0;
const SPLASH_TIME: f64 = 1.5;
/// Water beside a body is the same water if its surface is no steeper than this from the body's middle.
const MAX_AMBIENT_SLOPE: f64 = 0.5;
/// In cells. A body that has moved or sunk by less counts as it was.
const MIN_MOVE: f64 = 0.004;
/// The share of its speed past a body that water loses each second, where the body fills the whole depth.
const DRAG: f32 = 40.0;
/// In cells. A larger body is taken to be this large.
const MAX_HALF_SIZE: f32 = 64.0;

impl Field {
    /// Takes the bodies that are in its water, `dt` seconds after the last call. It heeds them once in each of its steps.
    pub fn displace(&mut self, bodies: impl Iterator<Item = Displacer>, dt: f64) {
        self.displacers.waited += dt;
        if self.displacers.waited < 0.9 * FIELD_DT {
            return;
        }
        let mut displacers = std::mem::take(&mut self.displacers);
        let dt = std::mem::take(&mut displacers.waited);
        displacers.stamp += 1;
        displacers.ambients.clear();
        let stamp = displacers.stamp;
        for body in bodies {
            let shown = Displacer { volume: 0.0, ..body };
            let new = Footprint { shown, volumes: [0.0; 2], age: 0.0, cells: Vec::new(), stamp };
            let known = displacers.bodies.entry(body.id).or_insert(new);
            known.stamp = stamp;
            if let Some(ambient) = self.find_ambient(&body) {
                let mut tiles: smallvec::SmallVec<[_; 4]> = smallvec::SmallVec::new();
                known.cells.iter().for_each(|(id, _)| tiles.extend((!tiles.contains(&id.tile)).then_some(id.tile)));
                tiles.into_iter().for_each(|tile| displacers.ambients.entry(tile).or_default().push(ambient));
            }
            self.follow(known, body, dt);
        }
        displacers.bodies.retain(|_, known| {
            if known.stamp != stamp {
                self.follow(known, Displacer { volume: 0.0, ..known.shown }, dt);
            }
            known.stamp == stamp || known.shown.volume > 0.0
        });
        self.displacers = displacers;
    }

    fn follow(&mut self, known: &mut Footprint, body: Displacer, dt: f64) {
        let size = self.rules.size;
        let area = f64::from(4.0 * body.half_axes[0].length() * body.half_axes[1].length()).max(self.cell_area());
        let tolerance = MIN_MOVE * size * area;
        known.age = if body.volume > 0.0 { known.age + dt } else { 0.0 };
        let lag = SPLASH_LAG + (FLOATING_LAG - SPLASH_LAG) * (known.age / SPLASH_TIME).min(1.0).powi(2);
        let (easing, [first, second]) = (dt / (lag + dt), &mut known.volumes);
        *first += (body.volume - *first) * easing;
        *second += (*first - *second) * easing;
        let volume = if body.volume == 0.0 && *second < 2.0 * tolerance { 0.0 } else { *second };
        let is_moved = (volume - known.shown.volume).abs() > tolerance
            || (volume == 0.0 && known.shown.volume > 0.0)
            || body.center.xz().distance(known.shown.center.xz()) > MIN_MOVE * size
            || f64::from(body.half_axes[0].distance(known.shown.half_axes[0])) > MIN_MOVE * size;
        if is_moved {
            self.lift(&known.cells, -1.0);
            known.shown = Displacer { volume, ..body };
            self.find_footprint(&known.shown, &mut known.cells);
            self.lift(&known.cells, 1.0);
        }
        let velocity = body.velocity.xz().as_vec2();
        for &(id, lift) in &known.cells {
            let Some(tile) = self.tiles.all[id.tile].as_mut().filter(|tile| tile.rest.is_awake) else { continue };
            let state = &mut tile.state;
            let filled = lift / (lift + state.depth[id.index] + 1e-6);
            let share = (DRAG * filled * filled * filled * dt as f32).min(1.0) / 2.0;
            for way in Way::ALL {
                let face = &mut state.velocity[way.axis()][way.face(id.index)];
                *face += share * (velocity[way.axis()] - *face);
            }
        }
    }

    /// From the water just beyond the four sides of a body's footprint. `None` if it fills its pond.
    fn find_ambient(&self, body: &Displacer) -> Option<Ambient> {
        let (size, own) = (self.constants.size, self.sample(body.center)?);
        let along = body.half_axes[0].normalize_or(Vec2::X);
        let axes = [along, along.perp()];
        let reaches = body.half_axes.map(|half| half.length().max(size / 2.0) + size);
        let beside = |offset: Vec2| {
            let sample = self.sample(body.center.with_y(own.surface) + offset.extend(0.0).xzy().as_dvec3())?;
            ((sample.surface - own.surface).abs() < MAX_AMBIENT_SLOPE * f64::from(offset.length())).then_some(sample)
        };
        let sides = [0, 1].map(|axis| [-1.0, 1.0].map(|sign| beside(axes[axis] * reaches[axis] * sign)));
        let found = || sides.iter().flatten().flatten();
        let rise = |axis: usize| match sides[axis] {
            [Some(low), Some(high)] => axes[axis] * (high.surface - low.surface) as f32 / (2.0 * reaches[axis]),
            _ => Vec2::ZERO,
        };
        let surface = found().map(|side| side.surface).reduce(|sum, surface| sum + surface)? / found().count() as f64;
        let depth = |side: &FieldSample| (side.surface - side.floor) as f32;
        Some(Ambient {
            center: body.center.with_y(surface),
            inverse_axes: [0, 1].map(|axis| axes[axis] / reaches[axis]),
            slope: rise(0) + rise(1),
            velocity: found().map(|side| side.velocity * depth(side)).sum::<Vec2>() / found().map(depth).sum::<f32>(),
        })
    }

    /// The water at a point as a body there feels it.
    pub fn sample_felt(&self, point: DVec3) -> Option<FieldSample> {
        let sample = self.sample(point)?;
        let Some(ambients) = self.displacers.ambients.get(&sample.cell.tile) else { return Some(sample) };
        let offset = |ambient: &Ambient| (point - ambient.center).xz().as_vec2();
        let distance = |it: &Ambient| Vec2::from(it.inverse_axes.map(|axis| axis.dot(offset(it)))).abs().max_element();
        let nearest = ambients.iter().min_by(|one, other| distance(one).total_cmp(&distance(other)));
        Some(nearest.filter(|ambient| distance(ambient) < 1.0).map_or(sample, |ambient| FieldSample {
            surface: ambient.center.y + f64::from(ambient.slope.dot(offset(ambient))),
            slope: ambient.slope,
            velocity: ambient.velocity,
            ..sample
        }))
    }

    fn lift(&mut self, cells: &[(CellId, f32)], sign: f32) {
        for &(id, lift) in cells {
            let Some(tile) = &mut self.tiles.all[id.tile] else { continue };
            let sum = tile.state.lift[id.index] + sign * lift;
            tile.state.lift[id.index] = if sum > 1e-6 { sum } else { 0.0 };
            tile.state.is_plain = false;
            if !tile.rest.is_awake {
                self.wake(id.tile);
            }
        }
    }

    /// The wet cells under a body, each with the thickness that it displaces there.
    fn find_footprint(&self, body: &Displacer, cells: &mut Vec<(CellId, f32)>) {
        cells.clear();
        let Some(first) = self.find(body.center).filter(|_| body.volume > 0.0) else { return };
        let (at, height) = (self.lattice_point(body.center), self.height(body.center.y));
        let along = body.half_axes[0].normalize_or(Vec2::X);
        let halves = body.half_axes.map(|axis| (axis.length() / self.constants.size).clamp(0.5, MAX_HALF_SIZE));
        let reach = (along.abs() * (halves[0] + 0.5) + along.perp().abs() * (halves[1] + 0.5)).as_dvec2();
        let (low, high) = (Self::column_at(at - reach + 0.5), Self::column_at(at + reach + 0.5));
        let (own, mut sum) = (&self.tiles[first.tile], 0.0);
        for column in (low.y..high.y).flat_map(|z| (low.x..high.x).map(move |x| IVec2::new(x, z))) {
            let offset = (column.as_dvec2() + 0.5 - at).as_vec2();
            let cover = |axis: Vec2, half: f32| (half + 0.5 - offset.dot(axis).abs()).clamp(0.0, 1.0);
            let weight = cover(along, halves[0]) * cover(along.perp(), halves[1]);
            let key = key_of(column);
            let tile = if key == own.key { Some(first.tile) } else { self.tiles.in_layer(key, own.layer) };
            let Some(tile) = tile.filter(|_| weight > 0.0) else { continue };
            let (state, index) = (&self.tiles[tile].state, index_of(column));
            if state.depth[index] > 0.0 && state.floor[index] < height + self.constants.size {
                cells.push((CellId { tile, index }, weight));
                sum += weight / state.inverse_area[index];
            }
        }
        let scale = (body.volume / self.cell_area()) as f32 / sum;
        cells.iter_mut().for_each(|(_, lift)| *lift *= scale);
    }
}
