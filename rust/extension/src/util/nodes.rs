//! Finding nodes, and holding on to them safely.

use std::marker::PhantomData;

use godot::classes::base_material_3d::{Flags, ShadingMode, Transparency};
use godot::classes::geometry_instance_3d::{GiMode, ShadowCastingSetting};
use godot::classes::node::InternalMode;
use godot::classes::object::ConnectFlags;
use godot::classes::{MeshInstance3D, StandardMaterial3D};
use godot::prelude::*;

/// Refers to an object that the user may free at any moment.
pub struct Handle<T>(InstanceId, PhantomData<fn() -> T>);

impl<T: GodotClass> Handle<T> {
    pub fn new(object: &Gd<T>) -> Self {
        Self(object.instance_id(), PhantomData)
    }

    pub fn get(self) -> Option<Gd<T>> {
        Gd::try_from_instance_id(self.0).ok()
    }

    pub fn upcast<Base>(self) -> Handle<Base>
    where
        T: Inherits<Base>,
        Base: GodotClass,
    {
        Handle(self.0, PhantomData)
    }

    /// Its id as the maths crates take it, which is never 0.
    pub fn key(self) -> u64 {
        self.id().to_i64() as u64
    }

    pub fn id(self) -> InstanceId {
        self.0
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Handle<T> {}

impl<T> std::hash::Hash for Handle<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

/// Every `T` below `root`, in tree order, internal ones too.
pub fn descendants<T: Inherits<Node>>(root: &Node) -> Vec<Gd<T>> {
    let found = root.find_children_ex("*").type_(&T::class_id().to_gstring()).owned(false).done();
    found.iter_shared().filter_map(|node| node.try_cast().ok()).collect()
}

/// The user's own nodes below `root`, in tree order, but none below one that `is_entered` refuses.
pub fn walk(root: &Node, is_entered: impl Fn(&Gd<Node>) -> bool) -> impl Iterator<Item = Gd<Node>> {
    let reversed_children = |parent: &Node| parent.get_children().iter_shared().collect::<Vec<_>>().into_iter().rev();
    let mut pending: Vec<Gd<Node>> = reversed_children(root).collect();
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        if node.get_child_count() > 0 && is_entered(&node) {
            pending.extend(reversed_children(&node));
        }
        Some(node)
    })
}

/// The transform from a node's space to an ancestor's, in the tree or out of it. `None` if it is not below that.
pub fn transform_to(node: &Gd<Node3D>, ancestor: &Gd<Node>) -> Option<Transform3D> {
    let mut transform = node.get_transform();
    for above in ancestors(node) {
        if above == *ancestor {
            return Some(transform);
        }
        transform = above.try_cast::<Node3D>().ok()?.get_transform() * transform;
    }
    None
}

/// The user's own children of `parent` that are a `T`.
pub fn children<T: Inherits<Node>>(parent: &Node) -> Vec<Gd<T>> {
    parent.get_children().iter_shared().filter_map(|node| node.try_cast().ok()).collect()
}

/// The parent, its parent, and so on.
pub fn ancestors(node: &Node) -> impl Iterator<Item = Gd<Node>> + use<> {
    std::iter::successors(node.get_parent(), |node| node.get_parent())
}

/// The node itself, and then its ancestors.
pub fn lineage<T: Inherits<Node>>(node: &Gd<T>) -> impl Iterator<Item = Gd<Node>> + use<T> {
    std::iter::successors(Some(node.clone().upcast::<Node>()), |node| node.get_parent())
}

pub fn parent<T: Inherits<Node>>(node: &Node) -> Option<Gd<T>> {
    node.get_parent()?.try_cast().ok()
}

/// Adds a helper that is neither listed, saved nor duplicated.
pub fn add_internal<T: Inherits<Node>>(parent: &mut Node, helper: &Gd<T>) {
    parent.add_child_ex(&helper.clone().upcast::<Node>()).internal(InternalMode::BACK).done();
}

