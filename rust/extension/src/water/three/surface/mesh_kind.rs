//! Chooses the surface's mesh.

use std::rc::Rc;
use std::sync::Arc;

use glam::Vec3Swizzles;
use godot::builtin::math::ApproxEq;
use godot::classes::Mesh;
use godot::prelude::*;
use setpiece_water::{RiverCourse, SurfaceMesh};

use super::view::SurfaceView3D;
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::units::{to_vec3a, to_vector3};
use crate::world::surfaces::meshes;

/// What the surface's mesh is made from.
#[derive(Clone)]
pub enum SurfaceMeshKind {
    Nothing,
    Sheet { size: Vector2, cells: u32 },
    Grid { levels: u32 },
    River { course: Arc<RiverCourse>, transform: Transform3D, is_fine: bool },
}

/// A box about all the water, in its node's space.
pub fn local_bounds(view: &SurfaceView3D) -> Aabb {
    let reach = view.headroom();
    if view.river().is_some() {
        return view.transform.affine_inverse() * view.aabb().grow(reach);
    }
    let scale = view.transform.basis.get_scale().abs().coord_max(Vector3::splat(1e-6));
    let size = to_vector3(view.size());
    let bounds = Aabb::new(size * Vector3::new(-0.5, -1.0, -0.5), size).grow(reach);
    Aabb::new(bounds.position / scale, bounds.size / scale)
}

impl SurfaceMeshKind {
    /// A surface that `has_wakes` needs vertices to show them.
    pub fn of(view: &SurfaceView3D, places_grid: bool, has_wakes: bool) -> Self {
        let (size, length) = (view.size(), view.size().xz().max_element());
        match view.river() {
            _ if !view.shows_surface || !view.transform.affine_inverse().is_finite() => Self::Nothing,
            Some(river) => Self::River {
                course: Arc::clone(&river.course),
                transform: view.transform,
                is_fine: has_wakes && !view.is_low_quality,
            },
            None if size.min_element() <= 0.0 => Self::Nothing,
            None if places_grid && (view.waves.is_some() || has_wakes) => {
                Self::Grid { levels: SurfaceMesh::levels_for(length) }
            }
            None => {
                let size = (size / to_vec3a(view.transform.basis.get_scale().abs())).xz();
                let cells = if view.waves.is_some() { (4.0 * length).clamp(16.0, 255.0) } else { 1.0 };
                Self::Sheet { size: size.to_engine(), cells: cells as u32 }
            }
        }
    }

    pub fn mesh(&self) -> Option<Rc<Gd<Mesh>>> {
        Some(match self {
            Self::Nothing => return None,
            Self::Sheet { size, cells } => Rc::new(meshes::sheet(*size, *cells)),
            Self::Grid { levels } => meshes::grid(*levels),
            Self::River { course, transform, is_fine } => {
                Rc::new(meshes::upload(SurfaceMesh::ribbon(course, transform.to_glam().inverse(), *is_fine)))
            }
        })
    }
}

impl PartialEq for SurfaceMeshKind {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Nothing, Self::Nothing) => true,
            (Self::Sheet { size, cells }, Self::Sheet { size: other_size, cells: other_cells }) => {
                size.approx_eq(other_size) && cells == other_cells
            }
            (Self::Grid { levels }, Self::Grid { levels: other_levels }) => levels == other_levels,
            (
                Self::River { course, transform, is_fine },
                Self::River { course: other_course, transform: other_transform, is_fine: other_is_fine },
            ) => Arc::ptr_eq(course, other_course) && (transform, is_fine) == (other_transform, other_is_fine),
            _ => false,
        }
    }
}
