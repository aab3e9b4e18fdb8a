//! A regular grid of nodes, seen from above.

use glam::{IVec2, Vec2};

/// Its nodes are listed in rows along x.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lattice {
    /// The x and z of its first node.
    pub origin: Vec2,
    /// The distance between nodes.
    pub cell: f32,
    /// The nodes along x and z.
    pub size: IVec2,
}

impl Lattice {
    pub fn len(&self) -> usize {
        self.size.element_product() as usize
    }

    #[inline]
    pub fn index(&self, node: IVec2) -> usize {
        (node.y * self.size.x + node.x) as usize
    }

    /// `None` outside it.
    #[inline]
    pub fn checked_index(&self, node: IVec2) -> Option<usize> {
        (node.cmpge(IVec2::ZERO) & node.cmplt(self.size)).all().then(|| self.index(node))
    }

    pub fn nodes(&self) -> impl Iterator<Item = IVec2> + use<> {
        self.nodes_toward(IVec2::ONE)
    }

    /// All nodes, in the order in which something that moves with these signs meets them.
    pub fn nodes_toward(&self, signs: IVec2) -> impl Iterator<Item = IVec2> + use<> {
        let size = self.size;
        let first = IVec2::select(signs.cmplt(IVec2::ZERO), size - 1, IVec2::ZERO);
        (0..size.y).flat_map(move |z| (0..size.x).map(move |x| first + IVec2::new(x, z) * signs))
    }

    /// A place, in cells from the first node.
    #[inline]
    pub fn to_cells(self, place: Vec2) -> Vec2 {
        (place - self.origin) / self.cell
    }

    /// The place of its last node.
    pub fn end(&self) -> Vec2 {
        self.origin + (self.size - 1).as_vec2() * self.cell
    }
}
