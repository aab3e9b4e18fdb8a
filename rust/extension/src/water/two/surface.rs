//! Draws a 2D water as a strip of columns, whose tops the shader moves.

use godot::classes::image::Format;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{
    ArrayMesh, Image, ImageTexture, Material, MeshInstance2D, RenderingServer, ShaderMaterial,
    VisibleOnScreenNotifier2D,
};
use godot::prelude::*;
use setpiece_water::{FoamOffset, Ripples, WaterLayer, Waves};

use super::droplets::Droplets;
use crate::util::connections::Connections;
use crate::util::meshes;
use crate::util::nodes::Handle;
use crate::util::shaders::{self, set_uniform};
use crate::util::units::{PIXELS, to_solver};
use crate::water::material_instance::MaterialInstance;
use crate::water::wave_uniforms;
use crate::world::surfaces::holds::{HoldUniforms, VisibleHold};
use setpiece_buoyancy::Splash;

/// A water as it is to be drawn in this frame.
pub struct SurfaceView2D<'a> {
    /// The size of its water, and how far that lies under the node, in the node's pixels.
    pub size: Vector2,
    pub sinking: f32,
    /// In the solver's units.
    pub width: f32,
    pub waves: Option<Waves>,
    pub ripples: Option<&'a Ripples>,
    pub colors: [Color; 2],
    pub material: Option<&'a Gd<Material>>,
    pub current: f32,
    pub seconds: f64,
}

/// All that changes seldom.
#[derive(Clone, Copy, PartialEq)]
struct SurfaceSettings2D {
    size: Vector2,
    sinking: f32,
    columns: usize,
    colors: [Color; 2],
    material: Rid,
    /// How far the surface may rise, in pixels.
    headroom: f32,
}

pub struct SurfaceRenderer2D {
    strip: Handle<MeshInstance2D>,
    droplets: Droplets,
    notifier: Handle<VisibleOnScreenNotifier2D>,
    _connections: Connections,
    own_material: Gd<ShaderMaterial>,
    material_instance: MaterialInstance,
    heights: Gd<ImageTexture>,
    settings: Option<SurfaceSettings2D>,
    holds: HoldUniforms,
    is_drawn_flat: bool,
    foam: FoamOffset,
}

impl SurfaceRenderer2D {
    /// Also returns the node to add under the water. It calls `on_sight` when it comes into sight.
    pub fn new(on_sight: impl Fn() + 'static) -> (Self, Gd<Node2D>) {
        let (mut root, strip) = (Node2D::new_alloc(), MeshInstance2D::new_alloc());
        root.set_z_index(1);
        let droplets = Droplets::new(&mut root);
        root.add_child(&strip);
        let (notifier, mut connections) = (VisibleOnScreenNotifier2D::new_alloc(), Connections::default());
        connections.add(&notifier, "screen_entered", on_sight);
        root.add_child(&notifier);
        let surface = Self {
            strip: Handle::new(&strip),
            droplets,
            notifier: Handle::new(&notifier),
            _connections: connections,
            own_material: shaders::material("water_2d"),
            material_instance: MaterialInstance::default(),
            heights: ImageTexture::new_gd(),
            settings: None,
            holds: HoldUniforms::default(),
            is_drawn_flat: false,
            foam: FoamOffset::default(),
        };
        (surface, root)
    }

    pub fn splash(&self, position: Vector2, splash: &Splash, color: Color) {
        self.droplets.throw(position, splash.radius * PIXELS, splash.velocity.length() * PIXELS, color);
    }

    /// Returns whether it is in sight.
    pub fn draw(&mut self, view: &SurfaceView2D, holds: Vec<VisibleHold>) -> bool {
        let material =
            self.material_instance.renew(view.material).unwrap_or_else(|| self.own_material.clone().upcast());
        self.arrange(view, &material);
        let material = material.get_rid();
        let origin = view.waves.as_ref().map_or(glam::DVec3::ZERO, |waves| waves.origin().extend(0.0));
        let (carried, time) = self.foam.advance(view.seconds, glam::Vec3::X * view.current / PIXELS, origin);
        set_uniform(material, "water_motion", Vector2::new(carried.x * PIXELS, time));

        let camera = || self.strip.get()?.get_viewport()?.get_camera_2d();
        let eye = || to_solver(camera().map_or(Vector2::ZERO, |camera| camera.get_global_position()));
        self.holds.draw(holds, eye, &[material]);
        self.draw_heights(view, material);
        self.notifier.get().is_some_and(|notifier| notifier.is_on_screen())
    }

