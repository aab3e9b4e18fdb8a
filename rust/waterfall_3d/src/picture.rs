//! What there is to draw. Each thing comes as it was a beat ago and as it is, for the shaders to blend.

use glam::{DVec3, Vec3, Vec4};

use crate::level::Level;
use crate::stream::{Impact, Parcel, Row};
use crate::{BEAT, Source, SourceId};

/// However far its neighbours are, a strand is drawn no wider than this to each side.
const WIDEST_HALF: f64 = 0.7;
/// A stream on the ground is drawn as wide as this times the root of its flow, as natural channels are.
const BED_WIDTH: f64 = 1.1;
/// Over this share of its reach, water that lands nowhere thins out to nothing.
const THINNING_SHARE: f64 = 0.25;
/// The splash of a narrower sheet is that much smaller, in metres.
const FULL_SPLASH_WIDTH: f64 = 0.7;
/// A slower impact makes no splash, in m/s.
const LEAST_SPLASH_SPEED: f64 = 0.9;
/// The share of the way to its new fullness that a splash goes in a beat, so that a fitful one does not flicker.
const SPLASH_EASING: f32 = 0.5;
/// In m²/s.
const FAINTEST_SPLASH: f32 = 0.02;
/// After a longer time with nothing drawn, the last picture has too little to do with the next.
const MOST_BLENDED_BEATS: u32 = 2;

/// A cross-section of a strand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint {
    pub position: Vec3,
    /// A strand reaches to the middle of its neighbours, and fades out toward there.
    pub half_width: f32,
    pub side: Vec3,
    /// The flow for each metre of width, in m²/s.
    pub fullness: f32,
    pub normal: Vec3,
    pub froth: f32,
    pub is_airborne: bool,
    /// Whether no strand goes on from it, so that it is drawn fraying out.
    pub is_loose: bool,
}

/// One lane, from one row to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Strand {
    pub ends: [Joint; 2],
    /// A point between them, and its share of the time from one to the other.
    pub knee: Vec4,
}

#[derive(Clone, Copy, Debug)]
pub struct Ribbon<'a> {
    pub before: &'a Strand,
    pub now: &'a Strand,
    /// How far it is from the middle of the source, in metres, and how far its neighbours are.
    pub across: f32,
    pub spacing: f32,
    /// Of its first end, in seconds.
    pub age: f32,
    /// Whether it was a beat younger a beat ago.
    pub travels: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Splash {
    /// The point and the fullness, a beat ago and now.
    pub before: Vec4,
    pub now: Vec4,
    pub normal: Vec3,
    pub velocity: Vec3,
    pub width: f32,
    /// It stays the same from beat to beat.
    pub seed: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct PoolQuad {
    /// In the order of a triangle strip: a point of the floor, and 1 if it is on a shore.
    pub corners: [Vec4; 4],
    /// A beat ago, and now.
    pub levels: [f32; 2],
    /// How far its holder carries it in a beat.
    pub drift: Vec3,
    /// Where the most water enters, and how much that stirs it.
    pub stir: Vec4,
}

pub trait Painter {
    /// What follows is this source's water.
    fn begin(&mut self, root: SourceId);
    fn ribbon(&mut self, ribbon: Ribbon);
    fn splash(&mut self, splash: &Splash);
    fn pool(&mut self, quad: &PoolQuad);
}

#[derive(Default)]
pub(crate) struct StreamPicture {
    splashes: Vec<Splash>,
    /// The beats since the stream first differed from it.
    pub beats_behind: u32,
    /// Whether it has to be made once more, with nothing to blend.
    pub is_blending: bool,
    /// For each row after the first, and each lane: a beat ago, and now.
    strands: Vec<[Option<Strand>; 2]>,
    lanes: usize,
    spacing: f32,
}

/// What the joints of one row are made from, other than their parcels.
#[derive(Clone, Copy)]
struct Setting<'a> {
    level: &'a Level,
    reach: f64,
    /// Strands that the ground has bunched together are drawn at least so wide to each side.
    least_half_width: f64,
}

