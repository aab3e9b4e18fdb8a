//! Calls a body's `PhysicsDirectBodyState3D` without gdext's wrappers.
//!
//! Those take a lock and look the object up at every call, which costs more than all the buoyancy of a crate.

#![allow(unsafe_code, reason = "it calls the engine's C interface")]

use std::marker::PhantomData;
use std::sync::LazyLock;

use godot::classes::PhysicsServer3D;
use godot::prelude::*;
use godot::sys::{self, GDExtensionConstTypePtr, GDExtensionMethodBindPtr, GDExtensionObjectPtr};

/// A method that takes an `A` and returns an `R`, each laid out as the engine passes it by pointer.
pub struct Method<A, R>(GDExtensionMethodBindPtr, PhantomData<fn(A) -> R>);

/// Those of the state. The engine passes every real number as an `f64`.
pub struct Methods {
    pub transform: Method<(), Transform3D>,
    pub is_sleeping: Method<(), bool>,
    pub linear_velocity: Method<(), Vector3>,
    pub angular_velocity: Method<(), Vector3>,
    pub center_of_mass: Method<(), Vector3>,
    pub gravity: Method<(), Vector3>,
    pub linear_damp: Method<(), f64>,
    pub inverse_mass: Method<(), f64>,
    pub inverse_inertia: Method<(), Basis>,
    pub apply_force: Method<Vector3, ()>,
    pub apply_torque: Method<Vector3, ()>,
}

struct Server {
    object: GDExtensionObjectPtr,
    direct_state: Method<u64, usize>,
    mode: Method<u64, i64>,
    layers: Method<u64, i64>,
    methods: Methods,
}

// SAFETY: the pointers are never written to, and the server and its method binds outlive every scene.
unsafe impl Send for Server {}
unsafe impl Sync for Server {}

/// The hashes are those of Godot 4.4's `extension_api.json`, which later versions keep.
static SERVER: LazyLock<Server> = LazyLock::new(|| {
    const STATE: &str = "PhysicsDirectBodyState3D";
    Server {
        object: PhysicsServer3D::singleton().obj_sys(),
        direct_state: Method::find("PhysicsServer3D", "body_get_direct_state", 3_029_727_957),
        mode: Method::find("PhysicsServer3D", "body_get_mode", 2_488_819_728),
        layers: Method::find("PhysicsServer3D", "body_get_collision_layer", 2_198_884_583),
        methods: Methods {
            transform: Method::find(STATE, "get_transform", 3_229_777_777),
            is_sleeping: Method::find(STATE, "is_sleeping", 36_873_697),
            linear_velocity: Method::find(STATE, "get_linear_velocity", 3_360_562_783),
            angular_velocity: Method::find(STATE, "get_angular_velocity", 3_360_562_783),
            center_of_mass: Method::find(STATE, "get_center_of_mass", 3_360_562_783),
            gravity: Method::find(STATE, "get_total_gravity", 3_360_562_783),
            linear_damp: Method::find(STATE, "get_total_linear_damp", 1_740_695_150),
            inverse_mass: Method::find(STATE, "get_inverse_mass", 1_740_695_150),
            inverse_inertia: Method::find(STATE, "get_inverse_inertia_tensor", 2_716_978_435),
            apply_force: Method::find(STATE, "apply_central_force", 2_007_698_547),
            apply_torque: Method::find(STATE, "apply_torque", 3_460_891_852),
        },
    }
});

impl<A, R: Default> Method<A, R> {
    fn find(class: &str, method: &str, hash: i64) -> Self {
        let (class_name, method_name) = (StringName::from(class), StringName::from(method));
        let find = sys::interface_fn!(classdb_get_method_bind);
        // SAFETY: both names live until the call returns.
        let bind = unsafe { find(class_name.string_sys(), method_name.string_sys(), hash) };
        assert!(!bind.is_null(), "this version of Godot has no {class}.{method}");
        Self(bind, PhantomData)
    }

    /// # Safety
    /// `object` must be alive, and of the method's class.
    #[inline(always)]
    unsafe fn call(&self, object: GDExtensionObjectPtr, argument: A) -> R {
        let (arguments, mut result) = ([(&raw const argument) as GDExtensionConstTypePtr], R::default());
        let call = sys::interface_fn!(object_method_bind_ptrcall);
        // SAFETY: `A` and `R` are the method's own types.
        unsafe { call(self.0, object, arguments.as_ptr(), (&raw mut result).cast()) };
        result
    }
}

/// It is only lent, since the engine frees it with its body.
pub struct DirectState {
    object: GDExtensionObjectPtr,
    body: u64,
    server: &'static Server,
}

/// `action` must not run anything that could free the body. `None` if the body is gone, or in no world.
#[inline(always)]
pub fn with_state<R>(body: Rid, action: impl FnOnce(&DirectState, &Methods) -> R) -> Option<R> {
    let (server, body) = (&*SERVER, body.to_u64());
    // SAFETY: the server is alive, and answers an unknown body with null.
    let object = unsafe { server.direct_state.call(server.object, body) } as GDExtensionObjectPtr;
    (!object.is_null()).then(|| action(&DirectState { object, body, server }, &server.methods))
}

impl DirectState {
    #[inline(always)]
    pub fn call<A, R: Default>(&self, method: &Method<A, R>, argument: A) -> R {
        // SAFETY: the server gave out the state just now, and only the state's methods are public.
        unsafe { method.call(self.object, argument) }
    }

    #[inline(always)]
    pub fn get<R: Default>(&self, method: &Method<(), R>) -> R {
        self.call(method, ())
    }

    pub fn mode(&self) -> i64 {
        // SAFETY: the server is alive.
        unsafe { self.server.mode.call(self.server.object, self.body) }
    }

    pub fn layers(&self) -> u32 {
        // SAFETY: the server is alive.
        unsafe { self.server.layers.call(self.server.object, self.body) as u32 }
    }
}
