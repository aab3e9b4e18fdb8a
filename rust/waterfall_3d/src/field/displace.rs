//! Bodies in a field: each raises the cells under it by the water that it displaces, and drags on them.
//!
//! The level of a cell includes what floats in it, so a body does not take its own dent for lost depth.

use glam::{IVec2, Vec2, Vec3Swizzles};

use super::Field;
use super::cell::{CellId, Way, index_of, key_of};
use super::inputs::{Displacer, Footprint};

/// The seconds in which a body's displacement follows its depth. The water has to have time to make way.
const LAG: f64 = 0.2;
/// In cells. A body that has moved or sunk by less counts as it was.
const MIN_MOVE: f64 = 0.004;
/// The share of its speed past a body that water loses each second, where the body fills the whole depth.
const DRAG: f32 = 40.0;
/// In cells. A larger body is taken to be this large.
const MAX_HALF_SIZE: f32 = 64.0;

impl Field {
    /// Takes the bodies that are in its water, `dt` seconds after the last call.
    pub fn displace(&mut self, bodies: impl Iterator<Item = Displacer>, dt: f64) {
        let mut displacers = std::mem::take(&mut self.displacers);
        displacers.stamp += 1;
        let (stamp, easing) = (displacers.stamp, 1.0 - (-dt / LAG).exp());
        for body in bodies {
            let shown = Displacer { volume: 0.0, ..body };
            let known =
                displacers.bodies.entry(body.id).or_insert(Footprint { shown, volume: 0.0, cells: Vec::new(), stamp });
            known.stamp = stamp;
            self.follow(known, body, easing, dt);
        }
        displacers.bodies.retain(|_, known| {
            if known.stamp != stamp {
                self.follow(known, Displacer { volume: 0.0, ..known.shown }, easing, dt);
            }
            known.stamp == stamp || known.shown.volume > 0.0
        });
        self.displacers = displacers;
    }

    fn follow(&mut self, known: &mut Footprint, body: Displacer, easing: f64, dt: f64) {
        let size = self.rules.size;
        let area = f64::from(4.0 * body.half_axes[0].length() * body.half_axes[1].length()).max(self.cell_area());
        let tolerance = MIN_MOVE * size * area;
        known.volume += (body.volume - known.volume) * easing;
        if body.volume == 0.0 && known.volume < 2.0 * tolerance {
            known.volume = 0.0;
        }
        let is_moved = (known.volume - known.shown.volume).abs() > tolerance
            || (known.volume == 0.0 && known.shown.volume > 0.0)
            || body.center.xz().distance(known.shown.center.xz()) > MIN_MOVE * size
            || f64::from(body.half_axes[0].distance(known.shown.half_axes[0])) > MIN_MOVE * size;
        if is_moved {
            self.lift(&known.cells, -1.0);
            known.shown = Displacer { volume: known.volume, ..body };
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
