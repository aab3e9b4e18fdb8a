//! One body that water acts on.

use glam::{DVec3, Vec3};
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{PhysicsBody3D, PhysicsDirectBodyState3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;
use setpiece_buoyancy::{Body, Hull, Spatial, Wetting, push};

use super::floater::Floater;
use super::rest::Rest;
use super::shapes::HullShapes;
use super::solver::Volume;
use super::volume::WaterVolume;
use crate::convert::{ToEngine, ToGlam};
use crate::nodes::Handle;

pub type Signal = (Handle<Floater>, &'static str, Handle<WaterVolume>);

pub struct Floating {
    pub node: Handle<PhysicsBody3D>,
    /// The first one counts. With none, only `auto_float` water acts on the body.
    pub floaters: Vec<Handle<Floater>>,
    pub is_stale: bool,
    enabled: bool,
    shapes: HullShapes,
    pub hull: Hull,
    /// The body's own mass and the one that `density` gave it.
    masses: Option<(f32, f32)>,
    /// The volume under water and its centre.
    pub submerged: Option<(f64, DVec3)>,
    waters: Vec<Handle<WaterVolume>>,
    /// The last force, and the velocity that it should have led to.
    last_push: Option<(Spatial, Spatial)>,
    rest: Rest,
    /// Where it was at its last force.
    position: Vector3,
    is_kept_awake: bool,
}

impl Floating {
    pub fn new(node: Handle<PhysicsBody3D>) -> Self {
        Self {
            node,
            floaters: Vec::new(),
            is_stale: true,
            enabled: true,
            shapes: HullShapes::default(),
            hull: Hull::default(),
            masses: None,
            submerged: None,
            waters: Vec::new(),
            last_push: None,
            rest: Rest::default(),
            position: Vector3::ZERO,
            is_kept_awake: false,
        }
    }

    /// Reads the floater and the shapes, and builds the hull if they changed.
    pub fn read(&mut self) {
        let Some(body) = self.node.get() else { return };
        let floater = self.floaters.first().and_then(|floater| floater.get());
        let (enabled, density, shapes) = match floater.as_ref().map(Gd::bind) {
            Some(floater) => (floater.enabled, floater.density, floater.shapes(&body)),
            None => (true, 0.0, HullShapes::of_body(&body)),
        };
        if !shapes.matches(&self.shapes) {
            (self.hull, self.shapes, self.is_stale) = (shapes.build(), shapes, true);
        }
        self.enabled = enabled;
        self.set_mass(Some(density * self.hull.volume() as f32).filter(|mass| mass.is_normal()));
        if std::mem::take(&mut self.is_stale) {
            self.disturb();
        }
    }

    /// `None` gives the body its own mass back.
    pub fn set_mass(&mut self, wanted: Option<f32>) {
        let Some(mut body) = self.node.get().filter(|_| wanted.is_some() || self.masses.is_some()) else { return };
        let Ok(mass) = body.get("mass").try_to::<f32>() else { return };
        // A mass that the user has set since then is the body's own.
        let own = self.masses.filter(|(_, given)| *given == mass).map_or(mass, |(own, _)| own);
        self.masses = wanted.map(|wanted| (own, wanted));
        if wanted.unwrap_or(own) != mass {
            body.set("mass", &wanted.unwrap_or(own).to_variant());
        }
    }

    /// Has a sleeping body measured again, because it or the water changed.
    pub fn disturb(&mut self) {
        if self.rest.wake()
            && self.last_push.take().is_some()
            && let Some(mut body) = self.rigid_body()
        {
            body.set_sleeping(false);
        }
    }

    pub fn tick(&mut self, volumes: &[Volume], seconds: f64, signals: &mut Vec<Signal>) {
        let Some(node) = self.node.get() else { return };
        let mut server = PhysicsServer3D::singleton();
        let rid = node.get_rid();
        let Some(mut state) = server.body_get_direct_state(rid) else { return };
        if self.rest.sleeps_on(state.is_sleeping(), seconds) {
            return;
        }
        let was_woken = self.rest.wake();
        let (wetting, is_flowing) = self.measure(&state, node.get_collision_layer(), volumes, signals);
        let last_push = self.last_push.take();
        let is_dynamic = || matches!(server.body_get_mode(rid), BodyMode::RIGID | BodyMode::RIGID_LINEAR);
        if wetting.volume == 0.0 || !is_dynamic() {
            if wetting.volume == 0.0 && state.is_sleeping() {
                self.rest.sleep();
            }
            return self.keep_awake(false);
        }

        let mut body = read_body(&state);
        let mut missed = Spatial::default();
        let position = state.get_transform().origin;
        let has_moved = std::mem::replace(&mut self.position, position) != position;
        match last_push {
            Some(_) if was_woken && !has_moved => {}
            // A contact woke the body during a step, and it fell for that step with no buoyancy.
            Some((force, _)) if was_woken => {
                missed = force;
                body.velocity = Body { gravity: DVec3::ZERO, ..body }.velocity_after(force, seconds);
            }
            Some((_, expected)) => body.outside_kick = body.velocity - expected,
            None => {}
        }
        let force = push(&body, &wetting, seconds);
        self.last_push = Some((force, body.velocity_after(force, seconds)));

        // Cargo would wake a raft at once.
        let is_loaded = body.outside_kick.linear.dot(body.gravity) > 1e-3 * body.gravity.length_squared() * seconds;
        let radius = self.hull.radius();
        let speed = body.velocity.linear.length() + body.velocity.angular.length() * radius;
        let froude =
            if is_flowing || is_loaded { f64::INFINITY } else { speed / (body.gravity.length() * radius).sqrt() };
        if self.rest.settles(froude, seconds)
            && let Some(mut body) = self.rigid_body().filter(|body| body.is_able_to_sleep())
        {
            self.rest.sleep();
            self.keep_awake(false);
            body.set_sleeping(true);
            return;
        }
        self.keep_awake(true);
        let [linear, angular]: [Vec3; 2] =
            [force.linear + missed.linear, force.angular + missed.angular].map(|part| part.as_vec3());
        if linear.is_finite() && angular.is_finite() {
            state.apply_central_force_ex().force(linear.to_engine()).done();
            state.apply_torque(angular.to_engine());
        }
    }

    /// Godot Physics would put a slow body to sleep in mid-bob, and its cargo with it. This changes
    /// only the server's state, not the node's `can_sleep`.
    fn keep_awake(&mut self, awake: bool) {
        if std::mem::replace(&mut self.is_kept_awake, awake) != awake
            && let Some(body) = self.node.get()
        {
            let can_sleep = if awake { false.to_variant() } else { body.get("can_sleep") };
            PhysicsServer3D::singleton().body_set_state(body.get_rid(), BodyState::CAN_SLEEP, &can_sleep);
        }
    }

    fn rigid_body(&self) -> Option<Gd<RigidBody3D>> {
        self.node.get()?.try_cast().ok()
    }

    /// Returns the wet part, and whether any of its water flows.
    fn measure(
        &mut self,
        state: &Gd<PhysicsDirectBodyState3D>,
        layer: u32,
        volumes: &[Volume],
        signals: &mut Vec<Signal>,
    ) -> (Wetting, bool) {
        let pose = state.get_transform().to_glam().as_daffine3();
        let center_of_mass = pose.translation + state.get_center_of_mass().to_glam().as_dvec3();
        let acts = |volume: &&Volume| {
            self.enabled && volume.mask & layer != 0 && (volume.auto_float || !self.floaters.is_empty())
        };
        let mut wet: Vec<(&Volume, Wetting)> = (volumes.iter().filter(acts))
            .map(|volume| (volume, Wetting::measure(&self.hull, pose, center_of_mass, &volume.water)))
            .filter(|(_, wetting)| wetting.volume > 0.0)
            .collect();

        if let Some(&floater) = self.floaters.first() {
            let now = || wet.iter().map(|(volume, _)| volume.node);
            signals.extend(
                self.waters
                    .iter()
                    .filter(|old| !now().any(|new| new == **old))
                    .map(|&old| (floater, "exited_water", old)),
            );
            signals.extend(now().filter(|new| !self.waters.contains(new)).map(|new| (floater, "entered_water", new)));
            self.waters.clear();
            self.waters.extend(now());
        }

        // Of waters that overlap, only the one that lifts most counts.
        wet.sort_by(|a, b| b.1.displaced_mass.total_cmp(&a.1.displaced_mass));
        let counted =
            (0..wet.len()).filter(|&i| wet[..i].iter().all(|(other, _)| !other.water.overlaps(&wet[i].0.water)));
        let wetting = counted.fold(Wetting::default(), |sum, index| sum + wet[index].1);
        self.submerged = (wetting.volume > 0.0).then(|| (wetting.volume, center_of_mass + wetting.arm()));
        (wetting, wet.iter().any(|(volume, _)| volume.water.current != DVec3::ZERO))
    }
}

impl Drop for Floating {
    fn drop(&mut self) {
        self.set_mass(None);
        self.keep_awake(false);
        self.disturb();
    }
}

fn read_body(state: &Gd<PhysicsDirectBodyState3D>) -> Body {
    let vector = |vector: Vector3| vector.to_glam().as_dvec3();
    Body {
        velocity: Spatial {
            linear: vector(state.get_linear_velocity()),
            angular: vector(state.get_angular_velocity()),
        },
        inverse_mass: state.get_inverse_mass().into(),
        inverse_inertia: state.get_inverse_inertia_tensor().to_glam().as_dmat3(),
        gravity: vector(state.get_total_gravity()),
        outside_kick: Spatial::default(),
    }
}
