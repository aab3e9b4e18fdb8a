//! Water in free fall.

mod arrival;
mod contact;
mod ribbon;

use glam::Vec2;

use contact::Contact;
pub(crate) use contact::Target;
pub(crate) use ribbon::{Knot, Ribbon};

use crate::course::{FallId, History, Intake, Node, PoolId, Spout, Transfer, easing};
use crate::index::Nearby;
use crate::level::{Ground, Surroundings};
use crate::pool::Pools;
use crate::water::Beyond;
use crate::{BodyId, Bounds, Level, Source};

/// A spout or a landing that pauses for less than this has not stopped.
const GRACE_SECONDS: f32 = 0.07;
/// A spout that jumps further than this starts a new fall.
const SAME_SPOUT: f32 = 14.0;
/// So does one whose body carries it further than this in a tick.
const MOST_STRIDE: f32 = 60.0;

#[derive(Clone, Copy)]
pub(crate) struct Landing {
    pub body: BodyId,
    pub target: Target,
    pub point: Vec2,
    pub normal: Vec2,
    /// The water that lands.
    pub drop: Knot,
    /// Both smoothed.
    pub flow: f32,
    right_share: f32,
    /// Seconds since water last landed.
    pub missed: f32,
}

pub(crate) struct Fall {
    /// What it leaves.
    pub body: BodyId,
    pub spout: Spout,
    /// The spout in the body's space, while water still comes from it.
    pub anchor: Option<Vec2>,
    /// Seconds since water last came.
    pub unfed: f32,
    pub ribbon: Ribbon,
    pub history: History,
    pub flow: f32,
    pub landing: Option<Landing>,
    /// Whether its old end has dropped out of the source's reach.
    pub fades: bool,
    pub beyond: Option<Beyond>,
    pub links: [Option<Node>; 2],
    pub intake: Intake,
    intake_width_squared: f32,
    given: f32,
    pub surroundings: Surroundings,
    pools: Nearby<PoolId>,
}

/// What a fall needs to know of the world in a tick.
pub(crate) struct Sky<'a, 'b> {
    pub ground: &'a mut Ground<'b>,
    pub pools: &'a Pools,
    pub source: &'a Source,
    pub seconds: f32,
}

impl Fall {
    pub fn new(body: BodyId, spout: Spout, history: History) -> Self {
        Self {
            body,
            spout,
            anchor: None,
            unfed: 0.0,
            ribbon: Ribbon::default(),
            history,
            flow: 0.0,
            landing: None,
            fades: false,
            beyond: None,
            links: [None; 2],
            intake: Intake::default(),
            intake_width_squared: 0.0,
            given: 0.0,
            surroundings: Surroundings::default(),
            pools: Nearby::default(),
        }
    }

    pub fn is_spent(&self) -> bool {
        self.anchor.is_none() && self.ribbon.knots.is_empty()
    }

    /// Whether water from `spout` on `body` carries this fall on. `is_known` says that it did in the last tick.
    pub fn admits(&self, body: BodyId, spout: &Spout, is_known: bool, level: &Level) -> bool {
        let is_alike = self.spout.side == spout.side && (self.spout.velocity.x == 0.0) == (spout.velocity.x == 0.0);
        let Some(anchor) = self.anchor.filter(|_| self.body == body && (is_alike || spout.side == 0.0 && is_known))
        else {
            return false;
        };
        let followed = level.bodies.get(body).map_or(self.spout.origin, |body| body.transform.transform_point2(anchor));
        let may_wander = is_known || (spout.wanders || self.spout.wanders) && level.is_moving(body);
        followed.distance(spout.origin) < if may_wander { SAME_SPOUT } else { 2.0 }
            && self.spout.origin.distance(spout.origin) < MOST_STRIDE
            && spout.velocity.distance(self.spout.velocity) < 400.0
    }

    pub fn receive(&mut self, spout: Spout, transfer: &Transfer, level: &Level) {
        if self.intake.add(transfer, self.history.source) {
            let anchor = level.bodies.get(self.body).map(|body| body.inverse.transform_point2(spout.origin));
            let anchor = anchor.filter(|anchor| anchor.is_finite());
            (self.spout, self.history, self.anchor) = (spout, transfer.history, anchor.or(Some(Vec2::ZERO)));
        }
        self.intake_width_squared += transfer.width * transfer.width;
    }

    pub fn forget_intake(&mut self) {
        (self.intake, self.intake_width_squared, self.given) = (Intake::default(), 0.0, 0.0);
    }

    fn new_knot(&self, level: &Level, source: &Source) -> Knot {
        let carried = level.bodies.get(self.body).filter(|_| self.body != source.body);
        Knot {
            origin: self.spout.origin,
            velocity: self.spout.velocity + carried.map_or(Vec2::ZERO, |body| body.velocity_at(self.spout.origin)),
            age: 0.0,
            width: self.intake_width_squared.sqrt(),
            volume: self.intake.volume,
        }
    }

