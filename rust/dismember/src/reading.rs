//! Works out a character's anatomy from its mesh, in any axes and units.

use glam::{Affine3A, Vec3};

use crate::cutting::{JointCuts, Tissues};
use crate::{Anatomy, BodyPlan, Bone, BoundMesh, Kdop, Rig, body, hierarchy_repair};

impl Anatomy {
    /// Reads the anatomy from the weights of the meshes that are on `rig`.
    pub fn new(rig: Rig, bound_meshes: &[BoundMesh]) -> Self {
        let mut anatomy = Self::bare(rig);
        anatomy.collect_flesh(bound_meshes);
        hierarchy_repair::reparent_ik_bones(&mut anatomy);
        hierarchy_repair::merge_helpers(&mut anatomy);
        anatomy.bones.iter_mut().for_each(|bone| bone.hull = bone.flesh.hull());
        anatomy.update_hierarchy();
        anatomy.volume = anatomy.bones.iter().map(|bone| bone.hull.volume).sum();
        anatomy.size =
            anatomy.bones.iter().flat_map(|bone| bone.flesh.points()).collect::<Kdop>().center_and_size().1.length();
        for bone in anatomy.order.clone() {
            (anatomy.bones[bone].axis, anatomy.bones[bone].length) = anatomy.axis_and_length(bone);
            if let Some(parent) = anatomy.bones[bone].parent {
                anatomy.bones[bone].branch_at = anatomy.branch_at(parent, bone);
            }
        }
        anatomy.plan = body::plan_of(&anatomy);
        anatomy.joint_cuts = JointCuts::new(&anatomy, bound_meshes);
        anatomy.tissues = Tissues::new(&anatomy, bound_meshes);
        anatomy
    }

    /// That of a rigid thing, whose box has a diagonal of `size`.
    pub(crate) fn of_one_bone(size: f32) -> Self {
        let rig =
            Rig { names: vec![String::new()], parents: vec![None], rest: vec![Affine3A::IDENTITY], ..Rig::default() };
        let mut anatomy = Self { order: vec![0], size, ..Self::bare(rig) };
        anatomy.bones[0] = Bone { is_root: true, axis: Vec3::Y, length: size, ..Bone::default() };
        anatomy
    }

    fn bare(rig: Rig) -> Self {
        let bones = (rig.rest.iter().zip(&rig.parents))
            .map(|(rest, &parent)| Bone { parent, joint: rest.translation.into(), ..Bone::default() })
            .collect();
        Self {
            order: Vec::new(),
            rig,
            bones,
            volume: 0.0,
            size: 0.0,
            plan: BodyPlan::default(),
            joint_cuts: JointCuts::default(),
            tissues: Tissues::default(),
        }
    }

    fn collect_flesh(&mut self, bound_meshes: &[BoundMesh]) {
        let (skins, rigid): (Vec<&BoundMesh>, _) =
            bound_meshes.iter().partition(|bound| bound.mesh.cap().format().weights > 0);
        skins.into_iter().for_each(|bound| self.add_flesh(bound));
        for bone in 0..self.bones.len() {
            let is_under_skin = self.lineage(bone).any(|above| self.bones[above].has_flesh());
            self.bones[bone].is_under_skin = is_under_skin;
        }
        for bound in rigid {
            if !self.carries_props(bound.binding.bone(0)) {
                self.add_flesh(bound);
            }
        }
    }

    fn add_flesh(&mut self, BoundMesh { mesh, binding }: &BoundMesh) {
        let matrices = binding.matrices(&self.rig.rest);
        for (bind, kdop) in mesh.flesh() {
            self.bones[binding.bone(bind)].flesh.extend(kdop.transformed_points(matrices[bind]));
        }
        for range in mesh.meshlets().flat_map(|meshlet| &meshlet.weight_ranges) {
            let max_weight = &mut self.bones[binding.bone(range.bind)].max_weight;
            *max_weight = max_weight.max(range.max);
        }
    }

    /// A bone points at its children if the limb goes on in them, which a head's does not in its
    /// eyes or jaw. Otherwise it points through its own flesh.
    fn axis_and_length(&self, index: usize) -> (Vec3, f32) {
        let bone = &self.bones[index];
        let offsets = bone.flesh.points().map(|point| point - bone.joint);
        let extent = |axis: Vec3| offsets.clone().map(|offset| offset.dot(axis)).fold(0.0, f32::max);
        let reach = offsets.clone().map(Vec3::length).fold(0.0, f32::max);
        let children = self.fleshed_children(index).map(|child| &self.bones[child]);
        let (sum, weight) = children.fold((Vec3::ZERO, 0.0), |(sum, weight), child| {
            let fraction = child.limb_volume.max(1e-20);
            (sum + (child.joint - bone.joint) * fraction, weight + fraction)
        });
        let (onward, distance) = (sum / weight).normalize_and_length();
        let goes_on =
            weight > bone.hull.volume || (weight > 0.05 * bone.hull.volume && distance > 0.6 * extent(onward));
        if goes_on && distance > (0.2 * reach).max(1e-4 * self.size) {
            return (onward, distance);
        }
        let to_flesh = bone.hull.center - bone.joint;
        let inherited = bone.parent.map_or(Vec3::Y, |parent| self.bones[parent].axis);
        let axis =
            if reach > 0.0 && to_flesh.length() > 0.1 * reach { to_flesh.normalize_or(inherited) } else { inherited };
        (axis, extent(axis).max(1e-3 * self.size).max(1e-9))
    }

    /// A bone's continuation leaves with any cut of it, even if it lies beside the bone's end.
    fn branch_at(&self, parent: usize, child: usize) -> f32 {
        let goes_on = self.bones[child].limb_volume > self.bones[parent].hull.volume;
        if goes_on && self.main_child(parent) == Some(child) {
            1.0
        } else {
            self.bone_point(parent, self.bones[child].joint).along
        }
    }
}
