//! Operations on a piece by bone name, with messages for what cannot be done.
//!
//! A graft's bones are named `<stump>/<its own name>`. Godot allows no slash in a bone's name,
//! so these are unique, and they stay the same for as long as the graft is on that stump.

use godot::global::Error;
use godot::prelude::*;
use setpiece_dismember::{Cut, Wound};

use super::piece::{Piece, Refusal};
use crate::convert::{ToEngine, ToGlam};

/// A cut at the very end of a bone would free a sliver.
const FARTHEST_ALONG: f32 = 0.98;

/// A bone of a piece or of one of its grafts.
#[derive(Clone)]
pub struct Address {
    pub path: Vec<usize>,
    pub bone: usize,
}

/// A limb that has just come off, and the name of the stump that it left.
pub struct Severed {
    pub stump: StringName,
    pub piece: Piece,
}

impl Piece {
    pub fn name_of(&self, path: &[usize], bone: usize) -> StringName {
        let stumps = (0..path.len())
            .map(|depth| (self.at(&path[..depth]), self.at(&path[..depth]).mounts[path[depth]].stump.bone));
        let names: Vec<&str> =
            stumps.chain([(self.at(path), bone)]).map(|(piece, bone)| piece.anatomy.rig.names[bone].as_str()).collect();
        names.join("/").as_str().into()
    }

    pub fn find(&self, name: &StringName) -> Result<Address, String> {
        let name = name.to_string();
        let unknown = |piece: &Self| {
            let likeness = |other: &str| GString::from(&name.to_lowercase()).similarity(&other.to_lowercase());
            let mut names: Vec<&str> = piece.anatomy.rig.names.iter().map(String::as_str).collect();
            names.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
            names.truncate(6);
            format!(
                "There is no bone '{name}'. Use a name from `pick` or from the skeleton. The nearest are {}.",
                names.join(", ")
            )
        };
        let bone_in = |piece: &Self, step: &str| {
            piece.anatomy.rig.names.iter().position(|name| name == step).ok_or_else(|| unknown(piece))
        };
        let (stumps, last) = name.rsplit_once('/').unwrap_or(("", &name));
        let mut path = Vec::new();
        for step in stumps.split('/').filter(|step| !step.is_empty()) {
            let (piece, bone) = (self.at(&path), bone_in(self.at(&path), step)?);
            path.push(piece.mounts.iter().position(|mount| mount.stump.bone == bone).ok_or_else(|| unknown(self))?);
        }
        Ok(Address { bone: bone_in(self.at(&path), last)?, path })
    }

    /// If the place is gone but a graft has a bone in its stead, that bone.
    fn stand_in(&self, address: &Address, along: f32) -> Option<Address> {
        let piece = self.at(&address.path);
        let stump = piece.region.stump_over(Cut { bone: address.bone, along }, &piece.anatomy)?;
        let index = piece.mount_at(stump.cut)?;
        let mount = &piece.mounts[index];
        let bone = mount.graft.counterpart(address.bone, &mount.piece.anatomy)?;
        Some(Address { path: [&address.path[..], &[index]].concat(), bone })
    }

    /// Whether the bone's end is gone, and no graft has taken its place.
    pub fn is_severed(&self, address: &Address) -> bool {
        let piece = self.at(&address.path);
        let end = Cut { bone: address.bone, along: 1.0 };
        if piece.region.holds(end, &piece.anatomy) {
            return false;
        }
        let mut lineage = piece.anatomy.lineage(address.bone).map(|bone| Address { bone, path: address.path.clone() });
        lineage.find_map(|address| self.stand_in(&address, 1.0)).is_none_or(|address| self.is_severed(&address))
    }

    /// The stumps that have no graft, with the path of the piece that each is on.
    pub fn open_stumps(&self) -> Vec<(Vec<usize>, Wound)> {
        let all = self.all().into_iter().flat_map(|(path, piece)| {
            let open = piece.region.stumps.iter().filter(|stump| piece.mount_at(stump.cut).is_none());
            open.map(move |stump| (path.clone(), *stump))
        });
        all.collect()
    }

    pub fn find_open_stump(&self, name: &StringName) -> Result<(Vec<usize>, Wound), (Error, String)> {
        let address = self.find(name).map_err(|message| (Error::ERR_DOES_NOT_EXIST, message))?;
        let stumps = self.open_stumps();
        let stump_at = |address: &Address| {
            stumps.iter().find(|(path, stump)| *path == address.path && stump.cut.bone == address.bone).cloned()
        };
        let mut addresses = std::iter::successors(Some(address), |address| self.stand_in(address, 1.0));
        addresses.find_map(|address| stump_at(&address)).ok_or_else(|| {
            let open: Vec<String> =
                stumps.iter().map(|(path, stump)| self.name_of(path, stump.cut.bone).to_string()).collect();
            (Error::ERR_ALREADY_IN_USE, format!("'{name}' is no open stump. Sever it first, or use one of {open:?}."))
        })
    }

    pub fn sever_named(&mut self, name: &StringName, along: f32) -> Result<Severed, String> {
        if !(0.0..=1.0).contains(&along) {
            return Err(format!(
                "`along` cannot be {along}. Give a value from 0, the joint of '{name}', to 1, its far end."
            ));
        }
        let along = along.min(FARTHEST_ALONG);
        let addresses = std::iter::successors(Some(self.find(name)?), |address| self.stand_in(address, along));
        let Address { path, bone } = addresses.last().expect("it starts with one");
        let piece = self.at_mut(&path);
        if along == 0.0 && piece.anatomy.bones[bone].parent.is_none() {
            return Err(format!("'{name}' is the root bone, so nothing would stay. Sever a bone below it."));
        }
        let start = piece.region.start_of(bone);
        match (piece.sever(Cut { bone, along: along.max(start) }), path.split_last()) {
            (Ok(piece), _) => Ok(Severed { stump: self.name_of(&path, bone), piece }),
            (Err(Refusal::NothingWouldStay), Some((&mount, host))) => {
                let stump = self.name_of(host, self.at(host).mounts[mount].stump.bone);
                Ok(Severed { stump, piece: self.at_mut(host).unmount(mount) })
            }
            (Err(Refusal::NothingWouldStay), None) => {
                Err(format!("A cut there would take the whole limb. Cut farther down than '{name}'."))
            }
            (Err(Refusal::AlreadySevered), _) => {
                Err(format!("'{name}' is already severed. Check `is_severed` first, or attach a limb."))
            }
            (Err(Refusal::NothingToFree), _) => Err(format!(
                "No part of the mesh lies beyond that cut of '{name}'. Cut a bone that moves the mesh, or nearer its joint."
            )),
        }
    }

    /// The result of `pick`, as scripts get it.
    pub fn pick_named(&self, from: Vector3, to: Vector3) -> VarDictionary {
        let Some((path, hit)) = self.pick([from.to_glam(), to.to_glam()]) else { return VarDictionary::new() };
        vdict! {
            "bone" => &self.name_of(&path, hit.place.bone),
            "along" => hit.place.along,
            "position" => from.lerp(to, hit.fraction),
            "normal" => hit.normal.to_engine(),
        }
    }

    /// The bone of this piece itself that moves the one at `address`.
    pub fn leader(&self, address: &Address) -> Option<usize> {
        (0..address.path.len()).rev().try_fold(address.bone, |bone, depth| {
            let mount = &self.at(&address.path[..depth]).mounts[address.path[depth]];
            mount.graft.leader(bone, &mount.piece.anatomy)
        })
    }
}
