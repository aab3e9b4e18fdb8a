//! Joins solids into the one surface that the water meets.

use super::hollows::{hollows, is_decked};
use super::mending::{Shell, mend};
use super::solid::{Form, facets};
use super::surface::{Indexed, area_vector, bounds, enclosed_volume, reversed};
use super::union::trim;
use super::{Dimensions, FINE_SIDES, Hold, Solid};
use crate::Triangle;
use crate::cut::Round;

/// A smaller hollow, as a share of the whole, is a dent and not a hold.
const SMALLEST_HOLD: f64 = 0.1;

pub(super) struct Envelope {
    /// Closed, with a lid over each hold.
    pub surface: Vec<Triangle>,
    /// The round solids that nothing else cuts into.
    pub rounds: Vec<Round>,
    pub holds: Vec<Hold>,
}

/// Solids sorted by what becomes of them.
#[derive(Default)]
struct Parts {
    closed: Vec<(Indexed, Option<Round>)>,
    /// A single skin with no deck.
    open: Vec<Shell>,
    sheets: Vec<Triangle>,
    has_mesh: bool,
}

impl Envelope {
    pub fn new(solids: Vec<Solid>, dimensions: Dimensions) -> Self {
        let mut parts = Parts::default();
        solids.into_iter().for_each(|solid| parts.add(solid));
        let surfaces =
            parts.closed.iter().map(|part| &part.0.triangles).chain(parts.open.iter().map(|shell| &shell.surface));
        let (min, max) = bounds(&surfaces.chain([&parts.sheets]).flatten().flatten().copied().collect::<Vec<_>>());
        let tolerance = 1e-6 * min.distance(max);

        let mut envelope = Self { surface: Vec::new(), rounds: Vec::new(), holds: Vec::new() };
        for (index, (solid, round)) in parts.closed.iter().enumerate() {
            let (mut surface, mut is_whole) = (solid.triangles.clone(), true);
            for (other, (cutter, _)) in parts.closed.iter().enumerate().filter(|(other, _)| *other != index) {
                is_whole &= trim(&mut surface, cutter, index < other, tolerance).is_empty();
            }
            match round.filter(|_| is_whole) {
                Some(round) => envelope.rounds.push(round),
                None => envelope.surface.extend(surface),
            }
        }

        // A lone convex shape has no hollow, and most hulls are one.
        let may_be_hollow = parts.has_mesh || parts.closed.len() > 1 || dimensions == Dimensions::Two;
        let mut filled: Vec<Indexed> = parts.closed.into_iter().map(|part| part.0).collect();
        for shell in parts.open {
            envelope.add_hold(shell.surface, Some(&shell.lid), &mut filled, dimensions, tolerance);
        }
        if may_be_hollow {
            for hollow in hollows(&envelope.surface, &parts.sheets, dimensions, tolerance) {
                envelope.add_hold(hollow, None, &mut filled, dimensions, tolerance);
            }
        }
        envelope
    }

    pub fn volume(&self) -> f64 {
        enclosed_volume(&self.surface) + self.rounds.iter().map(Round::volume).sum::<f64>()
    }

    /// Adds what of `outline` is not `filled` yet. With no `lid`, that is where it is left open.
    fn add_hold(
        &mut self,
        outline: Vec<Triangle>,
        lid: Option<&[Triangle]>,
        filled: &mut Vec<Indexed>,
        dimensions: Dimensions,
        tolerance: f64,
    ) {
        if !has_volume(&outline) || enclosed_volume(&outline) < SMALLEST_HOLD * self.volume() {
            return;
        }
        let mut exposed = outline.clone();
        filled.iter().for_each(|solid| _ = trim(&mut exposed, solid, false, tolerance));
        let outline = Indexed::new(outline);
        let (inside, outside): (Vec<Round>, _) = self
            .rounds
            .iter()
            .partition(|round| !trim(&mut facets(round, FINE_SIDES), &outline, true, tolerance).is_empty());
        let mut surface = self.surface.clone();
        surface.extend(inside.iter().flat_map(|round| facets(round, FINE_SIDES)));
        let lining = trim(&mut surface, &outline, true, tolerance);
        let space: Vec<Triangle> = lining.into_iter().map(reversed).chain(exposed.iter().copied()).collect();
        if enclosed_volume(&space) >= SMALLEST_HOLD * self.volume() {
            self.holds.push(Hold::new(&space, &outline, lid.unwrap_or(&exposed), dimensions));
            surface.extend(exposed);
            (self.surface, self.rounds) = (surface, outside);
            filled.push(outline);
        }
    }
}

impl Parts {
    fn add(&mut self, solid: Solid) {
        match solid.0 {
            Form::Closed(surface) => self.add_closed(surface, None),
            Form::Round(round) => self.add_closed(facets(&round, FINE_SIDES), Some(round)),
            Form::Mesh(triangles) => self.add_mesh(mend(&triangles)),
        }
    }

    fn add_closed(&mut self, mut surface: Vec<Triangle>, round: Option<Round>) {
        if has_volume(&surface) {
            surface.retain(|&triangle| area_vector(triangle).length_squared() > 0.0);
            self.closed.push((Indexed::new(surface), round));
        }
    }

    fn add_mesh(&mut self, mut shells: Vec<Shell>) {
        self.has_mesh = true;
        shells.sort_by_cached_key(|shell| std::cmp::Reverse(enclosed_volume(&shell.surface).abs().to_bits()));
        let largest = shells.first().map_or(0.0, |shell| enclosed_volume(&shell.surface));
        let (sheets, shells): (Vec<_>, Vec<_>) = shells.into_iter().partition(|shell| {
            !has_volume(&shell.surface) || (shell.is_sheet && enclosed_volume(&shell.surface) < largest)
        });
        self.sheets.extend(sheets.into_iter().flat_map(|sheet| sheet.skin));
        for shell in shells {
            let (min, max) = bounds(shell.surface.as_flattened());
            let is_boat = !shell.lid.is_empty() && enclosed_volume(&shell.surface) > 0.3 * largest;
            match is_boat && !is_decked(&shell.lid, &self.sheets, max.y - min.y) {
                true => self.open.push(shell),
                false => self.add_closed(shell.surface, None),
            }
        }
    }
}

/// False for what is flat, empty or not finite.
fn has_volume(surface: &[Triangle]) -> bool {
    let (min, max) = bounds(surface.as_flattened());
    let is_sane = surface.as_flattened().iter().all(|point| point.abs().cmplt(glam::DVec3::splat(1e6)).all());
    is_sane && enclosed_volume(surface) > 1e-7 * min.distance(max).powi(3)
}
