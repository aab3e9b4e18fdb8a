//! Water that stands in a hollow, with a level surface.

mod basin;
mod outlet;
mod pools;
mod slices;
mod survey;

use glam::{Affine2, FloatExt, Vec2};
use smallvec::SmallVec;

pub(crate) use basin::Compartment;
use basin::{Basin, HEADROOM};
use outlet::Outlet;
pub(crate) use pools::Pools;

use crate::course::{Course, Giver, History, Intake, PoolId, Transfer, Way, easing, thickness};
use crate::index::Nearby;
use crate::level::{Ground, Surroundings};
use crate::{BodyId, Bounds, Level, Source};

/// Lips this close in height share the overflow, so that it moves smoothly from one to the other.
const SHARED_LIPS: f32 = 1.5;
/// How far the surface must sink below a saddle before the pool is two.
const PARTING_DEPTH: f32 = 0.3;

pub(crate) struct Pool {
    /// The body under its lowest point. The pool moves with it, and counts as stored on it.
    pub anchor: BodyId,
    anchored_at: Affine2,
    is_on_one_way: bool,
    /// A point just above each of its floors.
    markers: Vec<Vec2>,
    /// How far it reaches to the left and to the right.
    span: [f32; 2],
    pub history: History,
    pub volume: f64,
    /// What has arrived in this tick. It joins the volume in the next.
    pub intake: Intake,
    given: f32,
    basin: Basin,
    region: Bounds,
    /// Whether the basin has to be found again though the ground is the same.
    is_stale: bool,
    pub level: f32,
    pub bounds: Bounds,
    pub center: Vec2,
    /// How far above its lowest lip it is drawn, to meet the stream that leaves.
    swell: f32,
    /// The px²/s that come in, smoothed, which ruffle it.
    pub stir: f32,
    pub outlets: Vec<Outlet>,
    pub surroundings: Surroundings,
    indexed: Option<Bounds>,
    neighbours: Nearby<PoolId>,
}

impl Pool {
    /// An empty pool that has yet to find its basin.
    fn new(anchor: BodyId, anchored_at: Affine2, markers: Vec<Vec2>, bounds: Bounds, history: History) -> Self {
        Self {
            anchor,
            anchored_at,
            is_on_one_way: false,
            markers,
            span: [bounds.min.x, bounds.max.x],
            history,
            volume: 0.0,
            intake: Intake::default(),
            given: 0.0,
            basin: Basin::default(),
            region: bounds,
            is_stale: true,
            level: bounds.min.y,
            bounds,
            center: bounds.center(),
            swell: 0.0,
            stir: 0.0,
            outlets: Vec::new(),
            surroundings: Surroundings::default(),
            indexed: None,
            neighbours: Nearby::default(),
        }
    }

    /// An empty pool at `point`, just above `spot`'s edge of `body`, if that is in a hollow.
    pub fn gather(point: Vec2, body: BodyId, history: History, source: &Source, ground: &mut Ground) -> Option<Self> {
        let bounds = Bounds::at(point).grown(4.0);
        let mut pool = Self::new(body, ground.level.transform(body), vec![point], bounds, history);
        ground.look(&mut pool.surroundings, bounds, source.resting_on(body));
        let floor = pool.surroundings.view(ground.level, source.resting_on(body)).probe(point, point + Vec2::Y * 4.0);
        pool.is_on_one_way = floor.is_some_and(|hit| ground.level.parts[hit.edge.part].is_one_way);
        pool.is_stale = false;
        pool.survey(ground, source, 0.0).then_some(pool)
    }

    pub fn inlet(&self, id: PoolId) -> Course {
        Course { body: self.anchor, way: Way::Join(id) }
    }

    pub fn receive(&mut self, transfer: &Transfer, level: &Level, seconds: f32) {
        if self.intake.add(transfer, self.history.source) {
            // It changes its look only when it has little water of its own.
            let is_small = self.volume < f64::from(transfer.volume / seconds);
            let source = if is_small { transfer.history.source } else { self.history.source };
            self.history = History { source, ..transfer.history }.after_turn(Vec2::Y * self.level, level, self.anchor);
        }
    }

    pub fn depth(&self) -> f32 {
        self.basin.bottom() - self.level
    }

