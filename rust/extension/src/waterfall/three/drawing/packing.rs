//! Puts each of the water's shapes into its root's batch.

use setpiece_waterfall::Batches;
use setpiece_waterfall_3d::{DrawVisitor, EmitterId, Ribbon, Splash};

use super::batch::{Batch, Style};

/// Mist drifts as far as the water that made it would go in so many seconds, up to so many metres.
const MIST_SECONDS: f32 = 1.2;
const MAX_MIST_RADIUS: f32 = 25.0;

pub struct Packer<'a> {
    pub batches: &'a mut Batches<Style, Batch>,
    pub layer: usize,
    /// That of the water being drawn, unless it is hidden.
    pub batch: Option<usize>,
}

impl DrawVisitor for Packer<'_> {
    fn begin(&mut self, root: EmitterId) {
        self.batch = self.batches.index_of(root);
    }

    #[inline]
    fn ribbon(&mut self, ribbon: Ribbon) {
        let Some(batch) = self.batch.map(|batch| &mut self.batches.all[batch]) else { return };
        batch.ribbons.layers.records(self.layer).push(ribbon.pack());
        batch.cover(self.layer, [ribbon.now.ends[1].position; 2]);
    }

    fn splash(&mut self, splash: &Splash) {
        let Some(batch) = self.batch.map(|batch| &mut self.batches.all[batch]) else { return };
        batch.splashes.layers.records(self.layer).push(splash.pack());
        let (point, radius) = (splash.now.truncate(), (MIST_SECONDS * splash.velocity.length()).min(MAX_MIST_RADIUS));
        batch.cover(self.layer, [point - radius, point + radius]);
    }
}
