//! What a script may ask of a stream.

use glam::DVec3;

use super::Stream;
use super::parcel::{Sink, Spout};
use crate::{BodyId, BoundingVolume, FIXED_DT, SKIN};

/// A shorter drop is a hop, and no fall.
const MIN_DROP: f64 = 0.05;
/// Strands that start and land within this distance of each other, beyond their width, are one fall.
const SAME_FALL: f64 = 0.35;
/// Water counts as being this far above and below its path.
const HALF_DEPTH: f64 = 0.08;

/// A stretch of free fall.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FallReport {
    /// The middle of where it starts.
    pub from: DVec3,
    /// The middle of where it ends, or has got to.
    pub to: DVec3,
    /// Its flow, in m³/s.
    pub flow: f64,
    /// The body that it leaves.
    pub source: Option<BodyId>,
    /// The body that it lands on, or that holds the pool that it lands in.
    pub target: Option<BodyId>,
    /// The key of the lake that it leaves.
    pub source_lake: Option<u64>,
    /// The key of the lake that it enters.
    pub target_lake: Option<u64>,
}

/// Where one lane's fall ends, or has got to.
pub struct Landing {
    spout: Spout,
    point: DVec3,
    spread: f64,
    flow: f64,
    target: Option<BodyId>,
    lake: Option<u64>,
    /// The body and the lake that it leaves.
    source: (Option<BodyId>, Option<u64>),
}

impl Stream {
    /// Where its lanes' falls end. `holder` gives the body under some standing water.
    pub fn landings(&self, holder: impl Fn(Sink) -> Option<BodyId>) -> Vec<Landing> {
        let source = |spout: Spout| {
            let body = spout.body.or_else(|| holder(self.leaves?));
            (body, lake(self.leaves).filter(|_| body.is_none()))
        };
        let landed = self.events.impacts.iter().filter_map(|impact| {
            let (target, flow) = (impact.target.or_else(|| holder(impact.sink?)), impact.volume / FIXED_DT);
            Some(Landing {
                spout: impact.spout?,
                point: impact.point,
                spread: impact.spread,
                flow,
                target,
                lake: lake(impact.sink),
                source: source(impact.spout?),
            })
        });
        let fronts = self.rows.iter().enumerate().flat_map(|(index, row)| {
            row.parcels.iter().enumerate().filter_map(move |(lane, parcel)| {
                let parcel = parcel.as_ref().filter(|parcel| parcel.contact.is_none())?;
                let is_first =
                    self.rows.get(index + 1).is_none_or(|next| next.parcels.get(lane).is_none_or(Option::is_none));
                let has_landed = row.events.impacts.iter().any(|impact| impact.lane == lane);
                let (spout, point, spread, flow) =
                    (parcel.spout, parcel.position, parcel.spread, parcel.volume / FIXED_DT);
                (is_first && !has_landed).then_some(Landing {
                    spout,
                    point,
                    spread,
                    flow,
                    target: None,
                    lake: None,
                    source: source(spout),
                })
            })
        });
        let is_own = |landing: &Landing| landing.spout.order == 0 && self.leaves.is_none();
        let is_fall = |landing: &Landing| is_own(landing) || landing.spout.point.y - landing.point.y > MIN_DROP;
        let mut landings: Vec<Landing> = landed.chain(fronts).filter(is_fall).collect();
        landings.sort_by_key(|landing| landing.spout.order.min(1));
        landings
    }

    /// The velocity of its water at a point, relative to what that runs on.
    pub fn velocity_at(&self, point: DVec3) -> Option<DVec3> {
        let rows = self.rows.iter().skip(1).filter(|row| row.bounds.loosened(1.0).contains_local_point(point));
        let near = rows.flat_map(|row| row.parcels.iter().flatten()).filter_map(|parcel| {
            let knee = parcel.knee.map_or(parcel.from, |knee| knee.0);
            let offset = [(parcel.from, knee), (knee, parcel.position)]
                .map(|(from, to)| {
                    let fraction = (point - from).dot(to - from) / (to - from).length_squared().max(1e-12);
                    point - from.lerp(to, fraction.clamp(0.0, 1.0))
                })
                .into_iter()
                .min_by(|one, other| one.length_squared().total_cmp(&other.length_squared()))?;
            let is_in = offset.dot(parcel.side).abs() <= 0.6 * parcel.spread.min(1.0) + SKIN
                && offset.reject_from_normalized(parcel.side).length() <= HALF_DEPTH;
            is_in.then_some((offset.length_squared(), parcel.velocity))
        });
        near.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, velocity)| velocity)
    }
}

/// Joins the landings that lie side by side into falls, in their order.
pub fn group_landings(mut landings: Vec<Landing>) -> Vec<FallReport> {
    let mut falls = Vec::new();
    while !landings.is_empty() {
        let (mut group, mut next) = (vec![landings.remove(0)], 0);
        while next < group.len() {
            let beside: Vec<Landing> = landings.extract_if(.., |other| group[next].adjoins(other)).collect();
            group.extend(beside);
            next += 1;
        }
        let flow: f64 = group.iter().map(|landing| landing.flow).sum();
        let mean = |point: fn(&Landing) -> DVec3| group.iter().map(|one| point(one) * one.flow / flow).sum();
        let (from, to) = (mean(|landing| landing.spout.point), mean(|landing| landing.point));
        let Landing { source: (source, source_lake), target, lake: target_lake, .. } = group[0];
        falls.push(FallReport { from, to, flow, source, target, source_lake, target_lake });
    }
    falls
}

fn lake(sink: Option<Sink>) -> Option<u64> {
    if let Some(Sink::Lake(key)) = sink { Some(key) } else { None }
}

impl Landing {
    fn adjoins(&self, other: &Self) -> bool {
        let reach = SAME_FALL + self.spread + other.spread;
        (self.source, self.target, self.lake) == (other.source, other.target, other.lake)
            && self.spout.point.distance(other.spout.point) < reach
            && self.point.distance(other.point) < 2.0 * reach
    }
}
