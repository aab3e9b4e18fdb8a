//! Lays the water's pieces out as the shaders read them.

use glam::{Vec4, Vec4Swizzles};
use setpiece_waterfall_3d::{Joint, Painter, PoolQuad, Ribbon, SourceId, Splash, Strand};
use slotmap::SecondaryMap;

use super::batch::Batch;

pub struct Packer<'a> {
    pub batches: &'a mut [Batch],
    pub batch_of: &'a SecondaryMap<SourceId, usize>,
}

impl Painter for Packer<'_> {
    fn stream(&mut self, root: SourceId, turn: usize, ribbons: &[Ribbon], splashes: &[Splash]) {
        let Some(batch) = self.batch_of.get(root).map(|&batch| &mut self.batches[batch]) else { return };
        for Ribbon { before, now, across, spacing, age } in ribbons {
            let ([a, b, c, d, e], [f, g, h, i, j]) = (strand(before), strand(now));
            let [start, end] = [0, 1].map(|end| facing(&before.ends[end], &now.ends[end]));
            let labels = Vec4::new(*across, *spacing, *age, turn as f32);
            batch.ribbons.records.pending.push([a, b, c, d, e, f, g, h, i, j, start, end, labels]);
            batch.cover(now.ends[1].position);
        }
        batch.splashes.records.pending.extend(splashes.iter().map(|splash| {
            let label = splash.seed as usize * 4 + turn;
            [splash.before, splash.now, splash.normal.extend(splash.width), splash.velocity.extend(label as f32)]
        }));
    }

    fn pool(&mut self, root: SourceId, turn: usize, quad: &PoolQuad) {
        let Some(batch) = self.batch_of.get(root).map(|&batch| &mut self.batches[batch]) else { return };
        let ([a, b, c, d], [before, now]) = (quad.corners, quad.levels);
        let levels = Vec4::new(before, now, turn as f32, 0.0);
        batch.pools.records.pending.push([a, b, c, d, levels, quad.drift.extend(0.0), quad.stir]);
        batch.cover(a.xyz().with_y(now));
    }
}

fn strand(Strand { ends: [start, end], knee }: &Strand) -> [Vec4; 5] {
    let place = |joint: &Joint| joint.position.extend(joint.half_width);
    let side = |joint: &Joint| joint.side.extend(joint.fullness);
    [place(start), place(end), side(start), side(end), *knee]
}

/// Three bits are added to the froth.
fn facing(before: &Joint, now: &Joint) -> Vec4 {
    let bits = u8::from(now.is_airborne) + 2 * u8::from(before.is_loose) + 4 * u8::from(now.is_loose);
    now.normal.extend(now.froth + 2.0 * f32::from(bits))
}
