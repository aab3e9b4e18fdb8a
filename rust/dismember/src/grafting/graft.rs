//! Fits a limb to a stump of another rig, and retargets the host's pose to it.

use glam::{Affine3A, Quat, Vec3};

use super::chain::{Chain, pair_up};
use super::proxies::{self, Proxy};
use super::seam::Seam;
use crate::{Anatomy, BonePoint, BoundMesh, GraftEnd, GraftOffset, SkinnedMesh};

/// How far a graft's rim may be from its stump's, in radii, so that their joints meet. The seam makes up for it.
const MAX_RIM_MISS: f32 = 0.3;

/// How one of the limb's bones follows the host. Offsets lead from its space to the followed bone's.
#[derive(Clone, Copy, Debug)]
enum BoneMapping {
    /// Fixed to a host bone.
    Host { bone: usize, offset: Affine3A },
    /// Turned like a host bone, but at the end of its own parent, so that the limb keeps its shape.
    Turn { bone: usize, offset: Affine3A },
    /// At rest on its own parent.
    Parent,
}

/// How a limb's bones follow those of the host that it is on.
#[derive(Debug)]
pub struct Graft {
    mappings: Vec<BoneMapping>,
    root: usize,
    seam: Option<Seam>,
    /// The factor from the limb's model space to the host's, before the offset.
    pub scale: f32,
    /// What the game has changed about its place.
    pub offset: GraftOffset,
}

/// One of the limb's bones, the host's bone that it follows, and the rotation that lines the two up at rest.
type Link = (usize, usize, Quat);

impl Graft {
    /// The scale that suits a limb to a stump. `present_scale` would leave it as large in the world as it is now.
    pub fn fitting_scale(limb: GraftEnd, stump: GraftEnd, present_scale: f32) -> f32 {
        if are_alike(limb, stump) {
            return 1.0;
        }
        let usable = |scale: f32| Some(scale).filter(|scale| scale.is_normal());
        let present_scale = usable(present_scale).unwrap_or(1.0);
        let by_length = usable(stump.reach() / limb.reach());
        let by_width = stump.face.rim.radius.zip(limb.face.rim.radius).and_then(|(to, from)| usable(to / from));
        let by_length = by_length.or(by_width).unwrap_or(present_scale);
        // A whole limb for a whole limb must be as long, or a leg would miss the ground. Otherwise
        // the median: each measure alone is absurd somewhere, as length is for a head on an elbow.
        if chain_of(limb).len().min(chain_of(stump).len()) >= 3 {
            return by_length;
        }
        let mut scales = [by_length, by_width.unwrap_or(by_length), present_scale];
        scales.sort_by(f32::total_cmp);
        scales[1]
    }

    /// Matches a limb's bones to those that the host has lost at a stump. `skins` are the limb's meshes.
    pub fn new(limb: GraftEnd, stump: GraftEnd, skins: &[BoundMesh], scale: f32, offset: GraftOffset) -> Self {
        let (donor, host, is_alike) = (limb.anatomy, stump.anatomy, are_alike(limb, stump));
        let main = match is_alike {
            true => donor.limb(limb.bone()).map(|bone| (bone, bone, Quat::IDENTITY)).collect(),
            false => link_chains(limb, stump),
        };
        let (rotation, to) = (main[0].2, &stump.face.rim);
        let (anchor, do_joints_meet) = anchor([limb, stump], scale, rotation);
        let is_in_place = is_alike && do_joints_meet;
        let fit = |offset: GraftOffset, rotation: Quat| {
            let size = Affine3A::from_scale_rotation_translation(Vec3::splat(scale), rotation, Vec3::ZERO);
            Affine3A::from_translation(to.center) * offset.transform() * size * Affine3A::from_translation(-anchor)
        };
        let follow = |(bone, driver, rotation): Link, offset: GraftOffset| {
            host.rig.rest[driver].inverse() * fit(offset, rotation) * donor.rig.rest[bone]
        };
        let build = |links: &[Link], offset: GraftOffset| {
            // The skin at the cut is partly moved by the donor's body, for which the host's stands in.
            let is_at_joint = stump.face.cut.location.along == 0.0;
            let holder = host.bones[stump.bone()].parent.filter(|_| is_at_joint).unwrap_or(stump.bone());
            let on_body = |bone: usize| {
                let driver = if is_alike { bone } else { holder };
                BoneMapping::Host { bone: driver, offset: follow((bone, driver, rotation), offset) }
            };
            let mut mappings: Vec<BoneMapping> = (0..donor.bones.len())
                .map(|bone| if donor.is_in_limb(bone, limb.bone()) { BoneMapping::Parent } else { on_body(bone) })
                .collect();
            for &link in links {
                let (bone, is_fixed) = (link.1, link.0 == limb.bone() || (is_in_place && offset.is_identity()));
                let offset = follow(link, offset);
                mappings[link.0] =
                    if is_fixed { BoneMapping::Host { bone, offset } } else { BoneMapping::Turn { bone, offset } };
            }
            Self { mappings, root: limb.bone(), seam: None, scale, offset }
        };

        let branches = (!is_alike).then(|| build(&main, GraftOffset::default()).link_branches(limb, stump, &main));
        let mut graft = build(&[main, branches.unwrap_or_default()].concat(), offset);
        let fit = fit(offset, rotation);
        let proxies = proxies::choose([limb, stump], fit, skins, |proxy| graft.mappings[proxy.bone].is_like(proxy));
        for proxy in &proxies {
            graft.mappings[proxy.bone] = BoneMapping::Host { bone: proxy.driver, offset: proxy.offset };
        }
        graft.seam = Seam::new([limb, stump], fit, &proxies);
        graft
    }

