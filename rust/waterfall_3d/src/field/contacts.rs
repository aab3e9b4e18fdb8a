//! The bodies that a field's water touches, and how hard it presses on those that it can push.

use glam::DVec3;

use super::Field;
use super::cell::TileId;
use super::tile::{Tile, WallContact};
use crate::collision::CollisionWorld;
use crate::{BodyId, JetImpact};

impl Field {
    /// Notes which bodies a tile's water touches.
    pub(super) fn note_contacts(&mut self, id: TileId) {
        let wet = self.wet_depth();
        let tile = &mut self.tiles[id];
        let is_wet = |index: usize| tile.state.depth[index] > wet;
        let mut wetted = smallvec::SmallVec::<[BodyId; 2]>::new();
        let mut add = |body: BodyId| wetted.extend((!wetted.contains(&body)).then_some(body));
        match tile.floors[..] {
            [only] if tile.summary.volume > wet * (super::SIDE * super::SIDE) as f32 => add(only),
            _ => tile.cells().filter(|(index, _)| is_wet(*index)).for_each(|(_, cell)| add(cell.body)),
        }
        tile.walls.iter().filter(|wall| is_wet(wall.index)).for_each(|wall| add(wall.body));
        tile.wetted = wetted;
    }

    /// Brings [`Self::touches`] and [`Self::jets`] up to date.
    pub fn update_contacts(&mut self, world: &CollisionWorld) {
        self.awake.clone().into_iter().for_each(|id| self.note_contacts(id));
        let (mut touches, mut jets) = (std::mem::take(&mut self.touches), std::mem::take(&mut self.jets));
        touches.clear();
        jets.clear();
        for (_, tile) in self.tiles.iter() {
            tile.wetted.iter().for_each(|body| _ = touches.entry(*body).or_default());
            for link in tile.links.iter().filter(|link| link.flow > 0.0 && !link.is_brink) {
                if let Some(body) = link.onto {
                    *touches.entry(body).or_default() += f64::from(link.flow) * self.rules.size;
                }
            }
            let is_pushed =
                |wall: &&WallContact| world.bodies.get(wall.body).is_some_and(|body| body.surface.is_pushed);
            jets.extend(tile.walls.iter().filter(is_pushed).filter_map(|wall| self.push_on(tile, wall)));
        }
        (self.touches, self.jets) = (touches, jets);
    }

    /// The pressure on a wall, as a jet at the speed with which the water would follow the wall if that gave way.
    fn push_on(&self, tile: &Tile, wall: &WallContact) -> Option<JetImpact> {
        let (cell, gravity, index) = (tile.cell(wall.index)?, self.constants.gravity, wall.index);
        let level = tile.state.level[index];
        let (depth, wetted) = (level - cell.ground, level.min(wall.top).min(cell.ceiling) - cell.ground);
        let approach =
            (tile.state.velocity[wall.way.axis()][wall.way.opposite().face(index)] * wall.way.sign()).max(0.0);
        let thrust = wetted * (gravity * (depth - wetted / 2.0) + approach * approach / 2.0);
        let speed = f64::from((gravity * depth).sqrt() + approach);
        let (step, width) = (self.step_toward(wall.way), cell.outline.width(1 - wall.way.axis()).min(1.0));
        let force = self.rules.density * f64::from(thrust * width) * self.rules.size;
        let outward: DVec3 = step / self.rules.size;
        let foot = self.point(tile.column(index), cell.ground + wetted / 3.0);
        (depth > self.wet_depth() && force > 0.0).then(|| JetImpact {
            body: wall.body,
            point: foot + step * f64::from(cell.outline.extents[wall.way.slot()]),
            normal: -outward,
            velocity: outward * speed,
            mass_flow: force / speed,
        })
    }
}
