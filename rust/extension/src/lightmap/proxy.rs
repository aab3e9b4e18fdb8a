//! Shows another bake in place of a LightmapGI's own.
//!
//! The swap is made in the RenderingServer alone. The node's `light_data` is never touched, so no
//! save or copy of the scene can pick up the blend, and two instances of a room blend apart.

use std::cell::Cell;
use std::rc::Rc;

use godot::classes::lightmap_gi_data::ShadowmaskMode;
use godot::classes::{LightmapGi, LightmapGiData, RenderingServer, TextureLayered, VisualInstance3D};
use godot::prelude::*;

use super::bake::BakedMesh;
use crate::util::connections::Connections;
use crate::util::nodes::Handle;

/// Holds a LightmapGI to another bake, until this is dropped.
pub struct ProxyLightmap {
    node: Handle<LightmapGi>,
    data: Gd<LightmapGiData>,
    shadowmask_mode: ShadowmaskMode,
    /// A texture was imported again, or the node has handed out its own charts again.
    is_stale: Rc<Cell<bool>>,
    connections: Connections,
    /// Whether another has taken its place, so that the node's own bake is not to come back.
    is_replaced: bool,
}

impl ProxyLightmap {
    /// Shows `data` in place of `old`, or of the node's own. No mesh has its light yet.
    pub fn new(node: &mut Gd<LightmapGi>, data: Gd<LightmapGiData>, old: Option<Self>) -> Self {
        node.set_base(data.get_rid());
        old.into_iter().for_each(|mut old| old.is_replaced = true);
        let mut proxy = Self {
            node: Handle::new(node),
            data,
            shadowmask_mode: node.get_shadowmask_mode(),
            is_stale: Rc::default(),
            connections: Connections::default(),
            is_replaced: false,
        };
        proxy.end_on(node, "tree_entered");
        proxy
    }

    /// Shows a bake as it is.
    pub fn of_bake(node: &mut Gd<LightmapGi>, data: &Gd<LightmapGiData>) -> Self {
        let proxy = Self::new(node, data.clone(), None);
        let users: Vec<Variant> = Vec::from(&data.get("user_data").try_to::<VarArray>().unwrap_or_default());
        let mut assign_chart = chart_assigner(node);
        for [path, rect, slice, sub_instance] in users.as_chunks::<4>().0 {
            let Some(user) = node.get_node_or_null(&path.to::<NodePath>()) else { continue };
            assign_chart(
                user,
                &BakedMesh { node: String::new(), sub_instance: sub_instance.to() },
                rect.to(),
                slice.to(),
            );
        }
        proxy
    }

    /// It is no longer good once the texture has changed.
    pub fn depend_on(&mut self, texture: &Gd<TextureLayered>) {
        self.end_on(texture, "changed");
    }

    fn end_on<T: Inherits<Object>>(&mut self, emitter: &Gd<T>, signal: &'static str) {
        let is_stale = Rc::clone(&self.is_stale);
        self.connections.add(emitter, signal, move || is_stale.set(true));
    }

    /// False once the node has been given a bake of its own again, as after baking in the editor.
    fn is_shown_by(&self, node: &Gd<LightmapGi>) -> bool {
        Handle::new(node) == self.node && node.get_base() == self.data.get_rid()
    }

    pub fn is_good_for(&self, node: &Gd<LightmapGi>) -> bool {
        self.is_shown_by(node) && !self.is_stale.get() && node.get_shadowmask_mode() == self.shadowmask_mode
    }
}

/// What has a mesh of a node drawn with a rectangle and a slice of the bake that `lightmap` shows.
pub fn chart_assigner(lightmap: &Gd<LightmapGi>) -> impl FnMut(Gd<Node>, &BakedMesh, Rect2, i32) + use<> {
    let (mut server, lightmap) = (RenderingServer::singleton(), lightmap.get_instance());
    move |user, mesh, rect, slice| {
        let instance = match user.try_cast::<VisualInstance3D>() {
            Ok(visual) => visual.get_instance(),
            Err(mut user) if user.has_method("get_bake_mesh_instance") && !mesh.is_missing_from(&user) => {
                user.call("get_bake_mesh_instance", &[mesh.sub_instance.to_variant()]).try_to().unwrap_or(Rid::Invalid)
            }
            Err(_) => Rid::Invalid,
        };
        if instance.is_valid() {
            server.instance_geometry_set_lightmap(instance, lightmap, rect, slice);
        }
    }
}

impl Drop for ProxyLightmap {
    fn drop(&mut self) {
        if let Some(mut node) = self.node.get().filter(|node| !self.is_replaced && self.is_shown_by(node)) {
            node.set_base(Rid::Invalid);
            let own = node.get_light_data();
            node.set_light_data(own.as_ref());
        }
        // Freeing an instance makes the renderer take that in now. If the level is being freed,
        // Compatibility would else come to it when the bake has gone.
        let mut server = RenderingServer::singleton();
        let instance = server.instance_create();
        server.free_rid(instance);
    }
}