    /// Ends the tick. Returns whether it stayed as it was.
    pub fn settle(&mut self, level: &Level, source: &Source, seconds: f32) -> bool {
        if self.intake.volume <= 0.0 {
            self.unfed += seconds;
            self.anchor.take_if(|_| self.unfed > GRACE_SECONDS.max(seconds));
            return false;
        }
        let mut knot = self.new_knot(level, source);
        // A lip that swerves would put a kink in the fall.
        if let Some(last) = self.ribbon.knots.last().filter(|_| self.body != source.body) {
            knot.velocity = last.velocity.lerp(knot.velocity, easing(seconds, 0.12));
        }
        (self.ribbon.gravity, self.unfed, self.flow) = (source.gravity, 0.0, knot.volume / seconds);
        self.ribbon.extend(knot, knot.velocity - self.spout.velocity, seconds);
        let is_alike =
            |old: &Knot| old.origin.abs_diff_eq(knot.origin, 0.05) && old.velocity.abs_diff_eq(knot.velocity, 0.1);
        self.intake.balances(self.given) && self.ribbon.knots.iter().all(is_alike)
    }

    /// Moves the water on and lands what arrives. Returns whether the level around it changed, and the
    /// lower part if something has cut it in two.
    pub fn advance(&mut self, id: FallId, sky: &mut Sky, out: &mut Vec<Transfer>) -> (bool, Option<Self>) {
        self.forget_intake();
        let ends_before = self.ribbon.ends();
        self.ribbon.knots.iter_mut().for_each(|knot| knot.age += sky.seconds);
        self.keep_to_lip(sky);
        self.landing.take_if(|landing| {
            landing.missed += sky.seconds;
            landing.missed > GRACE_SECONDS + sky.seconds
        });
        let Some(ends_before) = ends_before else { return (false, None) };
        let reach = self.ribbon.bounds(2.0 * sky.seconds).grown(contact::STICKINESS.end);
        let changed = sky.ground.look(&mut self.surroundings, reach, sky.source.falling());
        let Some(contact) = self.find_contact(sky, ends_before) else { return (changed, None) };

        let mut landed = self.ribbon.split_off(contact.age);
        let lower =
            if matches!(contact.target, Target::Nothing) { None } else { self.rest_after_cut(&mut landed, sky) };
        self.given = landed.volume();
        self.land(id, &contact, self.given, sky, out);
        (changed, lower)
    }

    /// Moves the water that has just left a lip along with that, so that a trembling body does not catch it again.
    fn keep_to_lip(&mut self, sky: &Sky) {
        /// Older water is on its own.
        const HELD_SECONDS: f32 = 0.3;
        let body =
            sky.ground.level.bodies.get(self.body).filter(|body| body.motion.is_some() && self.body != sky.source.body);
        let (Some(body), Some(anchor), Some(youngest)) = (body, self.anchor, self.ribbon.knots.last()) else { return };
        let moved = body.transform.transform_point2(anchor) - self.spout.origin;
        if moved.length() < MOST_STRIDE {
            let jolt = moved - (youngest.velocity - self.spout.velocity) * sky.seconds;
            self.spout.origin += moved;
            for knot in &mut self.ribbon.knots {
                knot.origin += jolt * (1.0 - (knot.age - sky.seconds) / HELD_SECONDS).max(0.0);
            }
        }
    }

    /// Draws it out to where it lands, with what it was just given on top of `had` px²/s, and passes that on.
    pub fn fill(&mut self, id: FallId, [had, extra]: [f32; 2], sky: &mut Sky, out: &mut Vec<Transfer>) {
        let knot = self.new_knot(sky.ground.level, sky.source);
        let flight = knot.flight(sky.source.gravity);
        (self.ribbon.gravity, self.flow) = (sky.source.gravity, had + extra);
        // In stages, so that a short fall never looks at the level far below it.
        let mut depth = 64.0_f32;
        let contact = loop {
            let age = flight.time_to_drop(depth.min(sky.source.reach)) + sky.seconds;
            self.ribbon.knots = [Knot { age, ..knot }, knot].into_iter().collect();
            sky.ground.look(&mut self.surroundings, self.ribbon.bounds(2.0 * sky.seconds), sky.source.falling());
            match self.find_contact(sky, [knot.origin, flight.position(age)]) {
                None if depth < sky.source.reach => depth *= 2.0,
                contact => break contact,
            }
        };
        let Some(contact) = contact else { return };
        self.ribbon.knots[0].age = contact.age.max(sky.seconds);
        self.ribbon.knots[1].volume = self.flow * self.ribbon.knots[0].age;
        self.land(id, &contact, extra * sky.seconds, sky, out);
        self.landing.iter_mut().for_each(|landing| landing.flow = self.flow);
    }

    /// The velocity at `point`, if that is in the fall.
    pub fn velocity_at(&self, point: Vec2) -> Option<Vec2> {
        let widest = self.ribbon.knots.iter().map(|knot| knot.width).fold(0.0, f32::max);
        if !self.surroundings.area().grown(widest).touches(Bounds::at(point)) {
            return None;
        }
        (0..self.ribbon.piece_count()).find_map(|piece| {
            let (path, (young, old)) = (self.ribbon.path(piece), self.ribbon.ages(piece));
            let drop = self.ribbon.knot_at(piece, path.nearest_time(point, young, old));
            let velocity = drop.velocity_now(self.ribbon.gravity);
            let radius = drop.width_now(self.ribbon.gravity) / 2.0;
            let center = path.position(drop.age) - self.spout.side * radius * velocity.normalize_or_zero().perp();
            let is_underground = self
                .landing
                .is_some_and(|at| at.point.distance(point) < 2.0 * radius && at.normal.dot(point - at.point) < -1.0);
            (center.distance(point) <= radius + 1.0 && !is_underground).then_some(velocity)
        })
    }
}
