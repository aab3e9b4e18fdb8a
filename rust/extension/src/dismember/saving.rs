//! Finds the characters that saved grafts came from.

use std::rc::Rc;

use godot::classes::{PackedScene, ResourceLoader, Skeleton3D};
use godot::prelude::*;
use setpiece_dismember::piece::DonorSource;
use setpiece_dismember::save::{Donor, SaveError, SavedPiece};

use super::piece::{self, Piece, PieceNodes};
use super::skeleton::DismemberableSkeleton;
use super::{overrides, search};
use crate::util::nodes;

/// Gives a pattern of a living character that the test accepts.
pub type Living<'a> = &'a dyn Fn(&dyn Fn(&Piece) -> bool) -> Option<Piece>;

pub struct Donors<'a> {
    own: Rc<Piece>,
    living: Living<'a>,
    found: Vec<(Donor, Rc<Piece>)>,
    /// Scenes that were made only to copy a limb from. They never enter the tree.
    instances: Vec<Gd<Node>>,
}

impl DonorSource<PieceNodes> for Donors<'_> {
    /// The very character if it is still there, else another of its scene, else its scene file.
    fn find(&mut self, donor: Option<&Donor>, limb: &SavedPiece) -> Result<Rc<Piece>, SaveError> {
        let Some(donor) = donor else { return Ok(Rc::clone(&self.own)) };
        if let Some((_, pattern)) = self.found.iter().find(|(known, it)| known == donor && limb.suits(it.anatomy())) {
            return Ok(Rc::clone(pattern));
        }
        let is_alike = |piece: &Piece| {
            let other = piece.view.origin.donor();
            (other.scene == donor.scene && other.skeleton == donor.skeleton) && limb.suits(piece.anatomy())
        };
        let living = (self.living)(&|piece| piece.view.origin.donor() == *donor && is_alike(piece))
            .or_else(|| is_alike(&self.own).then(|| piece::pattern(&self.own)))
            .or_else(|| (self.living)(&is_alike));
        let pattern = Rc::new(living.map_or_else(|| self.instantiate(donor), Ok)?);
        self.found.push((donor.clone(), Rc::clone(&pattern)));
        Ok(pattern)
    }
}

impl<'a> Donors<'a> {
    pub fn new(character: &Piece, living: Living<'a>) -> Self {
        Self { own: Rc::new(piece::pattern(character)), living, found: Vec::new(), instances: Vec::new() }
    }

    /// Reading the text has made sure that the path is of a scene inside the project.
    fn instantiate(&mut self, donor: &Donor) -> Result<Piece, SaveError> {
        if donor.scene.is_empty() {
            return Err(SaveError::DonorWithoutScene);
        }
        let missing = || SaveError::DonorMissing(donor.scene.clone());
        let exists = ResourceLoader::singleton().exists_ex(&donor.scene).type_hint("PackedScene").done();
        let scene = exists.then(|| try_load::<PackedScene>(&donor.scene).ok()).flatten();
        let root = scene.and_then(|scene| scene.instantiate()).ok_or_else(missing)?;
        self.instances.push(root.clone());
        let all = [root.clone()].into_iter().chain(nodes::walk(&root, |_| true));
        let mut skeletons = all.filter_map(|node| node.try_cast::<Skeleton3D>().ok());
        let named = skeletons.find(|skeleton| root.get_path_to(skeleton).to_string() == donor.skeleton);
        let skeleton = named.or_else(|| search::skeleton_in(&root)).ok_or_else(missing)?;
        overrides::make_whole(&skeleton);
        let look = DismemberableSkeleton::look_in(&root).unwrap_or_else(|| self.own.view.meshes.look.clone());
        piece::read(&skeleton, look).map_err(|_| missing())
    }
}

impl Drop for Donors<'_> {
    fn drop(&mut self) {
        self.instances.drain(..).for_each(Gd::free);
    }
}
