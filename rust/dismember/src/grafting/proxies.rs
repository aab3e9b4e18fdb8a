//! The band at a seam has to move as the stump's rim does, but only the donor's bones can move it. So each of the host's
//! bones there gets a *proxy*: a bone of the donor that the limb has no use for, or one that already moves as it should.

use glam::Affine3A;

use super::GraftEnd;
use crate::{Binding, BoundMesh, Influences};

/// A bone of the donor that moves the limb's mesh just as one of the host's moves the stump's.
#[derive(Clone, Copy, Debug)]
pub(super) struct Proxy {
    pub bone: usize,
    /// The host's bone.
    pub driver: usize,
    /// From its space to the driver's.
    pub offset: Affine3A,
}

/// `fit` takes the limb to the host's model space, and `is_in_place` says whether a bone already follows as a proxy would.
pub(super) fn choose(
    [limb, stump]: [GraftEnd; 2],
    fit: Affine3A,
    skins: &[BoundMesh],
    is_in_place: impl Fn(&Proxy) -> bool,
) -> Vec<Proxy> {
    let Some((own, other)) = mesh_to_model(limb).zip(mesh_to_model(stump)) else { return Vec::new() };
    // Either rest pose may differ from its bind pose, so it is the meshes that are lined up, and not the bones.
    let between_meshes = other.inverse() * fit * own;
    let proxy = |bone: usize, driver: usize| {
        let offset = to_bone(&stump.face.rim.binding, driver)?
            * between_meshes
            * to_bone(&limb.face.rim.binding, bone)?.inverse();
        Some(Proxy { bone, driver, offset }).filter(|_| offset.is_finite())
    };
    let skins: Vec<_> = skins.iter().filter(|it| it.mesh.cap().format().weights > 0 && !it.mesh.is_empty()).collect();
    let mut is_used = vec![false; limb.anatomy.bones.len()];
    skins.iter().for_each(|skin| skin.mesh.binds().for_each(|bind| is_used[skin.binding.bone(bind)] = true));

    let mut spare = outside_bones(limb, &skins);
    let mut take = |driver: usize| {
        let mut all = spare.iter().enumerate().filter_map(|(index, &bone)| Some((index, proxy(bone, driver)?)));
        let (index, proxy) = all.find(|(_, proxy)| !is_used[proxy.bone] || is_in_place(proxy))?;
        spare.remove(index);
        Some(proxy)
    };
    rim_bones(stump).into_iter().filter(|&bone| bone != stump.bone()).filter_map(&mut take).collect()
}

/// The bones that move a rim, the heaviest first.
pub(super) fn rim_bones(end: GraftEnd) -> Vec<usize> {
    let weights = end.face.rim.outline.iter().flat_map(|vertex| vertex.weights.iter());
    Influences::new(weights, 8).iter().map(|(bone, _)| bone).collect()
}

/// The donor's bones that are not in the limb, and that all its skins know. Those that leave the rim where it is at
/// rest come first, since later cuts measure the skin at rest.
fn outside_bones(limb: GraftEnd, skins: &[&BoundMesh]) -> Vec<usize> {
    let (donor, center) = (limb.anatomy, limb.face.rim.center);
    let shift = |bone: usize| {
        let each = skins.iter().map(|skin| {
            let at_rest = |bone: usize| Some(donor.rig.rest[bone] * to_bone(skin.binding, bone)?);
            let own = at_rest(bone)?;
            Some((own * at_rest(limb.bone()).unwrap_or(own).inverse()).transform_point3(center).distance(center))
        });
        each.sum::<Option<f32>>()
    };
    let outside = (0..donor.bones.len()).filter(|&bone| !donor.is_in_limb(bone, limb.bone()));
    let mut bones: Vec<(usize, f32)> = outside.filter_map(|bone| Some((bone, shift(bone)?))).collect();
    bones.sort_by(|a, b| a.1.total_cmp(&b.1));
    bones.into_iter().map(|(bone, _)| bone).collect()
}

/// Where the bone that was cut has the rim's mesh at rest. If that does not move it, another bone serves.
fn mesh_to_model(end: GraftEnd) -> Option<Affine3A> {
    let at_rest = |bone: usize| Some(end.anatomy.rig.rest[bone] * to_bone(&end.face.rim.binding, bone)?);
    at_rest(end.bone()).or_else(|| at_rest(*rim_bones(end).first()?))
}

fn to_bone(binding: &Binding, bone: usize) -> Option<Affine3A> {
    Some(binding.0[binding.bind_of(bone)?].1)
}