    /// Pairs the side branches of the two limbs, such as fingers, by where they lie once the main chains do.
    fn link_branches(&self, limb: GraftEnd, stump: GraftEnd, main: &[Link]) -> Vec<Link> {
        let (donor, host, host_chain) = (limb.anatomy, stump.anatomy, chain_of(stump));
        let mut fitted = donor.rig.rest.clone();
        self.pose(donor, &host.rig.rest, &mut fitted);
        let place = |(branch, middle)| (branch, donor.skinning_matrix(&fitted, branch).transform_point3(middle));
        let [own, others]: [Vec<_>; 2] =
            [chain_of(limb).branches().map(place).collect(), host_chain.branches().collect()];
        let mut links = Vec::new();
        for (branch, other) in pair_up(&own, &others, 0.3 * stump.reach()) {
            if let Some(&(.., rotation)) = main.iter().find(|link| Some(link.0) == donor.bones[branch].parent) {
                let [own, other] = [(donor, branch), (host, other)]
                    .map(|(anatomy, bone)| Chain::new(anatomy, BonePoint { bone, along: 0.0 }));
                links.extend(own.drivers(&other).into_iter().map(|(bone, driver)| (bone, driver, rotation)));
            }
        }
        links
    }

    /// One of the limb's meshes, joined to the stump. `None` if it stays as it is.
    pub fn reshape(&self, mesh: BoundMesh) -> Option<SkinnedMesh> {
        self.seam.as_ref()?.reshape(mesh)
    }

    /// Writes the pose of the limb's skeleton, in the space of `host_pose`.
    pub fn pose(&self, donor: &Anatomy, host_pose: &[Affine3A], pose: &mut [Affine3A]) {
        for &index in &donor.order {
            let on_parent = |pose: &[Affine3A]| {
                let parent = donor.bones[index].parent.unwrap_or(index);
                pose[parent] * donor.rig.rest[parent].inverse() * donor.rig.rest[index]
            };
            pose[index] = match self.mappings[index] {
                BoneMapping::Host { bone, offset } => host_pose[bone] * offset,
                BoneMapping::Turn { bone, offset } => {
                    Affine3A { translation: on_parent(pose).translation, ..host_pose[bone] * offset }
                }
                BoneMapping::Parent => on_parent(pose),
            };
        }
    }

    /// The host bone that moves the limb's `bone`.
    pub fn driver(&self, bone: usize, donor: &Anatomy) -> Option<usize> {
        donor.lineage(bone).find_map(|bone| self.mappings[bone].driver())
    }

    /// The limb's bone that stands in for the host's `bone`.
    pub fn counterpart(&self, bone: usize, donor: &Anatomy) -> Option<usize> {
        let substitutes =
            |&index: &usize| self.mappings[index].driver() == Some(bone) && donor.is_in_limb(index, self.root);
        donor.order.iter().copied().find(substitutes)
    }
}

