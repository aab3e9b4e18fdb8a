//! Draws the water: at most three draw calls for all roots that share a style.

mod batch;
mod layers;
mod packing;
mod pass;

use godot::prelude::*;
use setpiece_waterfall_3d::{Level, SourceId, TURNS, Water};
use slotmap::SecondaryMap;

use batch::Batch;
use packing::Packer;

use crate::nodes::Handle;
use crate::waterfall::drawing::CLOCK_PERIOD;
use crate::waterfall::style::WaterfallStyle;

type Style = Option<Gd<WaterfallStyle>>;

pub struct Drawing {
    scenario: Rid,
    /// Of the roots that are shown.
    styles: SecondaryMap<SourceId, Style>,
    batches: Vec<Batch>,
    batch_of: SecondaryMap<SourceId, usize>,
    has_new_styles: bool,
    /// Seconds of unpaused time, which scroll the water.
    clock: f64,
    phases: Vector4,
}

impl Drawing {
    pub fn new(scenario: Rid) -> Self {
        let (styles, batch_of) = Default::default();
        let (batches, phases) = (Vec::new(), Vector4::ONE);
        Self { scenario, styles, batches, batch_of, has_new_styles: false, clock: 0.0, phases }
    }

    /// `None` hides the root's water.
    pub fn set_style(&mut self, source: SourceId, style: Option<Style>) {
        self.has_new_styles |= self.styles.get(source) != style.as_ref();
        match style {
            Some(style) => self.styles.insert(source, style),
            None => self.styles.remove(source),
        };
    }

    /// This comes before the frame is drawn, because it is what makes the editor draw one.
    pub fn advance_clock(&mut self, seconds: f64, phases: [f64; 4]) {
        self.clock = (self.clock + seconds) % CLOCK_PERIOD;
        self.phases = Vector4::from_array(phases.map(|phase| phase as f32));
        self.batches.iter_mut().for_each(|batch| batch.set_clock(self.clock, self.phases));
    }

    /// `root` is any node of the world.
    pub fn draw(&mut self, water: &mut Water, level: &Level, root: Option<Handle<Node3D>>) {
        let has_new_styles = std::mem::take(&mut self.has_new_styles);
        if has_new_styles {
            self.sort_into_batches();
        }
        self.batches.iter_mut().for_each(Batch::follow_style);
        let is_changed = water.take_changed_turns();
        let turns: Vec<usize> = (0..TURNS).filter(|&turn| is_changed[turn] || has_new_styles).collect();
        if !turns.is_empty() && !self.batches.is_empty() {
            for &turn in &turns {
                self.batches.iter_mut().for_each(|batch| batch.clear(turn));
                let (batches, batch_of) = (&mut self.batches[..], &self.batch_of);
                water.paint(turn, level, &mut Packer { batches, batch_of, turn, batch: None });
            }
            self.batches.iter_mut().for_each(|batch| batch.upload(&turns));
        }
        root.into_iter().for_each(|root| self.batches.iter_mut().for_each(|batch| batch.place(root)));
    }

    fn sort_into_batches(&mut self) {
        self.batches.retain(|batch| self.styles.values().any(|style| *style == batch.style));
        self.batch_of.clear();
        for (source, style) in &self.styles {
            let index = self.batches.iter().position(|batch| batch.style == *style).unwrap_or_else(|| {
                self.batches.push(Batch::new(style.clone(), self.scenario, self.clock, self.phases));
                self.batches.len() - 1
            });
            self.batch_of.insert(source, index);
        }
    }
}