    fn draw_heights(&mut self, view: &SurfaceView2D, material: Rid) {
        let ripples = view.ripples.filter(|ripples| ripples.is_moving());
        let is_flat = view.waves.is_none() && ripples.is_none();
        if std::mem::replace(&mut self.is_drawn_flat, is_flat) && is_flat {
            return;
        }
        wave_uniforms::set(material, view.waves.as_ref(), 0.0);
        let heights = ripples.map_or(&[0.0][..], Ripples::heights);
        let bytes = PackedByteArray::from(bytemuck::cast_slice::<f32, u8>(heights));
        let Some(mut image) = Image::create_from_data(heights.len() as i32, 1, false, Format::RF, &bytes) else {
            return;
        };
        // Some OpenGL ES devices have no full floats, and ripples need none.
        image.convert(Format::RH);
        match self.heights.get_width() == heights.len() as i32 {
            true => self.heights.update(&image),
            false => self.heights.set_image(&image),
        }
        set_uniform(material, "ripple_heights", self.heights.get_rid());
    }

    fn arrange(&mut self, view: &SurfaceView2D, material: &Gd<Material>) {
        let settings = SurfaceSettings2D {
            size: view.size,
            sinking: view.sinking,
            columns: Ripples::columns_for(view.width),
            colors: view.colors,
            material: material.get_rid(),
            headroom: (view.waves.as_ref().map_or(0.0, Waves::max_height) + 2.0).ceil() * PIXELS,
        };
        let old = self.settings.replace(settings);
        let Some(mut strip) = self.strip.get().filter(|_| old != Some(settings)) else { return };
        let is_shown = view.size.x * view.size.y > 0.0;
        strip.set_visible(is_shown);
        if old.is_none_or(|old| (old.size, old.columns) != (settings.size, settings.columns)) && is_shown {
            let mesh = columns(view.size, settings.columns);
            strip.set_mesh(&mesh);
            // The node would draw the new mesh only in the next frame, and the old one is gone.
            RenderingServer::singleton().canvas_item_clear(strip.get_canvas_item());
            RenderingServer::singleton().canvas_item_add_mesh(strip.get_canvas_item(), mesh.get_rid());
        }
        let rect = Rect2::new(Vector2::new(-view.size.x / 2.0, 0.0), view.size).grow(settings.headroom);
        RenderingServer::singleton().canvas_item_set_custom_rect_ex(strip.get_canvas_item(), true).rect(rect).done();
        strip.set_position(Vector2::DOWN * view.sinking);
        if let Some(mut notifier) = self.notifier.get() {
            notifier.set_rect(Rect2 { position: rect.position + Vector2::DOWN * view.sinking, ..rect });
        }
        strip.set_material(material);
        set_uniform(settings.material, "water_shallow", view.colors[0]);
        set_uniform(settings.material, "water_deep", view.colors[1]);
        set_uniform(settings.material, "water_size", view.size);
        self.is_drawn_flat = false;
        self.holds = HoldUniforms::default();
    }
}

fn columns(size: Vector2, count: usize) -> Gd<ArrayMesh> {
    let ends = |column: usize| [0.0, 1.0].map(|y| Vector2::new(column as f32 / (count - 1) as f32, y));
    let uvs: PackedVector2Array = (0..count).flat_map(ends).collect();
    let positions: PackedVector2Array = uvs.as_slice().iter().map(|&uv| (uv - Vector2::new(0.5, 0.0)) * size).collect();
    let slots = [(ArrayType::VERTEX, positions.to_variant()), (ArrayType::TEX_UV, uvs.to_variant())];
    meshes::from_slots(PrimitiveType::TRIANGLE_STRIP, &slots)
}
