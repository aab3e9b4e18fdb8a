//! Joins a graft's cut end to its stump. A short band of its skin takes the stump's outline, normals and weights, and
//! the rest keeps its shape.

use glam::{Affine3A, Mat3, Quat, Vec3, Vec3A};
use rustc_hash::FxHashMap;

use super::GraftEnd;
use super::outline::{Outline, OutlinePoint};
use super::proxies::{Proxy, rim_bones};
use super::weld::Weld;
use crate::mesh::weld_key;
use crate::{BoundMesh, Influences, MeshSurface, Packing, SkinnedMesh, Vertices, smoothstep};

/// The band's width in radii of the rim, and at most as a fraction of the limb's length.
const BAND_RADII: f32 = 0.7;
const MAX_BAND_FRACTION: f32 = 0.18;

/// In the limb's model space.
#[derive(Debug)]
pub(crate) struct Seam {
    own: Outline,
    stump: Outline,
    /// For each bone of the host that moves the stump's rim, the limb's bone that moves as it does.
    proxies: Vec<(usize, usize)>,
    /// The donor's rest pose, with the proxies where the host's rest pose has them.
    rest: Vec<Affine3A>,
    band: f32,
}

/// How the seam draws a point of the band.
struct Pull {
    /// Where it would be at full strength.
    target: Vec3,
    /// From 0 at the band's far edge to 1 at the rim.
    strength: f32,
    on_stump: OutlinePoint,
    /// The normal that turns into the stump's. With none, the vertex's own does.
    normal: Option<Vec3>,
}

/// A seam, as one mesh meets it.
struct BoundSeam<'a> {
    seam: &'a Seam,
    at_rest: Vec<Affine3A>,
    /// For each of the host's bones, the bind of its proxy.
    binds: Vec<(usize, usize)>,
    /// The numbers of the limb's own corners, by their positions in the mesh.
    corners: FxHashMap<[u32; 3], usize>,
    /// Nothing that is farther from the rim's middle is in the band.
    reach: f32,
}

impl Seam {
    /// `fit` takes the limb to the host's model space. `None` unless both cuts went through skin.
    pub fn new([limb, stump]: [GraftEnd; 2], fit: Affine3A, proxies: &[Proxy]) -> Option<Self> {
        let (radius, to_limb) = (limb.face.rim.radius?, fit.inverse());
        let (normal, stump_normal) =
            (limb.face.rim.normal, to_limb.transform_vector3(stump.face.rim.normal).try_normalize()?);
        let (host, mut rest) = (stump.anatomy, limb.anatomy.rig.rest.clone());
        proxies.iter().for_each(|proxy| rest[proxy.bone] = to_limb * host.rig.rest[proxy.driver] * proxy.offset);
        let proxy_of = |bone: usize| {
            let mut above = host.lineage(bone).take_while(|&above| above != stump.bone());
            above.find_map(|above| proxies.iter().find(|it| it.driver == above)).map_or(limb.bone(), |it| it.bone)
        };
        let proxies = rim_bones(stump).into_iter().map(|bone| (bone, proxy_of(bone))).collect();

        let rotation = Quat::from_rotation_arc(Vec3::Z, normal);
        let own = Outline::new(&limb.face.rim, Affine3A::IDENTITY, rotation)?;
        let stump = Outline::new(&stump.face.rim, to_limb, Quat::from_rotation_arc(normal, stump_normal) * rotation)?;
        let shifts =
            own.corners.iter().map(|it| own.place(it.vertex.position) - stump.place(stump.at(it.angle).position));
        let shift = shifts.map(Vec3::length).fold(0.0, f32::max);
        let band = (BAND_RADII * radius).max(2.0 * shift).min(MAX_BAND_FRACTION * limb.reach());
        band.is_normal().then_some(Self { own, stump, proxies, rest, band })
    }

    /// One of the limb's meshes, joined to the stump. `None` if it stays as it is.
    pub fn reshape(&self, BoundMesh { mesh, binding }: BoundMesh) -> Option<SkinnedMesh> {
        let bound = BoundSeam {
            seam: self,
            at_rest: binding.matrices(&self.rest),
            binds: self.proxies.iter().filter_map(|&(bone, proxy)| Some((bone, binding.bind_of(proxy)?))).collect(),
            corners: self.own.corners.iter().enumerate().map(|(index, it)| (it.vertex.key, index)).collect(),
            reach: self.own.corners.iter().map(|it| it.vertex.position.length()).fold(0.0, f32::max) + self.band,
        };
        let mut reshaped = mesh.clone();
        let mut has_changed = false;
        for (index, surface) in reshaped.surfaces.iter_mut().enumerate() {
            if bound.touches(surface) {
                *surface = bound.reshape(surface, index + 1 == mesh.surfaces.len());
                has_changed = true;
            }
        }
        // Their vertices have other numbers now.
        reshaped.boundaries.clear();
        has_changed.then_some(reshaped)
    }

