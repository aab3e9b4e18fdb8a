//! The piece of a sheet that one parcel stands for.

use glam::{DVec3, Vec3, Vec4};

use crate::collision::CollisionWorld;
use crate::stream::{Parcel, Row};
use crate::{EmitterSettings, FIXED_DT};

/// However far its neighbours are, a strand is drawn no wider than this to each side.
pub(super) const MAX_HALF_WIDTH: f64 = 0.7;
/// A stream on the ground is drawn as wide as this times the root of its flow, as natural channels are.
const BED_WIDTH: f64 = 1.1;
/// Over this share of its reach, water that lands nowhere thins out to nothing.
const THINNING_FRACTION: f64 = 0.25;

/// A cross-section of a strand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CrossSection {
    /// Its middle.
    pub position: Vec3,
    /// How far it reaches to each side: to the middle of its neighbours, toward which it fades out.
    pub half_width: f32,
    /// The direction across it, of unit length.
    pub side: Vec3,
    /// The flow for each metre of width, in m²/s.
    pub fullness: f32,
    /// The normal of the sheet.
    pub normal: Vec3,
    /// How white it is, from 0 to 1.
    pub froth: f32,
    /// Whether it is in free fall.
    pub is_airborne: bool,
    /// Whether no strand goes on from it, so that it is drawn fraying out.
    pub is_loose: bool,
}

/// One lane, from one row to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Strand {
    /// Its upstream and its downstream end.
    pub ends: [CrossSection; 2],
    /// A point between them, and its share of the time from one to the other.
    pub knee: Vec4,
}

/// What the joints of one row are made from, other than their parcels.
#[derive(Clone, Copy)]
pub(super) struct RowContext<'a> {
    world: &'a CollisionWorld,
    reach: f64,
    /// Strands that the ground has bunched together are drawn at least so wide to each side.
    min_half_width: f64,
    max_half_width: f64,
}

impl<'a> RowContext<'a> {
    /// `cell` is the width of the strands of a stream that leaves a field.
    pub(super) fn of(
        row: Option<&Row>,
        emitter: &EmitterSettings,
        cell: Option<f64>,
        world: &'a CollisionWorld,
    ) -> Self {
        let parcels = || row.into_iter().flat_map(|row| row.parcels.iter().flatten());
        let mut min_half_width = 0.0;
        // A wall would not hide what is drawn beyond it.
        let is_open = cell.is_none() && parcels().all(|parcel| parcel.last_body.is_some() && !parcel.is_walled);
        if let Some(first) = parcels().next().filter(|_| is_open) {
            let offsets = parcels().map(|parcel| (parcel.position - first.position).dot(first.side));
            let (left, right) = offsets.fold((0.0, 0.0), |(left, right), at| (at.min(left), at.max(right)));
            let flow = parcels().map(|parcel| parcel.volume).sum::<f64>() / FIXED_DT;
            min_half_width = BED_WIDTH * flow.sqrt() - (right - left);
        }
        Self {
            world,
            reach: emitter.settings.reach,
            min_half_width,
            max_half_width: cell.unwrap_or(0.0).max(MAX_HALF_WIDTH),
        }
    }
}

impl CrossSection {
    pub(super) fn of(parcel: &Parcel, RowContext { world, reach, min_half_width, max_half_width }: RowContext) -> Self {
        let normal = parcel.contact.map_or_else(|| parcel.side.cross(parcel.velocity), |contact| contact.normal);
        let half_width = parcel.spread.max(min_half_width);
        let left = ((1.0 - parcel.distance / reach) / THINNING_FRACTION).clamp(1e-3, 1.0);
        let fullness = parcel.volume / FIXED_DT / half_width.max(1e-6);
        // Only a sheet that is very thin is drawn torn, so a full one has to fall off steeply.
        let fullness = fullness.min(0.01 * left * left / (1.0 - left));
        Self {
            position: (parcel.position + lead(parcel, parcel.position, world)).as_vec3(),
            half_width: half_width.min(max_half_width) as f32,
            side: parcel.side.as_vec3(),
            fullness: fullness as f32,
            normal: normal.try_normalize().unwrap_or_else(|| parcel.side.cross(DVec3::NEG_Y)).as_vec3(),
            froth: parcel.froth as f32,
            is_airborne: parcel.contact.is_none(),
            is_loose: false,
        }
    }
}

/// A frame is reached a step after it is made. By then the body under a parcel has moved on by this much.
fn lead(parcel: &Parcel, point: DVec3, world: &CollisionWorld) -> DVec3 {
    let floor = parcel.contact.and_then(|contact| world.bodies.get(contact.body));
    floor.map_or(DVec3::ZERO, |floor| floor.velocity_at(point) * FIXED_DT)
}

/// Whether the parcel behind it has come the same way.
pub(super) fn is_followed(parcel: &Parcel, behind: &Parcel) -> bool {
    !behind.has_ended
        && behind.position.distance_squared(parcel.from) < 0.03 + 0.8 * parcel.from.distance_squared(parcel.position)
}

impl Strand {
    /// `start` is the joint of the parcel behind it, unless that has gone another way.
    pub(super) fn of(parcel: &Parcel, start: Option<CrossSection>, is_loose: bool, context: RowContext) -> Self {
        let end = CrossSection { is_loose, ..CrossSection::of(parcel, context) };
        let start = start.unwrap_or(CrossSection { position: parcel.from.as_vec3(), is_loose: true, ..end });
        let knee = parcel.knee.map_or_else(
            || start.position.midpoint(end.position).extend(0.5),
            |(knee, fraction)| (knee + lead(parcel, knee, context.world)).as_vec3().extend(fraction as f32),
        );
        Self { ends: [start, end], knee }
    }

    pub(super) fn shrunk_to(&self, end: usize) -> Self {
        Self { ends: [self.ends[end]; 2], knee: self.ends[end].position.extend(0.5) }
    }

    pub(super) fn faded(mut self) -> Self {
        self.ends.iter_mut().for_each(|end| end.fullness = 0.0);
        self
    }

    pub(super) fn is_near(&self, other: &Self) -> bool {
        let [start, end] = self.ends.each_ref().map(|end| end.position);
        let shift = start.distance_squared(other.ends[0].position).max(end.distance_squared(other.ends[1].position));
        shift < 0.005 + 0.1 * start.distance_squared(end)
    }
}