    /// Falls and films pass through water up to this deep, and go on over its floor. Over a hole that is
    /// more, so that a pool which has nearly drained does not live on as a smear around the hole.
    pub fn shallows(&self) -> f32 {
        let has_hole = self
            .outlets
            .first()
            .is_some_and(|outlet| outlet.lip.side == 0.0 && outlet.head(self.basin.bottom()) > -1.0);
        if has_hole { 12.0 } else { 2.5 }
    }

    pub fn is_empty(&self) -> bool {
        self.volume < 1e-3 && self.intake.volume == 0.0
    }

    /// Whether `point` is in the water, or at most `slack` outside.
    pub fn holds(&self, point: Vec2, slack: f32) -> bool {
        self.bounds.grown(slack).holds(Bounds::at(point)) && self.basin.holds(point, slack)
    }

    pub fn under(&self, level: f32) -> &[Compartment] {
        self.basin.under(level)
    }

    pub fn drawn_level(&self) -> f32 {
        let lowest_lip = self.outlets.first().map_or(self.level, |outlet| outlet.point().y);
        (lowest_lip.max(self.level) - self.swell).min(self.level).max(self.basin.top())
    }

    /// The velocity at `point`, if that is in the pool as it is drawn. It drifts toward its strongest outlet.
    pub fn velocity_at(&self, point: Vec2) -> Option<Vec2> {
        let depth = (self.basin.bottom() - self.drawn_level()).max(1.0);
        let outlet = self.outlets.iter().max_by(|a, b| a.flow.total_cmp(&b.flow));
        (point.y >= self.drawn_level() && self.basin.holds(point, 1.0)).then(|| {
            outlet.map_or(Vec2::ZERO, |outlet| (outlet.point() - point).normalize_or_zero() * outlet.flow / depth)
        })
    }

    /// Whether the stream that leaves at its left (0) or right (1) end is as high as `surface`.
    pub fn meets_its_stream(&self, end: usize, surface: f32) -> bool {
        let side = if end == 0 { -1.0 } else { 1.0 };
        self.outlets.iter().any(|outlet| outlet.lip.side == side && outlet.width + 3.0 > outlet.head(surface).max(3.5))
    }

    fn find_level(&mut self) {
        self.level = self.basin.level(self.volume);
        self.bounds = self.basin.bounds_under(self.level);
        let parts = self.basin.under(self.level).iter().map(|wet| wet.shape.below(self.level));
        let origin = self.bounds.center();
        let (area, moment) =
            parts.fold((0.0, Vec2::ZERO), |sum, (area, at)| (sum.0 + area, sum.1 + area * (at - origin)));
        self.center = origin + moment / area.max(1e-6);
        let least = Bounds::at(self.markers[0]).grown(2.0).union(self.bounds);
        self.span = [least.min.x, least.max.x];
    }

    /// Takes in what arrived and follows the ground. Returns whether that changed, or `None` if the pool has
    /// lost its hollow.
    fn refresh(&mut self, ground: &mut Ground, source: &Source, seconds: f32) -> Option<bool> {
        self.volume += f64::from(self.intake.volume);
        let level = self.basin.level(self.volume);
        let is_spreading = self.basin.flat_ahead.is_some_and(|flat| level < flat);
        let has_outgrown = !self.basin.is_sealed && level - self.basin.top() < HEADROOM / 2.0;
        let anchor = ground.level.bodies.get(self.anchor).filter(|body| body.is_usable());
        let has_moved = anchor.is_some_and(|body| body.transform != self.anchored_at);
        let changed = ground.look(&mut self.surroundings, self.region, source.resting_on(self.anchor))
            | std::mem::take(&mut self.is_stale)
            | (is_spreading || has_outgrown || has_moved);
        if changed {
            // A wave's speed in water of this depth, and a running stream's at least.
            let speed = (source.gravity * self.depth().max(0.0)).sqrt() + 2.0 * source.run_speed;
            return self.survey(ground, source, speed * seconds).then_some(true);
        }
        self.level = level;
        Some(false)
    }