    /// `None` outside the band.
    fn pull(&self, point: Vec3) -> Option<Pull> {
        let local = self.own.rotation.inverse() * (point - self.own.center);
        let [own, on_stump] = [&self.own, &self.stump].map(|outline| outline.at(local.truncate().to_angle()));
        // What lies within the rim, as an arm in its sleeve does, is scaled with it.
        let depth = (local.truncate().length() / own.position.truncate().length()).min(1.0);
        let away = local - own.position * depth;
        let fraction = Some(away.length() / self.band).filter(|fraction| *fraction < 1.0)?;
        let target = self.stump.place(on_stump.position * depth) + self.own.rotation * away;
        Some(Pull {
            target,
            strength: 1.0 - smoothstep(fraction),
            on_stump,
            normal: Some(self.own.rotation * own.normal),
        })
    }

    /// The pull that puts a vertex on the stump's rim.
    fn pull_to_rim(&self, angle: f32) -> Pull {
        let on_stump = self.stump.at(angle);
        Pull { target: self.stump.place(on_stump.position), strength: 1.0, on_stump, normal: None }
    }
}

impl BoundSeam<'_> {
    /// Whether any of the surface is in the band.
    fn touches(&self, surface: &MeshSurface) -> bool {
        let center = Vec3A::from(self.seam.own.center);
        let is_near = |[min, max]: [Vec3A; 2]| center.max(min).min(max).distance(center) < self.reach;
        let near = surface.meshlets().iter().filter(|meshlet| is_near(meshlet.skinned_bounds(&self.at_rest)));
        near.flat_map(|it| &it.vertices).any(|&it| self.seam.pull(surface.skinned(it, &self.at_rest)).is_some())
    }

    fn reshape(&self, surface: &MeshSurface, is_cap: bool) -> MeshSurface {
        let seam = self.seam;
        let mut weld = Weld::new(&seam.own, &seam.stump, is_cap);
        let mut reshaped = Packing::tight(surface).reshaped(|vertices, vertex| {
            let position = vertices.position(0, vertex);
            let point = vertices.influences(vertex).skin(position, &self.at_rest);
            let pull = match self.corners.get(&weld_key(position)) {
                _ if point.distance(seam.own.center) > self.reach => None,
                Some(&corner) => Some(seam.pull_to_rim(weld.add_rim_vertex(vertex as u32, corner))),
                None => seam.pull(point),
            };
            pull.into_iter().for_each(|pull| self.apply(&pull, vertices, vertex, is_cap));
        });
        weld.close(&mut reshaped, |vertices, vertex, angle| {
            self.apply(&seam.pull_to_rim(angle), vertices, vertex, is_cap)
        });
        reshaped
    }

    fn apply(&self, pull: &Pull, vertices: &mut Vertices, vertex: usize, is_cap: bool) {
        let (own, rest) = (vertices.influences(vertex), 1.0 - pull.strength);
        let bind_of = |bone: usize| self.binds.iter().find(|bind| bind.0 == bone).map(|bind| bind.1);
        let taken = pull.on_stump.weights().filter_map(|(bone, it)| Some((bind_of(bone)?, it * pull.strength)));
        let influences = match vertices.format.weights {
            slots if slots > 0 && !self.binds.is_empty() => Influences::new(own.scaled(rest).chain(taken), slots),
            _ => own,
        };
        let point = own.skin(vertices.position(0, vertex), &self.at_rest) * rest + pull.target * pull.strength;
        let (to_model, to_mesh) = (own.basis(&self.at_rest), influences.basis(&self.at_rest).inverse());
        let position = to_mesh * (point - influences.skin(Vec3::ZERO, &self.at_rest));
        if !position.is_finite() {
            return;
        }
        let from = pull.normal.unwrap_or_else(|| (to_model * vertices.normal(vertex)).normalize_or_zero());
        let to = self.seam.stump.rotation * pull.on_stump.normal;
        // Where the two face apart, one is the inside of a hem.
        let turn = if !is_cap && from.dot(to) > 0.0 { Quat::from_rotation_arc(from, to) } else { Quat::IDENTITY };
        let turn = Mat3::from_quat(Quat::IDENTITY.slerp(turn, pull.strength));
        vertices.transform_frame(vertex, Mat3::from(to_mesh) * turn * Mat3::from(to_model));
        vertices.set_position(vertex, position, rest);
        vertices.set_influences(vertex, influences);
    }
}
