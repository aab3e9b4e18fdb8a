//! The ground in and round a volume, which its waves shoal on and its wakes reflect from.
//!
//! Volumes that touch and share their waves are tiles of one sea, so they share one coast and meet with no step.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3A, Vec3Swizzles};
use godot::classes::Engine;
use godot::prelude::*;
use setpiece_water::{Ground, GroundPart, GroundShape, ShoreMap, Shoreline, WaterId};

use crate::util::background::BackgroundTask;
use crate::util::convert::ToGlam;
use crate::world::World;
use crate::world::colliders::StaticColliders;
use crate::world::shapes::Geometry3D;

/// In metres: how far under and over the surface colliders are looked for, and how far along it at most.
const SEARCH_DEPTH: f32 = 40.0;
const SEARCH_HEIGHT: f32 = 120.0;
const MAX_SEARCH: f32 = 1e5;
/// Ground that keeps changing is surveyed no more often than once in so many ticks.
const TICKS_BETWEEN_SURVEYS: u64 = 60;
/// The shoreline of so few triangles is found at once, and not in the background.
const FEW_TRIANGLES: usize = 20_000;

/// What a volume asks of its coast.
#[derive(Clone, Copy, PartialEq)]
pub struct Site {
    /// The least and the greatest x and z of its water.
    pub bounds: [Vec2; 2],
    pub level: f32,
    /// The level may change by so much before the ground is surveyed anew.
    pub tolerance: f32,
    pub mask: u32,
    /// Its `WaveSet`. With none, it needs only a shoreline.
    pub waves: Option<InstanceId>,
}

/// What was found of the ground.
#[derive(Clone, Default)]
pub struct Survey {
    pub shoreline: Option<Arc<Shoreline>>,
    pub map: Option<Arc<ShoreMap>>,
}

/// A volume's share in a coast.
#[derive(Default)]
pub struct CoastHandle {
    membership: Option<(Rc<RefCell<Coast>>, WaterId)>,
    /// As of its last update. Queries may read it from any thread.
    pub survey: Survey,
}

/// All of one world, the oldest first.
#[derive(Default)]
struct Coasts(RefCell<Vec<Weak<RefCell<Coast>>>>);

struct Coast {
    world: Rc<World>,
    _coasts: Rc<Coasts>,
    members: BTreeMap<WaterId, Site>,
    /// The site that the colliders were looked for in.
    watched: Option<(Site, StaticColliders<PreparedShape>)>,
    survey: Survey,
    /// What was last surveyed.
    ground: Option<(Ground, bool)>,
    pending: Option<BackgroundTask<Survey>>,
    is_stale: bool,
    /// The ticks of its last update and its last survey.
    updated: u64,
    surveyed: Option<u64>,
}

/// A shape, and the transform to its collider's own space.
type PreparedShape = (Arc<GroundShape>, Affine3A);

impl CoastHandle {
    /// Tells the coast where a volume is, and joins that of the sea that it touches.
    pub fn place(&mut self, world: &Rc<World>, water: WaterId, site: Site) {
        let coasts = world.get_or_make(Rc::<Coasts>::default);
        let is_own =
            |coast: &Rc<RefCell<Coast>>| self.membership.as_ref().is_some_and(|(own, _)| Rc::ptr_eq(own, coast));
        let is_known = self.membership.as_ref().is_some_and(|(own, _)| own.borrow().members.get(&water) == Some(&site));
        // A tile that comes between two others joins their seas, which they notice in turn.
        if is_known && !(Engine::singleton().get_physics_frames() + water).is_multiple_of(TICKS_BETWEEN_SURVEYS) {
            return;
        }
        let fits = |coast: &Rc<RefCell<Coast>>| {
            let members = &coast.borrow().members;
            members.iter().any(|(id, other)| *id != water && site.joins(other)) || (is_own(coast) && members.len() == 1)
        };
        let found = coasts.0.borrow().iter().filter_map(Weak::upgrade).find(fits);
        let coast = found.unwrap_or_else(|| Coast::new(world, &coasts));
        if !is_own(&coast) {
            *self = Self { membership: Some((Rc::clone(&coast), water)), survey: Survey::default() };
        }
        coast.borrow_mut().members.insert(water, site);
    }

    /// For each tick in which the volume has waves or wakes.
    pub fn update(&mut self) {
        if let Some((coast, _)) = &self.membership {
            coast.borrow_mut().update(Engine::singleton().get_physics_frames());
            self.survey = coast.borrow().survey.clone();
        }
    }
}

impl Drop for CoastHandle {
    fn drop(&mut self) {
        self.membership.iter().for_each(|(coast, water)| _ = coast.borrow_mut().members.remove(water));
    }
}

impl Site {
    fn joins(&self, other: &Self) -> bool {
        let touches = (self.bounds[0].cmple(other.bounds[1] + 0.1) & other.bounds[0].cmple(self.bounds[1] + 0.1)).all();
        self.waves.is_some()
            && (self.waves, self.mask) == (other.waves, other.mask)
            && (self.level - other.level).abs() < self.tolerance
            && touches
    }

    fn is_close_to(&self, other: &Self) -> bool {
        let slack = 0.02 * (self.bounds[1] - self.bounds[0]).min_element();
        (self.waves.is_some(), self.mask) == (other.waves.is_some(), other.mask)
            && (self.level - other.level).abs() < self.tolerance
            && (0..2).all(|corner| self.bounds[corner].abs_diff_eq(other.bounds[corner], slack))
    }
}

