//! Draws the water: two draw calls for all roots that share a [`Layer`].

mod batch;
mod instances;
mod packing;

use godot::classes::CanvasItem;
use godot::prelude::*;
use setpiece_waterfall::{Level, SourceId, Water};
use slotmap::SecondaryMap;

use batch::Batch;
use packing::Packer;

use super::style::WaterfallStyle;
use crate::nodes;

/// The shaders' patterns repeat after this many seconds, which keeps their clock precise.
pub const CLOCK_PERIOD: f64 = 1000.0;

/// What roots must have in common to be drawn together.
#[derive(Clone, PartialEq)]
pub struct Layer {
    canvas: Rid,
    z_index: i32,
    style: Option<Gd<WaterfallStyle>>,
}

#[derive(Default)]
pub struct Drawing {
    layers: SecondaryMap<SourceId, Layer>,
    batches: Vec<Batch>,
    batch_of: SecondaryMap<SourceId, usize>,
    has_new_layers: bool,
    drawn_revision: u64,
    /// Whether the last frame had water on a body that was shown elsewhere.
    was_shifted: bool,
    /// Seconds of unpaused time, which scroll the water.
    clock: f64,
}

impl Layer {
    /// `None` while the root is hidden.
    pub fn of(root: &Node2D, style: Option<Gd<WaterfallStyle>>) -> Option<Self> {
        let (mut z_index, mut is_relative, mut above) =
            (root.get_z_index(), root.is_z_relative(), nodes::parent::<CanvasItem>(root));
        while let Some(parent) = above.filter(|_| is_relative) {
            (z_index, is_relative, above) =
                (z_index + parent.get_z_index(), parent.is_z_relative(), nodes::parent(&parent));
        }
        root.is_visible_in_tree().then(|| Self { canvas: root.get_canvas(), z_index, style })
    }
}

impl Drawing {
    pub fn set_layer(&mut self, source: SourceId, layer: Option<Layer>) {
        self.has_new_layers |= self.layers.get(source) != layer.as_ref();
        match layer {
            Some(layer) => self.layers.insert(source, layer),
            None => self.layers.remove(source),
        };
    }

    /// This comes before the frame is drawn, because it is what makes the editor draw one.
    pub fn advance_clock(&mut self, seconds: f64) {
        self.clock = (self.clock + seconds) % CLOCK_PERIOD;
        self.batches.iter_mut().for_each(|batch| batch.set_clock(self.clock));
    }

    pub fn draw(&mut self, water: &Water, level: &Level, is_shifted: bool) {
        let has_new_layers = std::mem::take(&mut self.has_new_layers);
        if has_new_layers {
            self.sort_into_batches();
        }
        self.batches.iter_mut().for_each(Batch::follow_style);
        let has_changed = std::mem::replace(&mut self.drawn_revision, water.revision()) != water.revision();
        let was_shifted = std::mem::replace(&mut self.was_shifted, is_shifted);
        if (has_changed || has_new_layers || is_shifted || was_shifted) && !self.batches.is_empty() {
            water.paint(level, &mut Packer { batches: &mut self.batches, batch_of: &self.batch_of });
            self.batches.iter_mut().for_each(Batch::upload);
        }
    }

    fn sort_into_batches(&mut self) {
        self.batches.retain(|batch| self.layers.values().any(|layer| *layer == batch.layer));
        self.batch_of.clear();
        for (source, layer) in &self.layers {
            let index = self.batches.iter().position(|batch| batch.layer == *layer).unwrap_or_else(|| {
                self.batches.push(Batch::new(layer.clone(), self.clock));
                self.batches.len() - 1
            });
            self.batch_of.insert(source, index);
        }
    }
}
