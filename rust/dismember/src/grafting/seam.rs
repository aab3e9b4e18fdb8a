//! Joins a graft's cut end to its stump. A short band of its skin takes the stump's outline and weights, and the
//! rest keeps its shape.

use glam::{Affine3A, Quat, Vec3, Vec3A};

use super::GraftEnd;
use super::outline::{Outline, OutlinePoint};
use crate::{Binding, BoundMesh, Influences, MeshSurface, Packing, Rig, SkinnedMesh, Vertices, smoothstep};

/// The band's width in radii of the rim, and at most as a fraction of the limb's length.
const BAND_RADII: f32 = 0.7;
const MAX_BAND_FRACTION: f32 = 0.18;
/// How far the graft's rim lies below the stump's, in radii, so that no crack opens between their vertices. A coarse
/// one needs more on an uneven stump.
const SINK: [f32; 2] = [0.04, 0.25];
/// The graft's rim is this much wider than the stump's. A coarse one needs more to cover the cap.
const OVERLAP: [f32; 2] = [1.005, 1.1];

/// In the limb's model space.
#[derive(Debug)]
pub(crate) struct Seam {
    own: Outline,
    stump: Outline,
    /// For each bone of the host that moves the stump's rim, the limb's bone that moves as it does.
    proxies: Vec<(usize, usize)>,
    band: f32,
    overlap: f32,
    sink: f32,
}

impl Seam {
    /// `fit` takes the limb to the host's model space. `None` unless both cuts went through skin.
    pub fn new([limb, stump]: [GraftEnd; 2], fit: Affine3A, proxies: Vec<(usize, usize)>) -> Option<Self> {
        let (radius, to_limb) = (limb.face.rim.radius?, fit.inverse());
        let (normal, stump_normal) =
            (limb.face.rim.normal, to_limb.transform_vector3(stump.face.rim.normal).try_normalize()?);
        let rotation = Quat::from_rotation_arc(Vec3::Z, normal);
        let own = Outline::new(&limb.face.rim, Affine3A::IDENTITY, rotation)?;
        let stump = Outline::new(&stump.face.rim, to_limb, Quat::from_rotation_arc(normal, stump_normal) * rotation)?;

        let matched = |corner: Vec3| stump.toward(corner.truncate()).position;
        let shift = own.corners().map(|it| own.place(it).distance(stump.place(matched(it)))).fold(0.0, f32::max);
        let band = (BAND_RADII * radius).max(2.0 * shift).min(MAX_BAND_FRACTION * limb.reach());
        let moved = own.with_corners(matched);
        let (mut overlap, mut step) = (1.0_f32, 0.0_f32);
        for corner in stump.corners() {
            let chord = moved.toward(corner.truncate()).position;
            overlap = overlap.max(corner.truncate().length() / chord.truncate().length());
            step = step.max(chord.z - corner.z);
        }
        let sink = (SINK[0] * radius + step).min(SINK[1] * radius);
        // Skin that widens toward the stump has to be as wide as that before it sinks in.
        let stump_radius = stump.corners().map(|corner| corner.truncate().length()).fold(0.0, f32::max);
        let flare = ((stump_radius - radius) / band).clamp(0.0, 1.0);
        let overlap = (OVERLAP[0] * overlap + flare * sink / stump_radius).min(OVERLAP[1]);
        band.is_normal().then_some(Self { own, stump, proxies, band, overlap, sink })
    }

    /// One of the limb's meshes, joined to the stump. `None` if it stays as it is.
    pub fn reshape(&self, BoundMesh { mesh, binding }: BoundMesh, rig: &Rig) -> Option<SkinnedMesh> {
        let at_rest = binding.matrices(&rig.rest);
        let reach = self.own.corners().map(Vec3::length).fold(0.0, f32::max) + self.band;
        let center = Vec3A::from(self.own.center);
        let is_near = |[min, max]: [Vec3A; 2]| center.max(min).min(max).distance(center) < reach;
        let binds = self.proxy_binds(binding);
        let is_in_band = |surface: &MeshSurface| {
            let near = surface.meshlets().iter().filter(|meshlet| is_near(meshlet.skinned_bounds(&at_rest)));
            near.flat_map(|meshlet| &meshlet.vertices).any(|&it| self.pull(surface.skinned(it, &at_rest)).is_some())
        };
        let change = |vertices: &Vertices, vertex: usize| {
            let (position, own) = (vertices.position(0, vertex), vertices.influences(vertex));
            let point = Some(own.skin(position, &at_rest)).filter(|it| it.distance(self.own.center) < reach)?;
            let (target, strength, on_stump) = self.pull(point)?;
            let bind_of = |bone: usize| binds.iter().find(|bind| bind.0 == bone).map(|bind| bind.1);
            let taken = on_stump.weights().filter_map(|(bone, weight)| Some((bind_of(bone)?, weight * strength)));
            let influences = match vertices.format.weights {
                0 => own,
                slots => Influences::new(own.scaled((1.0 - strength).max(1e-6)).chain(taken), slots),
            };
            let miss = point.lerp(target, strength) - influences.skin(position, &at_rest);
            Some((influences.basis(&at_rest).inverse() * miss, influences)).filter(|(offset, _)| offset.is_finite())
        };
        let mut reshaped = mesh.clone();
        let mut has_changed = false;
        for surface in &mut reshaped.surfaces {
            if is_in_band(surface) {
                *surface = Packing::tight(surface).reshaped(change);
                has_changed = true;
            }
        }
        // Their vertices have other numbers now.
        reshaped.boundaries.clear();
        has_changed.then_some(reshaped)
    }

    /// For each of the host's bones, the bind of its proxy.
    fn proxy_binds(&self, binding: &Binding) -> Vec<(usize, usize)> {
        let bind_of = |proxy: usize| binding.0.iter().position(|bind| bind.0 == proxy);
        self.proxies.iter().filter_map(|&(bone, proxy)| Some((bone, bind_of(proxy)?))).collect()
    }

    /// Where the seam draws a point, how strongly, and the stump's rim there. `None` outside the band.
    fn pull(&self, point: Vec3) -> Option<(Vec3, f32, OutlinePoint)> {
        let local = self.own.rotation.inverse() * (point - self.own.center);
        let (own, stump) = (self.own.toward(local.truncate()).position, self.stump.toward(local.truncate()));
        // What lies within the rim, as an arm in its sleeve does, is scaled with it.
        let depth = (local.truncate().length() / own.truncate().length()).min(1.0);
        let away = local - own * depth;
        let fraction = Some(away.length() / self.band).filter(|fraction| *fraction < 1.0)?;
        let on_stump = stump.position * Vec3::new(self.overlap, self.overlap, 1.0) * depth - Vec3::Z * self.sink;
        let target = self.stump.place(on_stump) + self.own.rotation * away;
        Some((target, 1.0 - smoothstep(fraction), stump))
    }
}