impl BoneMapping {
    fn is_like(self, proxy: &Proxy) -> bool {
        matches!(self, Self::Host { bone, offset } if bone == proxy.driver && offset.abs_diff_eq(proxy.offset, 1e-3))
    }

    fn driver(self) -> Option<usize> {
        match self {
            Self::Host { bone, .. } | Self::Turn { bone, .. } => Some(bone),
            Self::Parent => None,
        }
    }
}

fn chain_of(end: GraftEnd<'_>) -> Chain<'_> {
    Chain::new(end.anatomy, end.face.cut.location)
}

/// The point of the limb that goes to the middle of the stump, and whether their joints then meet. Two rigs are cut
/// at different distances from a joint. A head of another rig is left to sit on its rim.
fn anchor([limb, stump]: [GraftEnd; 2], scale: f32, rotation: Quat) -> (Vec3, bool) {
    let (own, other) = (&limb.face.rim, &stump.face.rim);
    let [joint, socket] = [limb, stump].map(|end| end.anatomy.position_of(end.face.cut.location));
    let miss = joint + rotation.inverse() * (other.center - socket) / scale - own.center;
    let most = match own.radius.zip(other.radius) {
        None if are_alike(limb, stump) => f32::MAX,
        Some((radius, _)) if are_alike(limb, stump) || !limb.is_on_midline() => MAX_RIM_MISS * radius,
        _ => 0.0,
    };
    if miss.length() <= most {
        (own.center + miss, true)
    } else {
        (own.center + miss.normalize_or_zero() * most, false)
    }
}

/// Lines the limb's main chain up with the host's, once the donor faces as the host does.
fn link_chains(limb: GraftEnd, stump: GraftEnd) -> Vec<Link> {
    let (donor, host) = (limb.anatomy, stump.anatomy);
    let mut rotation = host.plan.axes * donor.plan.axes.inverse();
    let slant = (rotation * donor.bones[limb.bone()].axis).dot(host.bones[stump.bone()].axis);
    // A head faces the same way on any neck, upright or level.
    let keeps_facing = limb.is_on_midline() && stump.is_on_midline() && slant > -0.6;
    let drivers = chain_of(limb).drivers(&chain_of(stump));
    let link = |(index, &(bone, driver)): (usize, &(usize, usize))| {
        // An ankle keeps its angle, and so does a last bone, whose axis is only a guess.
        let is_last = index + 1 == drivers.len() || host.main_child(driver).is_none();
        let keeps_angle = is_last || is_bent(donor, bone) || (driver != stump.bone() && is_bent(host, driver));
        if !keeps_facing && (index == 0 || !keeps_angle) {
            rotation = swing(rotation * donor.bones[bone].axis, host.bones[driver].axis, host.plan.up()) * rotation;
        }
        (bone, driver, rotation)
    };
    drivers.iter().enumerate().map(link).collect()
}

/// Whether the bone stands at more than 45° to the one before it, at rest.
fn is_bent(anatomy: &Anatomy, bone: usize) -> bool {
    let bone = &anatomy.bones[bone];
    bone.parent.is_some_and(|parent| anatomy.bones[parent].axis.dot(bone.axis) < std::f32::consts::FRAC_1_SQRT_2)
}

/// Whether the two are the same point on the same rig.
fn are_alike(limb: GraftEnd, stump: GraftEnd) -> bool {
    let (a, b) = (&limb.anatomy.rig, &stump.anatomy.rig);
    limb.face.cut.location == stump.face.cut.location
        && a.names == b.names
        && a.rest.iter().zip(&b.rest).all(|(a, b)| a.abs_diff_eq(*b, 1e-3))
}

/// The rotation from one direction to another that rolls least. Between directions that point to
/// opposite sides it turns about the vertical first, so that a left arm on the right stays palm down.
fn swing(from: Vec3, to: Vec3, up: Vec3) -> Quat {
    let is_sideways = |axis: Vec3| axis.dot(up).abs() < 0.9;
    let is_opposite = from.reject_from_normalized(up).dot(to) < 0.0 && from.dot(to) < -0.5;
    let about_face = is_opposite && is_sideways(from) && is_sideways(to);
    let first = if about_face { Quat::from_axis_angle(up, std::f32::consts::PI) } else { Quat::IDENTITY };
    Quat::from_rotation_arc((first * from).normalize(), to) * first
}