impl<'a> Setting<'a> {
    fn of(row: Option<&Row>, source: &Source, level: &'a Level) -> Self {
        let parcels = || row.into_iter().flat_map(|row| row.parcels.iter().flatten());
        let mut least_half_width = 0.0;
        // A wall would not hide what is drawn beyond it.
        let is_open = parcels().all(|parcel| parcel.last_body.is_some() && !parcel.is_walled);
        if let Some(first) = parcels().next().filter(|_| is_open) {
            let offsets = parcels().map(|parcel| (parcel.position - first.position).dot(first.side));
            let (left, right) = offsets.fold((0.0, 0.0), |(left, right), at| (at.min(left), at.max(right)));
            let flow = parcels().map(|parcel| parcel.volume).sum::<f64>() / BEAT;
            least_half_width = BED_WIDTH * flow.sqrt() - (right - left);
        }
        Self { level, reach: source.pouring.reach, least_half_width }
    }
}

impl Joint {
    fn of(parcel: &Parcel, Setting { level, reach, least_half_width }: Setting) -> Self {
        let normal = parcel.contact.map_or_else(|| parcel.side.cross(parcel.velocity), |contact| contact.normal);
        let half_width = parcel.spread.max(least_half_width);
        let left = ((1.0 - parcel.distance / reach) / THINNING_SHARE).clamp(1e-3, 1.0);
        let fullness = parcel.volume / BEAT / half_width.max(1e-6);
        // Only a sheet that is very thin is drawn torn, so a full one has to fall off steeply.
        let fullness = fullness.min(0.01 * left * left / (1.0 - left));
        Self {
            position: (parcel.position + lead(parcel, parcel.position, level)).as_vec3(),
            half_width: half_width.min(WIDEST_HALF) as f32,
            side: parcel.side.as_vec3(),
            fullness: fullness as f32,
            normal: normal.try_normalize().unwrap_or_else(|| parcel.side.cross(DVec3::NEG_Y)).as_vec3(),
            froth: parcel.froth as f32,
            is_airborne: parcel.contact.is_none(),
            is_loose: false,
        }
    }
}

/// A picture is reached a beat after it is made. By then the body under a parcel has moved on by this much.
fn lead(parcel: &Parcel, point: DVec3, level: &Level) -> DVec3 {
    let floor = parcel.contact.and_then(|contact| level.bodies.get(contact.body));
    floor.map_or(DVec3::ZERO, |floor| floor.velocity_at(point) * BEAT)
}

/// Whether the parcel behind it has come the same way.
fn is_followed(parcel: &Parcel, behind: &Parcel) -> bool {
    !behind.has_ended
        && behind.position.distance_squared(parcel.from) < 0.03 + 0.8 * parcel.from.distance_squared(parcel.position)
}

impl Strand {
    /// `start` is the joint of the parcel behind it, unless that has gone another way.
    fn of(parcel: &Parcel, start: Option<Joint>, is_loose: bool, setting: Setting) -> Self {
        let end = Joint { is_loose, ..Joint::of(parcel, setting) };
        let start = start.unwrap_or(Joint { position: parcel.from.as_vec3(), is_loose: true, ..end });
        let knee = parcel.knee.map_or_else(
            || start.position.midpoint(end.position).extend(0.5),
            |(knee, share)| (knee + lead(parcel, knee, setting.level)).as_vec3().extend(share as f32),
        );
        Self { ends: [start, end], knee }
    }

    fn shrunk_to(&self, end: usize) -> Self {
        Self { ends: [self.ends[end]; 2], knee: self.ends[end].position.extend(0.5) }
    }

    fn faded(mut self) -> Self {
        self.ends.iter_mut().for_each(|end| end.fullness = 0.0);
        self
    }

    fn is_near(&self, other: &Self) -> bool {
        let [start, end] = self.ends.each_ref().map(|end| end.position);
        let shift = start.distance_squared(other.ends[0].position).max(end.distance_squared(other.ends[1].position));
        shift < 0.005 + 0.1 * start.distance_squared(end)
    }
}