    /// Lets out what stands above its lips. Returns the volume that has no room and no way out.
    fn drain(&mut self, id: PoolId, source: &Source, seconds: f32, out: &mut Vec<Transfer>) -> f64 {
        let arrived = std::mem::take(&mut self.intake).volume;
        if arrived == 0.0 {
            self.history = History::new(self.history.source);
        }
        let (level, squeezed) = (self.level, (self.volume - self.basin.capacity()).max(0.0));
        let lowest = self.outlets.iter().find(|outlet| !outlet.is_drowned).map(|outlet| outlet.point().y);
        let excess = lowest.map_or(0.0, |lip| (self.volume - self.basin.volume_to(lip)).max(0.0) as f32);
        self.measure_apertures();
        let shares = self.overflow_shares();
        let brim =
            self.outlets.iter().zip(&shares).find(|(_, share)| **share > 0.0).map(|(outlet, _)| outlet.point().y);
        let above_brim = brim.map_or(0.0, |lip| (self.volume - self.basin.volume_to(lip)) as f32);
        // Through however wide a hole, the water needs time to fall.
        let leak = |outlet: &Outlet| outlet.discharge(level, source).min(self.volume as f32 / 0.3 + 600.0);
        let leaks = self.outlets.iter().filter(|outlet| !outlet.is_weir());
        let leaked = leaks.map(|outlet| leak(outlet) * seconds).sum::<f32>();
        // A weir passes all that comes, so that the pool holds no more than its hollow does.
        let passing = (arrived.min(above_brim) - leaked).max(0.0);
        let wishes = self.outlets.iter().zip(shares).map(|(outlet, share)| {
            let pressed = if outlet.is_drowned { 0.0 } else { squeezed as f32 / 0.15 };
            if !outlet.is_weir() {
                return (leak(outlet) + pressed) * seconds;
            }
            let left = self.volume - f64::from(passing + leaked);
            let above_lip = (left - self.basin.volume_to(outlet.point().y)).max(0.0) as f32;
            passing * share + ((outlet.discharge(self.basin.level(left), source) + pressed) * seconds).min(above_lip)
        });
        let wishes: SmallVec<[f32; 4]> = wishes.collect();
        let wished: f32 = wishes.iter().sum();
        self.given = wished.min(excess);
        let mut volume_given = 0.0;
        for (index, wish) in wishes.into_iter().enumerate() {
            let volume = if wish > 0.0 { self.given * wish / wished } else { 0.0 };
            self.outlets[index].flow = volume / seconds;
            out.extend(self.outflow(id, index, volume, seconds, source));
            volume_given += f64::from(volume);
        }
        let lost = if self.outlets.is_empty() { squeezed } else { 0.0 };
        self.given += lost as f32;
        self.volume = (self.volume - volume_given - lost).max(0.0);
        self.find_level();
        lost
    }

    fn measure_apertures(&mut self) {
        let wet = self.basin.under(self.level);
        self.outlets.iter_mut().for_each(|outlet| outlet.measure(wet, self.level));
    }

    /// How the water that passes through is shared among the outlets.
    fn overflow_shares(&self) -> SmallVec<[f32; 4]> {
        let lowest = self.outlets.iter().find(|outlet| outlet.is_weir());
        let lowest = lowest.map(|outlet| outlet.point().y).filter(|lip| self.level <= lip + 1e-3);
        let weight = |outlet: &Outlet| match lowest {
            Some(lip) if outlet.is_weir() => (1.0 - (lip - outlet.point().y) / SHARED_LIPS).max(0.0),
            _ => 0.0,
        };
        let total: f32 = self.outlets.iter().map(weight).sum();
        self.outlets.iter().map(|outlet| weight(outlet) / total.max(1.0)).collect()
    }

    fn outflow(&mut self, id: PoolId, index: usize, volume: f32, seconds: f32, source: &Source) -> Option<Transfer> {
        // A small pool that is tipped out all at once makes a gush, but none wider than itself.
        let widest = thickness(self.stir / source.run_speed).max(0.4 * (self.volume as f32).sqrt()).max(4.0);
        let outlet = &mut self.outlets[index];
        outlet.link.take_if(|_| volume <= 0.0);
        let (course, width) = outlet.stream(outlet.flow, self.level, source);
        let width = width.min(widest);
        outlet.width = width;
        let reach = self.bounds.max.x - self.bounds.min.x;
        let (giver, history) =
            (Giver::Pool { id, outlet: index, reach }, History { age: 0.0, run: 0.0, ..self.history });
        (volume > 0.0).then_some(Transfer {
            giver,
            from: Some(self.anchor),
            course,
            link: outlet.link,
            volume,
            seconds,
            width,
            history,
        })
    }

