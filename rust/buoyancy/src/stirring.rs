//! Turns a body's motion through the surface into the waves that it makes.

use glam::{FloatExt, Vec2, Vec3A, Vec3Swizzles};
use setpiece_water::Stir;

use crate::BuoyantBody;

/// A body makes no waves under the first of these Froude numbers, by its beam, and its full ones over the second. So
/// bodies that are only rocked by each other's waves do not keep them up.
const RUN_FROUDE: [f32; 2] = [0.11, 0.2];
const HEAVE_FROUDE: [f32; 2] = [0.15, 0.3];
/// For those numbers, in m/s². A frozen body has none of its own.
const GRAVITY: f32 = 9.8;
/// A planing hull also throws water aside, which linear theory leaves out. Its waves are so much higher again.
const PLANING_GAIN: f32 = 3.5;
/// A body that a network moves goes in fits. Its velocity is the mean over about this many seconds.
const SMOOTHING_SECONDS: f32 = 0.15;
/// In m/s. Water is as white as it gets beside a body that runs this fast, and has no foam under the first.
const FOAMING_SPEEDS: [f32; 2] = [0.7, 6.0];

/// Follows one body by its poses, so it does not matter whether physics, a script or a network moves it.
#[derive(Debug, Default)]
pub struct Stirrer {
    /// Its middle and its x and z axes in the last tick.
    last: Option<[Vec3A; 3]>,
    velocity: Vec3A,
}

impl Stirrer {
    /// For a tick in which the body is not stepped.
    pub fn reset(&mut self) {
        *self = Self::default();
    }

    /// The velocity that its poses show.
    pub fn velocity(&self) -> Vec3A {
        self.velocity
    }

    /// Looks at a body that has just taken a step of `dt` seconds. A teleport makes no waves.
    #[inline]
    pub fn update(&mut self, body: &BuoyantBody, dt: f32, is_wanted: impl FnOnce() -> bool) -> Option<Stir> {
        let (axes, center, radius) = (body.state.pose.matrix3, body.center(), body.hull().radius());
        let [last_center, last_x, last_z] = self.last.replace([center, axes.x_axis, axes.z_axis])?;
        let moved = center - last_center;
        let expected = self.velocity.length().max(body.state.velocity.linear.length());
        if moved.length() > radius + 0.25 * expected {
            self.velocity = body.state.velocity.linear;
            return None;
        }
        self.velocity = self.velocity.lerp(moved / dt, dt / (dt + SMOOTHING_SECONDS));
        let result = &body.result;
        let travel = moved - result.flow.linear * dt;
        let is_scripted = (moved / dt - body.state.velocity.linear).length() > 0.3 * self.velocity.length();
        let slip = if is_scripted { self.velocity } else { body.state.velocity.linear } - result.flow.linear;
        // No beam is under this, so most bodies are done here.
        let least_beam = 2.0 * body.hull().volume() / body.hull().area();
        if result.displaced_volume <= 0.0 || slip.length_squared() < RUN_FROUDE[0].powi(2) * GRAVITY * least_beam {
            return None;
        }

        let (mut stir, height) = is_wanted().then(|| Self::shape_of(body))??;
        let wave_speed = (GRAVITY * 2.0 * stir.half_size.y).sqrt();
        let share = |speed: f32, [from, to]: [f32; 2]| f32::inverse_lerp(from, to, speed / wave_speed).clamp(0.0, 1.0);
        let (run, heave) = (share(slip.xz().length(), RUN_FROUDE), share(slip.y.abs(), HEAVE_FROUDE));
        let turn = (last_x.xz().perp_dot(axes.x_axis.xz()) + last_z.xz().perp_dot(axes.z_axis.xz())) / 2.0;
        stir.source = body.id;
        stir.cover = (result.depth - height).max(0.0);
        stir.travel = travel.xz();
        stir.turn = turn.clamp(-0.2, 0.2);
        stir.sinking = if stir.cover > 0.0 { 0.0 } else { -travel.y * heave };
        stir.speed = slip.length();
        stir.strength = run.max(heave) * (1.0 + PLANING_GAIN * result.planing.min(1.0));
        let foaming = f32::inverse_lerp(FOAMING_SPEEDS[0], FOAMING_SPEEDS[1], stir.speed).clamp(0.0, 1.0);
        stir.foam = if stir.cover > 0.0 { 0.0 } else { foaming.sqrt() * run.max(heave) };
        (stir.strength > 0.0 && stir.cover < 2.0 * radius).then_some(stir)
    }

    /// The wet hull as a slab of one draft, and the height of the whole hull.
    fn shape_of(body: &BuoyantBody) -> Option<(Stir, f32)> {
        let (result, [along, across]) = (&body.result, body.footprint());
        let mut half_size = Vec2::new(along.length(), across.length());
        let outline = 4.0 * half_size.element_product();
        let height = body.hull().width(body.state.pose.matrix3.transpose() * Vec3A::Y);
        let area = result.waterplane_area.max((result.displaced_volume / height).min(outline));
        // A pointed waterplane fills two thirds of its rectangle. One that fills less is smaller than the hull.
        let fullness = area / outline;
        half_size *= (1.5 * fullness).min(1.0).sqrt();
        let stir = Stir {
            center: result.center_of_buoyancy.xz().lerp(body.center().xz(), fullness.min(1.0)),
            heading: along.try_normalize()?,
            half_size,
            taper: (3.0 * (1.0 - fullness)).clamp(0.0, 1.0),
            // A hull that planes presses the water down with all its weight.
            draft: result.displaced_volume * (1.0 + result.planing) / area,
            ..Stir::default()
        };
        Some((stir, height))
    }
}