/// Adds a child now, or at the end of the frame if the parent's own are still becoming ready and it takes none. If the
/// parent is gone, the child is freed.
pub fn add_when_ready<T: Inherits<Node>>(parent: Option<Handle<Node>>, child: &Gd<T>) {
    let add = move |child: Gd<Node>| match parent.and_then(Handle::get) {
        Some(mut parent) if child.get_parent().is_none() => parent.add_child(&child),
        Some(_) => {}
        None => child.free(),
    };
    let child = child.clone().upcast();
    if parent.and_then(Handle::get).is_some_and(|parent| parent.is_node_ready()) {
        add(child)
    } else {
        later(&child, add)
    }
}

/// For a parent that may have been freed since the helper was made.
pub fn add_internal_or_free<T: Inherits<Node>>(parent: Handle<T>, helper: Gd<T>) {
    match parent.get() {
        Some(parent) => add_internal(&mut parent.upcast(), &helper),
        None => helper.upcast::<Node>().free(),
    }
}

/// Frees a helper that is not wanted, or makes one that is. A new one is returned, for the caller to add.
pub fn keep_helper<T: Inherits<Node>>(
    helper: &mut Option<Handle<T>>,
    is_wanted: bool,
    make: fn() -> Gd<T>,
) -> Option<Gd<T>> {
    if let Some(old) = helper.take_if(|_| !is_wanted).and_then(Handle::get) {
        old.upcast::<Node>().queue_free();
    }
    (is_wanted && helper.is_none()).then(make).inspect(|new| *helper = Some(Handle::new(new)))
}

/// A mesh node that casts no shadow, and is left out of baked light.
pub fn effect_mesh() -> Gd<MeshInstance3D> {
    let mut node = MeshInstance3D::new_alloc();
    node.set_cast_shadows_setting(ShadowCastingSetting::OFF);
    node.set_gi_mode(GiMode::DISABLED);
    node
}

/// For a mesh that is seen through the scene, whatever its light and fog.
pub fn overlay_material() -> Gd<StandardMaterial3D> {
    let mut material = StandardMaterial3D::new_gd();
    material.set_shading_mode(ShadingMode::UNSHADED);
    material.set_transparency(Transparency::ALPHA);
    material.set_flag(Flags::DISABLE_DEPTH_TEST, true);
    material.set_flag(Flags::DISABLE_FOG, true);
    material
}

/// Runs `action` once the engine has finished what it is doing, if the object still exists.
pub fn later<T: GodotClass>(object: &Gd<T>, action: impl Fn(Gd<T>) + 'static) {
    let handle = Handle::new(object);
    Callable::from_fn("later", move |_| handle.get().into_iter().for_each(&action)).call_deferred(&[]);
}

/// Runs `action` at the start of the next frame, even a paused one, if the node still exists. It must be in the tree.
pub fn next_frame(node: &Gd<Node>, action: impl Fn(Gd<Node>) + 'static) {
    let handle = Handle::new(node);
    let callable = Callable::from_fn("next frame", move |_| handle.get().into_iter().for_each(&action));
    let once = ConnectFlags::ONE_SHOT.to_variant();
    node.get_tree().call("connect", &["process_frame".to_variant(), callable.to_variant(), once]);
}

/// As [`later`], from a worker thread too. `action` runs on the main one.
pub fn later_from_any_thread<T: GodotClass>(object: &Gd<T>, action: impl Fn(Gd<T>) + Send + Sync + 'static) {
    let handle = Handle::new(object);
    Callable::from_sync_fn("later", move |_| handle.get().into_iter().for_each(&action)).call_deferred(&[]);
}

/// Its global transform, or its own if it is in no tree.
pub fn transform_3d(node: &Node3D) -> Transform3D {
    if node.is_inside_tree() { node.get_global_transform() } else { node.get_transform() }
}

pub fn transform_2d(node: &Node2D) -> Transform2D {
    if node.is_inside_tree() { node.get_global_transform() } else { node.get_transform() }
}

pub fn in_editor() -> bool {
    godot::classes::Engine::singleton().is_editor_hint()
}

/// Hides a helper now, and frees it at the end of the frame.
pub fn discard<T: Inherits<Node3D>>(helper: Gd<T>) {
    let mut helper = helper.upcast::<Node3D>();
    helper.hide();
    helper.queue_free();
}
