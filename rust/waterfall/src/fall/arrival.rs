//! What becomes of the water of a fall that has met something.

use glam::{FloatExt, Vec2};

use super::{Contact, Fall, Landing, Ribbon, Sky, Target};
use crate::course::{Course, FallId, Giver, History, Transfer, Way, easing};
use crate::landing::{self, Fork};

/// A smaller flow is not split any further.
const TRICKLE: f32 = 4.0;

impl Fall {
    pub(super) fn land(&mut self, id: FallId, contact: &Contact, volume: f32, sky: &Sky, out: &mut Vec<Transfer>) {
        let (level, drop) = (&*sky.ground.level, contact.drop);
        let width = drop.width_now(self.ribbon.gravity);
        let only = |course| Fork { courses: [course; 2], right_share: 1.0, is_soft: false };
        let (normal, fork) = match contact.target {
            Target::Nothing => (Vec2::ZERO, only(Course { body: self.body, way: Way::Lost })),
            Target::Pool(id) => (Vec2::NEG_Y, only(sky.pools.all[id].inlet(id))),
            Target::Edge(edge) => {
                let view = self.surroundings.view(level, sky.source.resting_on(edge.body));
                let velocity = drop.velocity_now(self.ribbon.gravity);
                let relative = velocity - level.bodies[edge.body].velocity_at(contact.point);
                let apex = drop.origin.y - drop.velocity.y.min(0.0).powi(2) / (2.0 * self.ribbon.gravity);
                let height = contact.point.y - apex - 1.0;
                (edge.outward(), landing::fork(view, &edge, contact.point, relative, drop.width.max(8.0), height))
            }
        };
        let body = fork.courses[0].body;
        let before =
            self.landing.filter(|landing| landing.body == body && landing.point.distance(contact.point) < 60.0);
        let ease = |from: Option<f32>, to: f32, time| from.map_or(to, |from| from.lerp(to, easing(sky.seconds, time)));
        let flow = ease(before.map(|landing| landing.flow), volume / sky.seconds, 0.1);
        let smoothed = ease(before.filter(|_| fork.is_soft).map(|landing| landing.right_share), fork.right_share, 0.15);
        let least = (TRICKLE / flow).clamp(0.02, 0.5);
        let right_share = if smoothed.min(1.0 - smoothed) < least { smoothed.round() } else { smoothed };

        let (target, point) = (contact.target, contact.point);
        self.fades = matches!(target, Target::Nothing);
        self.landing = Some(Landing { body, target, point, normal, drop, flow, right_share: smoothed, missed: 0.0 });
        self.landing.take_if(|_| self.fades);
        let history =
            History { age: self.history.age + contact.age, run: 0.0, ..self.history }.after_turn(point, level, body);
        for (outlet, share) in [1.0 - right_share, right_share].into_iter().enumerate() {
            let link = self.links[outlet].take_if(|_| share == 0.0).or(self.links[outlet]);
            if share * volume > 0.0 {
                let (giver, course) = (Giver::Fall(id, outlet), fork.courses[outlet]);
                out.push(Transfer {
                    giver,
                    from: self.body,
                    course,
                    link,
                    volume: share * volume,
                    seconds: sky.seconds,
                    width,
                    history,
                });
            }
        }
    }

    /// The water that was already past an obstacle when that came between.
    pub(super) fn rest_after_cut(&self, landed: &mut Ribbon, sky: &Sky) -> Option<Self> {
        let (age, oldest, tick) = (landed.knots.last()?.age, landed.knots.first()?.age, sky.seconds);
        let view = self.surroundings.view(sky.ground.level, sky.source.falling());
        let is_clear = |age: &f32| {
            let flight = landed.drop_at(*age).flight(landed.gravity);
            let (before, now) = (flight.position(age - tick), flight.position(*age));
            view.body_around(now).is_none() && view.sweep(before, now).is_none()
        };
        let mut ages = (2..64_u8).map(|step| age + f32::from(step) * tick).take_while(|age| *age < oldest);
        let first_clear = ages.find(is_clear)?;
        let last_clear = ages.find(|age| !is_clear(age)).map_or(oldest, |age| age - tick);
        if last_clear < first_clear + 2.5 * tick {
            return None;
        }
        let beyond = landed.split_off(last_clear).volume();
        let ribbon = landed.split_off(first_clear);
        landed.knots.last_mut()?.volume += beyond;
        let rest = Self::new(self.body, self.spout, self.history);
        Some(Self { ribbon, flow: self.flow, landing: self.landing, fades: self.fades, links: self.links, ..rest })
    }
}