    /// Fills it to its lowest lip at once. Returns false if it has lost its hollow.
    fn brim(&mut self, ground: &mut Ground, source: &Source) -> bool {
        while self.survey(ground, source, 1e6) {
            if let Some(lip) =
                self.basin.lips.first().map(|lip| lip.point.y).or(self.basin.is_sealed.then(|| self.basin.top()))
            {
                self.volume = self.basin.volume_to(lip);
                self.find_level();
                return true;
            }
            self.volume = self.basin.capacity();
        }
        false
    }

    /// Passes `flow` through a full pool.
    pub fn pass(&mut self, id: PoolId, flow: f32, source: &Source, seconds: f32, out: &mut Vec<Transfer>) {
        self.measure_apertures();
        self.stir = self.stir.max(flow);
        let mut shares = self.overflow_shares();
        if let Some(first) = shares.iter().all(|share| *share == 0.0).then(|| shares.first_mut()).flatten() {
            *first = 1.0;
        }
        for (index, share) in shares.into_iter().enumerate() {
            self.outlets[index].flow += share * flow;
            out.extend(self.outflow(id, index, share * flow * seconds, seconds, source));
        }
        self.swell = self.full_swell(source);
    }

    fn full_swell(&self, source: &Source) -> f32 {
        let weirs = self.outlets.iter().filter(|outlet| outlet.is_weir());
        let swell = weirs.map(|outlet| thickness(outlet.flow / source.run_speed)).fold(0.0, f32::max);
        // It must not seem to stand above a rim that stays dry.
        let dry = self.outlets.iter().find(|outlet| outlet.flow == 0.0);
        dry.map_or(swell, |dry| swell.min(self.outlets[0].head(dry.point().y) + 3.0))
    }

    /// Ends the tick. Returns whether it stayed as it was.
    pub fn settle(&mut self, source: &Source, seconds: f32) -> bool {
        let target = self.full_swell(source);
        self.swell = self.swell.lerp(target, easing(seconds, 0.12));
        self.stir = self.stir.lerp(self.intake.volume / seconds, easing(seconds, 0.2));
        self.intake.balances(self.given) && (self.swell - target).abs() < 0.2 && !self.is_stale
    }

    /// Makes pools of their own of the parts that the sinking surface has cut off.
    fn split(&mut self) -> Vec<Self> {
        if self.markers.len() < 2 || self.is_stale {
            return Vec::new();
        }
        let groups = self.basin.groups(self.level - PARTING_DEPTH);
        let mut parts = Vec::new();
        for group in (1..groups.len()).filter(|floor| groups[*floor] == *floor) {
            let shapes = self.under(self.level).iter().filter(|wet| groups[wet.floor] == group).map(|wet| wet.shape);
            let corners = shapes.clone().flat_map(|shape| shape.floor().into_iter().chain(shape.span_at(self.level)));
            let markers: Vec<_> =
                (self.markers.iter().zip(&groups)).filter(|pair| *pair.1 == group).map(|pair| *pair.0).collect();
            let bounds = Bounds::around(corners.map(|x| Vec2::new(x, self.level)).chain([markers[0]]));
            let volume = shapes.map(|shape| f64::from(shape.below(self.level).0)).sum::<f64>().min(self.volume);
            self.volume -= volume;
            let part = Self::new(self.anchor, self.anchored_at, markers, bounds, self.history);
            parts.push(Self { volume, is_on_one_way: self.is_on_one_way, ..part });
        }
        if !parts.is_empty() {
            let mut groups = groups.iter();
            self.markers.retain(|_| groups.next() == Some(&0));
            (self.basin, self.is_stale) = (Basin::default(), true);
        }
        parts
    }

    fn absorb(&mut self, other: Self) {
        if other.volume > self.volume {
            self.history = other.history;
        }
        self.markers.extend(other.markers);
        self.span = [self.span[0].min(other.span[0]), self.span[1].max(other.span[1])];
        self.volume += other.volume;
        self.intake.volume += other.intake.volume;
        self.swell = self.swell.max(other.swell);
        // The old basin, at the new volume, would seem to have covered floors that are dry.
        (self.basin, self.is_stale) = (Basin::default(), true);
    }
}
