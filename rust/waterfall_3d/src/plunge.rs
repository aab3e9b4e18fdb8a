//! Where water enters a lake.

use glam::{DVec3, FloatExt};

/// The time in which a plunge goes most of the way to a new strength or place.
const EASING_SECONDS: f64 = 0.5;
/// In m³/s.
const MIN_FLOW: f64 = 1e-4;
/// In m³/s. Less would show no foam anyway.
const MIN_CROWDED_FLOW: f64 = 2e-3;

/// One or more strands that enter a lake together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plunge {
    /// Where they enter.
    pub point: DVec3,
    /// Their mean velocity, in m/s.
    pub velocity: DVec3,
    /// How far they spread from `point`.
    pub radius: f64,
    /// Their flow, in m³/s.
    pub flow: f64,
}

impl Plunge {
    fn is_near(&self, other: &Self, margin: f64) -> bool {
        self.point.distance(other.point) < margin + self.radius + other.radius
    }

    /// Their radius is the spread of their points.
    fn joined(self, new: Self) -> Self {
        let (fraction, gap) = (new.flow / (self.flow + new.flow), self.point.distance(new.point));
        Self {
            point: self.point.lerp(new.point, fraction),
            velocity: self.velocity.lerp(new.velocity, fraction),
            radius: (self.radius + gap * fraction)
                .max(new.radius + gap * (1.0 - fraction))
                .min(2.0 * self.radius + gap),
            flow: self.flow + new.flow,
        }
    }

    fn eased(self, goal: Self, fraction: f64) -> Self {
        if (self.flow - goal.flow).abs() < MIN_FLOW + 0.01 * goal.flow && self.point.distance(goal.point) < 0.01 {
            return goal;
        }
        Self {
            point: self.point.lerp(goal.point, fraction),
            velocity: self.velocity.lerp(goal.velocity, fraction),
            radius: self.radius.lerp(goal.radius, fraction),
            flow: self.flow.lerp(goal.flow, fraction),
        }
    }

    /// Moves `shown` toward `goals`, so that the foam and the current under a fitful fall do not flicker.
    pub fn ease_all(shown: &mut Vec<Self>, goals: &[Self], dt: f64) {
        let (fraction, mut before) = (1.0 - (-dt / EASING_SECONDS).exp(), std::mem::take(shown));
        for goal in goals {
            let near = before.iter().enumerate().filter(|(_, old)| old.is_near(goal, 0.3));
            let distance = |old: &Self| old.point.distance(goal.point);
            let nearest = near.min_by(|one, other| distance(one.1).total_cmp(&distance(other.1))).map(|old| old.0);
            shown
                .push(nearest.map_or(Self { flow: 0.0, ..*goal }, |index| before.remove(index)).eased(*goal, fraction));
        }
        shown.extend(
            before.iter().map(|old| old.eased(Self { flow: 0.0, ..*old }, fraction)).filter(|old| old.flow > 0.0),
        );
        shown.sort_by(|one, other| other.flow.total_cmp(&one.flow));
    }
}

/// Adds `new` to `plunges`, as a part of one that is near it if there is any.
pub fn add_plunge(plunges: &mut Vec<Plunge>, new: Plunge) {
    match plunges.iter_mut().find(|plunge| plunge.is_near(&new, 0.3)) {
        Some(plunge) => *plunge = plunge.joined(new),
        None => plunges.push(new),
    }
}

/// The plunges of one lake, as they are and as they are shown.
#[derive(Default)]
pub struct EasedPlunges {
    /// Where water enters the lake now.
    pub goals: Vec<Plunge>,
    shown: Vec<Plunge>,
}

impl EasedPlunges {
    /// Lets `dt` seconds pass. Returns those to show, the largest first.
    pub fn ease(&mut self, dt: f64) -> &[Plunge] {
        self.goals.sort_by(|one, other| other.flow.total_cmp(&one.flow));
        if self.goals != self.shown {
            Plunge::ease_all(&mut self.shown, &self.goals, dt);
        }
        &self.shown
    }

    /// Whether no water enters, and none is shown to.
    pub fn is_empty(&self) -> bool {
        self.goals.is_empty() && self.shown.is_empty()
    }

    /// Whether over a twentieth of the inflow is outside the `max` largest.
    pub fn is_crowded(&self, max: usize) -> bool {
        [&self.goals, &self.shown].into_iter().all(|plunges| {
            let flow_from = |first| plunges.iter().skip(first).map(|plunge| plunge.flow).sum::<f64>();
            flow_from(max) > (0.05 * flow_from(0)).max(MIN_CROWDED_FLOW)
        })
    }
}
