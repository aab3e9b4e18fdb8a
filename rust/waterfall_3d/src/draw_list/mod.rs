//! What there is to draw. Each thing comes as it was a step ago and as it is, for the shaders to blend.

mod packing;
mod splashes;
mod strand;

pub use splashes::Splash;
pub use strand::{CrossSection, Strand};
use strand::{RowContext, is_followed};

use crate::collision::CollisionWorld;
use crate::stream::{Impact, Nozzle, Row};
use crate::{EmitterId, EmitterSettings, FIXED_DT};

/// After a longer time with nothing drawn, the last frame has too little to do with the next.
const MAX_BLENDED_STEPS: u32 = 2;

/// A strand to draw, which the shaders blend from one step to the next.
#[derive(Clone, Copy, Debug)]
pub struct Ribbon<'a> {
    /// The strand a step ago.
    pub before: &'a Strand,
    /// The strand now.
    pub now: &'a Strand,
    /// How far it is from the middle of the emitter, in metres.
    pub across: f32,
    /// How far apart the strands left the emitter, in metres.
    pub spacing: f32,
    /// The age of its first end, in seconds.
    pub age: f32,
    /// Whether it was a step younger a step ago.
    pub travels: bool,
}

/// Takes the shapes to draw.
pub trait DrawVisitor {
    /// What follows is this emitter's water.
    fn begin(&mut self, emitter_id: EmitterId);
    /// Takes a strand.
    fn ribbon(&mut self, ribbon: Ribbon);
    /// Takes a splash.
    fn splash(&mut self, splash: &Splash);
}

#[derive(Default)]
pub(crate) struct DrawList {
    splashes: Vec<Splash>,
    /// The steps since the stream first differed from it.
    pub steps_behind: u32,
    /// Whether it has to be made once more, with nothing to blend.
    pub is_blending: bool,
    /// For each row after the first, and each lane: a step ago, and now.
    strands: Vec<[Option<Strand>; 2]>,
    lanes: usize,
    /// Each lane's place along the sheet, and its width there.
    labels: Vec<[f32; 2]>,
}

impl DrawList {
    /// A stream that leaves a field has `nozzles`.
    pub fn update(
        &mut self,
        rows: &[Row],
        impacts: &[Impact],
        (emitter, nozzles): (&EmitterSettings, Option<&[Option<Nozzle>]>),
        world: &CollisionWorld,
    ) {
        let lanes = nozzles.map_or(emitter.settings.strands, |_| self.lanes.max(1));
        let width = nozzles.map_or(emitter.span.length(), |_| f64::MAX);
        let is_too_old = self.steps_behind > MAX_BLENDED_STEPS;
        (self.steps_behind, self.is_blending) = (0, false);
        let lanes = rows.iter().map(|row| row.parcels.len()).fold(lanes, usize::max);
        if std::mem::replace(&mut self.lanes, lanes) != lanes {
            self.strands.clear();
        }
        while self.strands.last().is_some_and(|[_, now]| now.is_none()) {
            self.strands.pop();
        }
        let count = self.strands.len().max((rows.len() - 1) * lanes);
        self.strands.resize(count.next_multiple_of(lanes), [None; 2]);
        self.labels.resize(lanes, [0.0, 0.25]);
        for (lane, label) in self.labels.iter_mut().enumerate() {
            match nozzles.map(|nozzles| nozzles.get(lane).copied().flatten()) {
                Some(Some(nozzle)) => *label = [nozzle.across as f32, nozzle.width as f32],
                Some(None) => {}
                None => {
                    *label = [lane as f64 + 0.5 - lanes as f64 / 2.0, 1.0].map(|it| (it * width / lanes as f64) as f32)
                }
            }
        }
        let cell = nozzles.map(|_| self.labels.iter().map(|label| f64::from(label[1])).fold(0.0, f64::max));
        let parcel = |row: usize, lane: usize| rows.get(row)?.parcels.get(lane)?.as_ref();
        let context = RowContext::of(None, emitter, cell, world);
        let first = |lane: usize| {
            let (behind, ahead) = parcel(0, lane).zip(parcel(1, lane))?;
            is_followed(ahead, behind).then(|| CrossSection { is_loose: true, ..CrossSection::of(behind, context) })
        };
        let mut starts: Vec<Option<CrossSection>> = (0..lanes).map(first).collect();
        for (row, strands) in self.strands.chunks_mut(lanes).enumerate() {
            let context = RowContext::of(rows.get(row + 1), emitter, cell, world);
            for (lane, ([before, now], start)) in strands.iter_mut().zip(&mut starts).enumerate() {
                let (own, behind) = (parcel(row + 1, lane), start.take());
                let goes_on = own.zip(parcel(row + 2, lane)).is_some_and(|(own, ahead)| is_followed(ahead, own));
                *before = *now;
                *now = own.map(|own| Strand::of(own, behind, !goes_on && !own.has_ended, context));
                *start = now.filter(|_| goes_on).map(|now| now.ends[1]);
                self.is_blending = self.is_blending || before != now;
            }
        }
        self.splashes = splashes::after(std::mem::take(&mut self.splashes), impacts, width, is_too_old);
        self.is_blending |= self.splashes.iter().any(|splash| splash.before != splash.now);
        if is_too_old {
            self.cut();
        }
    }

    /// Where the water keeps its course, a strand stays in its place and the pattern runs through it. Where it does
    /// not, a strand travels with its parcel, so that a gulp falls and does not turn into the next one.
    pub fn draw(&self, visitor: &mut impl DrawVisitor) {
        let lanes = self.lanes.max(1);
        let kept =
            |[before, now]: &[Option<Strand>; 2]| matches!((before, now), (Some(old), Some(new)) if old.is_near(new));
        for (row, strands) in self.strands.chunks(lanes).enumerate() {
            for (lane, strand) in strands.iter().enumerate() {
                let ([across, spacing], age) = (self.labels[lane], (row as f64 * FIXED_DT) as f32);
                let mut add = |before: &Strand, now: &Strand, travels: bool| {
                    visitor.ribbon(Ribbon { before, now, across, spacing, age, travels });
                };
                if let ([Some(before), Some(now)], true) = (strand, kept(strand)) {
                    add(before, now, false);
                    continue;
                }
                let unsettled = |row: Option<usize>| self.strands.get(row? * lanes + lane).filter(|other| !kept(other));
                if let Some(now) = &strand[1] {
                    match unsettled(row.checked_sub(1)) {
                        Some([Some(behind), _]) => add(behind, now, true),
                        _ => add(&now.shrunk_to(0), now, false),
                    }
                }
                if let Some(before) = &strand[0]
                    && !matches!(unsettled(Some(row + 1)), Some([_, Some(_)]))
                {
                    add(before, &before.shrunk_to(1).faded(), false);
                }
            }
        }
        self.splashes.iter().for_each(|splash| visitor.splash(splash));
    }

    /// Forgets how it looked, so that the next frame is there at once.
    pub fn cut(&mut self) {
        self.strands.iter_mut().for_each(|[before, now]| *before = *now);
        self.splashes.iter_mut().for_each(|splash| splash.before = splash.now);
    }
}