impl Coast {
    fn new(world: &Rc<World>, coasts: &Rc<Coasts>) -> Rc<RefCell<Self>> {
        let (members, watched, survey, ground, pending, is_stale, surveyed) = Default::default();
        let (world, updated) = (Rc::clone(world), u64::MAX);
        let coast = Self {
            world,
            _coasts: Rc::clone(coasts),
            members,
            watched,
            survey,
            ground,
            pending,
            is_stale,
            updated,
            surveyed,
        };
        let (coast, mut all) = (Rc::new(RefCell::new(coast)), coasts.0.borrow_mut());
        all.retain(|coast| coast.strong_count() > 0);
        all.push(Rc::downgrade(&coast));
        coast
    }

    fn update(&mut self, tick: u64) {
        let merged = |all: Site, one: Site| Site {
            bounds: [all.bounds[0].min(one.bounds[0]), all.bounds[1].max(one.bounds[1])],
            ..all
        };
        let Some(site) = self.members.values().copied().reduce(merged).filter(|_| self.updated != tick) else { return };
        self.updated = tick;
        self.follow_shift(&site);
        let is_due = self.pending.is_none() && self.surveyed.is_none_or(|last| tick >= last + TICKS_BETWEEN_SURVEYS);
        if is_due && self.watched.as_ref().is_none_or(|(watched, _)| !watched.is_close_to(&site)) {
            let middle = site.bounds[0].midpoint(site.bounds[1]);
            let [min, max] = site.bounds.map(|it| it.clamp(middle - MAX_SEARCH, middle + MAX_SEARCH));
            let area = [(min - 1.0, -SEARCH_DEPTH), (max + 1.0, SEARCH_HEIGHT)]
                .map(|(it, y)| Vec3A::new(it.x, site.level + y, it.y));
            let colliders = StaticColliders::new(Rc::clone(&self.world), prepare, area, site.mask);
            // The old set keeps the shapes converted until the new one has found them.
            let _old = self.watched.replace((site, colliders));
            self.watched.iter_mut().for_each(|(_, colliders)| _ = colliders.update());
            self.is_stale = true;
        }
        let Some((site, colliders)) = &mut self.watched else { return };
        self.is_stale |= colliders.update();
        if is_due && std::mem::take(&mut self.is_stale) {
            let part = |((shape, own), to_world): (&PreparedShape, Affine3A)| GroundPart {
                shape: Arc::clone(shape),
                transform: to_world * *own,
            };
            let ground =
                Ground { parts: colliders.shapes().map(part).collect(), level: site.level, bounds: site.bounds };
            let has_waves = site.waves.is_some();
            self.survey_anew(ground.near_water(), has_waves, tick);
        }
        if let Some(done) = self.pending.take_if(|task| task.poll().is_some()) {
            self.survey = done.wait().clone();
        }
    }

    fn survey_anew(&mut self, ground: Ground, has_waves: bool, tick: u64) {
        let wanted = Some((ground.clone(), has_waves));
        if std::mem::replace(&mut self.ground, wanted) == self.ground {
            return;
        }
        let is_first = self.surveyed.replace(tick).is_none();
        // A level that has just been loaded starts with the sea that every other machine has.
        if ground.parts.is_empty() || if has_waves { is_first } else { ground.triangle_count() < FEW_TRIANGLES } {
            self.survey = Survey::of(&ground, has_waves);
        } else {
            self.pending = Some(BackgroundTask::new(move || Survey::of(&ground, has_waves)));
        }
    }

    /// If the water and the ground have moved together, so does all that is known of them.
    fn follow_shift(&mut self, site: &Site) {
        let Some((watched, colliders)) = &mut self.watched else { return };
        let shift = (site.bounds[0] - watched.bounds[0]).extend(site.level - watched.level).xzy();
        if shift.length() > setpiece_water::MIN_JUMP && colliders.follow_shift(shift.into()) {
            *watched = Site { bounds: watched.bounds.map(|corner| corner + shift.xz()), level: site.level, ..*watched };
            if self.pending.take().is_some() {
                self.is_stale = true;
                self.ground = None;
            }
            self.survey = Survey {
                shoreline: self.survey.shoreline.as_ref().map(|it| Arc::new(it.translated(shift.xz()))),
                map: self.survey.map.as_ref().map(|it| Arc::new(it.translated(shift))),
            };
        }
    }
}

impl Survey {
    fn of(ground: &Ground, has_waves: bool) -> Self {
        if ground.parts.is_empty() {
            return Self::default();
        }
        let shoreline = Shoreline::new(ground);
        let map = has_waves.then(|| ShoreMap::new(ground, &shoreline)).flatten();
        Self { shoreline: Some(Arc::new(shoreline)), map: map.map(Arc::new) }
    }
}

fn prepare(geometry: &Geometry3D) -> Option<PreparedShape> {
    let (shape, transform) = match geometry {
        Geometry3D::TriMesh(corners) => {
            let triangle = |&[a, b, c]: &[Vector3; 3]| [a, c, b].map(Vector3::to_glam);
            (GroundShape::Triangles(corners.as_slice().as_chunks().0.iter().map(triangle).collect()), None)
        }
        Geometry3D::HeightField { width, heights } => {
            (GroundShape::HeightField { width: *width, heights: heights.to_vec() }, None)
        }
        Geometry3D::HalfSpace(plane) => {
            let normal = plane.normal.to_glam().try_normalize()?;
            let transform =
                Affine3A::from_rotation_translation(Quat::from_rotation_arc(Vec3::Y, normal), normal * plane.d);
            (GroundShape::HalfSpace, Some(transform))
        }
        convex => (GroundShape::convex(&convex.corners()?)?, None),
    };
    Some((Arc::new(shape), transform.unwrap_or_default()))
}