impl StreamPicture {
    pub fn update(&mut self, rows: &[Row], impacts: &[Impact], source: &Source, level: &Level) {
        let (lanes, width) = (source.pouring.strands, source.span.length());
        let is_too_old = self.beats_behind > MOST_BLENDED_BEATS;
        (self.beats_behind, self.is_blending) = (0, false);
        let lanes = rows.iter().map(|row| row.parcels.len()).fold(lanes, usize::max);
        if std::mem::replace(&mut self.lanes, lanes) != lanes {
            self.strands.clear();
        }
        while self.strands.last().is_some_and(|[_, now]| now.is_none()) {
            self.strands.pop();
        }
        let count = self.strands.len().max((rows.len() - 1) * lanes);
        self.strands.resize(count.next_multiple_of(lanes), [None; 2]);
        self.spacing = (width / lanes as f64) as f32;
        let parcel = |row: usize, lane: usize| rows.get(row)?.parcels.get(lane)?.as_ref();
        let setting = Setting::of(None, source, level);
        let first = |lane: usize| {
            let (behind, ahead) = parcel(0, lane).zip(parcel(1, lane))?;
            is_followed(ahead, behind).then(|| Joint { is_loose: true, ..Joint::of(behind, setting) })
        };
        let mut starts: Vec<Option<Joint>> = (0..lanes).map(first).collect();
        for (row, strands) in self.strands.chunks_mut(lanes).enumerate() {
            let setting = Setting::of(rows.get(row + 1), source, level);
            for (lane, ([before, now], start)) in strands.iter_mut().zip(&mut starts).enumerate() {
                let (own, behind) = (parcel(row + 1, lane), start.take());
                let goes_on = own.zip(parcel(row + 2, lane)).is_some_and(|(own, ahead)| is_followed(ahead, own));
                *before = *now;
                *now = own.map(|own| Strand::of(own, behind, !goes_on && !own.has_ended, setting));
                *start = now.filter(|_| goes_on).map(|now| now.ends[1]);
                self.is_blending = self.is_blending || before != now;
            }
        }
        self.update_splashes(
            impacts,
            (width / FULL_SPLASH_WIDTH).min(1.0),
            if is_too_old { 1.0 } else { SPLASH_EASING },
        );
        if is_too_old {
            self.cut();
        }
    }

    /// Where the water keeps its course, a strand stays in its place and the pattern runs through it. Where it does
    /// not, a strand travels with its parcel, so that a gulp falls and does not turn into the next one.
    pub fn paint(&self, painter: &mut impl Painter) {
        let (lanes, spacing) = (self.lanes.max(1), self.spacing);
        let kept =
            |[before, now]: &[Option<Strand>; 2]| matches!((before, now), (Some(old), Some(new)) if old.is_near(new));
        for (row, strands) in self.strands.chunks(lanes).enumerate() {
            for (lane, strand) in strands.iter().enumerate() {
                let (across, age) = ((lane as f32 + 0.5 - lanes as f32 / 2.0) * spacing, (row as f64 * BEAT) as f32);
                let mut add = |before: &Strand, now: &Strand, travels: bool| {
                    painter.ribbon(Ribbon { before, now, across, spacing, age, travels });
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
        self.splashes.iter().for_each(|splash| painter.splash(splash));
    }

    /// Forgets how it looked, so that the next picture is there at once.
    pub fn cut(&mut self) {
        self.strands.iter_mut().for_each(|[before, now]| *before = *now);
        self.splashes.iter_mut().for_each(|splash| splash.before = splash.now);
    }

    fn update_splashes(&mut self, impacts: &[Impact], scale: f64, share: f32) {
        let mut old = std::mem::take(&mut self.splashes);
        let eased = |from: Vec4, to: Vec4| {
            let is_there = (to.w - from.w).abs() < FAINTEST_SPLASH + 0.05 * to.w;
            if is_there { to } else { to.with_w(from.w + (to.w - from.w) * share) }
        };
        old.retain(|splash| splash.now.w > 0.0);
        for impact in impacts.iter().filter(|impact| -impact.velocity.dot(impact.normal) > LEAST_SPLASH_SPEED) {
            let fullness = scale * impact.volume / BEAT / impact.spread.max(1e-6);
            let now = impact.point.as_vec3().extend(fullness as f32);
            let seed = impact.lane as u32 + 64 * impact.spout.map_or(15, |spout| spout.order % 15);
            let distance = |index: &usize| old[*index].now.truncate().distance_squared(now.truncate());
            let same = (0..old.len()).filter(|index| old[*index].seed == seed && distance(index) < 0.36);
            let nearest = same.min_by(|one, other| distance(one).total_cmp(&distance(other)));
            let before = nearest.map_or(now.with_w(0.0), |index| old.remove(index).now);
            let (normal, velocity) = (impact.normal.as_vec3(), impact.velocity.as_vec3());
            self.splashes.push(Splash {
                before,
                now: eased(before, now),
                normal,
                velocity,
                width: impact.spread.min(WIDEST_HALF) as f32,
                seed,
            });
        }
        self.splashes.extend(old.iter().map(|splash| Splash {
            before: splash.now,
            now: eased(splash.now, splash.now.with_w(0.0)),
            ..*splash
        }));
        self.is_blending |= self.splashes.iter().any(|splash| splash.before != splash.now);
    }
}
