//! Between a surface's arrays and the rows of numbers that the cutter works on.

use godot::classes::mesh::ArrayType;
use godot::prelude::*;
use setpiece_dismember::{Influences, Section, Vertices};

use crate::meshes::{self, SurfaceArrays};

/// The arrays of a surface, then those of each of its blend shapes.
pub type Sheets = Vec<VarArray>;

/// One array's numbers within a row.
#[derive(Clone, Copy)]
struct Column {
    /// 0 for the surface itself, then its blend shapes.
    sheet: usize,
    slot: usize,
    kind: VariantType,
    start: usize,
    width: usize,
}

pub struct Layout {
    columns: Vec<Column>,
    sheet_count: usize,
    /// 0, 4 or 8.
    pub weights_per_vertex: usize,
}

const POSITION: usize = 0;
const NORMAL: usize = 1;
const UV: usize = 4;
/// The slots before this one hold attributes; then come bones, weights and indices.
const BONES: usize = 10;

impl Layout {
    pub fn read(surface: SurfaceArrays, blend_shapes: impl Iterator<Item = VarArray>) -> (Self, Section) {
        let count = surface.positions.len();
        let bones: PackedInt32Array = meshes::slot(&surface.arrays, ArrayType::BONES);
        let weights: PackedFloat32Array = meshes::slot(&surface.arrays, ArrayType::WEIGHTS);
        let sheets: Sheets = [surface.arrays].into_iter().chain(blend_shapes).collect();

        let positions = (0..sheets.len()).map(|sheet| (sheet, POSITION));
        let attributes = (0..sheets.len()).flat_map(|sheet| (NORMAL..BONES).map(move |slot| (sheet, slot)));
        let (mut columns, mut values, mut width) = (Vec::new(), Vec::new(), 0);
        for (sheet, slot) in positions.chain(attributes) {
            let array = sheets[sheet].get(slot).unwrap_or_default();
            let numbers = to_numbers(&array);
            if !numbers.is_empty() {
                columns.push(Column {
                    sheet,
                    slot,
                    kind: array.get_type(),
                    start: width,
                    width: numbers.len() / count,
                });
                width += numbers.len() / count;
                values.push(numbers);
            }
        }
        let mut rows = Vec::with_capacity(count * width);
        for vertex in 0..count {
            columns
                .iter()
                .zip(&values)
                .for_each(|(column, numbers)| rows.extend(&numbers[vertex * column.width..][..column.width]));
        }

        let weights_per_vertex = bones.len().min(weights.len()) / count.max(1);
        let influences = (0..count).map(|vertex| {
            let slots = vertex * weights_per_vertex..(vertex + 1) * weights_per_vertex;
            Influences::new(
                bones.as_slice()[slots.clone()]
                    .iter()
                    .map(|&bind| bind as u16)
                    .zip(weights.as_slice()[slots].iter().copied()),
            )
        });
        let section = Section::new(Vertices { width, rows, influences: influences.collect() }, surface.triangles);
        (Self { columns, sheet_count: sheets.len(), weights_per_vertex }, section)
    }

    /// Of [`setpiece_dismember::SkinnedMesh::cap`]. Every blend shape shares its one normal.
    pub fn of_cap(blend_shape_count: usize, weights_per_vertex: usize) -> Self {
        let sheet_count = 1 + blend_shape_count;
        let vectors =
            |sheet, slot, start| Column { sheet, slot, kind: VariantType::PACKED_VECTOR3_ARRAY, start, width: 3 };
        let shapes = (0..sheet_count)
            .flat_map(|sheet| [vectors(sheet, POSITION, 3 * sheet), vectors(sheet, NORMAL, 3 * sheet_count)]);
        let uv = Column {
            sheet: 0,
            slot: UV,
            kind: VariantType::PACKED_VECTOR2_ARRAY,
            start: 3 * sheet_count + 3,
            width: 2,
        };
        Self { columns: shapes.chain([uv]).collect(), sheet_count, weights_per_vertex }
    }

    /// A section with no triangles gets one of no area, so that later surfaces keep their numbers.
    pub fn write(&self, section: &Section) -> Sheets {
        let (vertices, indices) =
            if section.triangles.is_empty() { (vec![0], vec![0; 3]) } else { section.compacted() };
        let rows: Vec<&[f32]> = vertices.iter().map(|&vertex| section.row(vertex)).collect();
        let mut sheets: Sheets = (0..self.sheet_count).map(|_| meshes::empty_arrays()).collect();
        for column in &self.columns {
            let cells = rows.iter().map(|row| &row[column.start..][..column.width]);
            sheets[column.sheet].set(column.slot, &from_numbers(column.kind, cells));
        }
        if self.weights_per_vertex > 0 {
            let capacity = vertices.len() * self.weights_per_vertex;
            let (mut bones, mut weights) = (Vec::with_capacity(capacity), Vec::with_capacity(capacity));
            for &vertex in &vertices {
                let kept = &section.influences(vertex).0[..self.weights_per_vertex];
                let total: f32 = kept.iter().map(|slot| slot.1).sum();
                bones.extend(kept.iter().map(|slot| i32::from(slot.0)));
                weights.extend(kept.iter().map(|slot| slot.1 / total));
            }
            sheets[0].set(BONES, &PackedInt32Array::from(bones).to_variant());
            sheets[0].set(BONES + 1, &PackedFloat32Array::from(weights).to_variant());
        }
        sheets[0].set(BONES + 2, &packed(indices.into_iter().map(|index| index as i32)));
        sheets
    }
}

fn to_numbers(array: &Variant) -> Vec<f32> {
    match array.get_type() {
        VariantType::PACKED_VECTOR3_ARRAY => {
            array.to::<PackedVector3Array>().as_slice().iter().flat_map(|v| v.to_array()).collect()
        }
        VariantType::PACKED_VECTOR2_ARRAY => {
            array.to::<PackedVector2Array>().as_slice().iter().flat_map(|v| v.to_array()).collect()
        }
        VariantType::PACKED_COLOR_ARRAY => {
            array.to::<PackedColorArray>().as_slice().iter().flat_map(|c| [c.r, c.g, c.b, c.a]).collect()
        }
        VariantType::PACKED_FLOAT32_ARRAY => array.to::<PackedFloat32Array>().to_vec(),
        VariantType::PACKED_BYTE_ARRAY => {
            array.to::<PackedByteArray>().as_slice().iter().map(|&byte| byte.into()).collect()
        }
        _ => Vec::new(),
    }
}

fn from_numbers<'a>(kind: VariantType, cells: impl Iterator<Item = &'a [f32]>) -> Variant {
    match kind {
        VariantType::PACKED_VECTOR3_ARRAY => packed(cells.map(|cell| Vector3::new(cell[0], cell[1], cell[2]))),
        VariantType::PACKED_VECTOR2_ARRAY => packed(cells.map(|cell| Vector2::new(cell[0], cell[1]))),
        VariantType::PACKED_COLOR_ARRAY => {
            packed(cells.map(|cell| Color::from_rgba(cell[0], cell[1], cell[2], cell[3])))
        }
        VariantType::PACKED_BYTE_ARRAY => packed(cells.flatten().map(|number| number.round() as u8)),
        _ => packed(cells.flatten().copied()),
    }
}

/// Through a `Vec`, which crosses into the engine in one call.
fn packed<T: godot::meta::PackedElement>(items: impl Iterator<Item = T>) -> Variant {
    PackedArray::<T>::from(items.collect::<Vec<T>>()).to_variant()
}
