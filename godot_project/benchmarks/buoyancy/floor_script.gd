extends Node
## The floor: it only reads each body's state, and applies one force.

var bodies: Array[RID] = []
var sum := Vector3.ZERO


func _physics_process(_delta: float) -> void:
	for body: RID in bodies:
		var state := PhysicsServer3D.body_get_direct_state(body)
		sum = state.transform.origin + state.linear_velocity + state.angular_velocity
		state.apply_force(Vector3.UP * 1e-3, Vector3.RIGHT)
