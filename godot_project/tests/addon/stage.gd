extends "../lightmap/panel.gd"
## One small level with every effect in it, whose outcomes are known.


func add_body(body, shape, position, parent):
	add(body, {"position": position}, parent)
	add(CollisionShape3D.new() if body is Node3D else CollisionShape2D.new(), {"shape": shape}, body)
	return body


func box(size):
	return make(BoxShape3D.new() if size is Vector3 else RectangleShape2D.new(), {"size": size})


## It is in no tree yet. Every node is owned, so that it can be packed.
func new_stage(offset = Vector3.ZERO):
	var stage = make(Node3D.new(), {"name": "Stage", "position": offset})
	add(Camera3D.new(), {"position": Vector3(0, 4, 14)}, stage)
	add(WaterVolume.new(), {"name": "Pond", "size": Vector3(10, 4, 10)}, stage)
	var raft = add_body(RigidBody3D.new(), box(Vector3(2, 0.4, 2)), Vector3(2.5, 0.3, 2.5), stage)
	add(Floater.new(), {"name": "Floater", "density": 250.0}, raft)
	add(WaterPropeller.new(), {"position": Vector3(0, -0.4, 0.8)}, raft)
	add(WaterRudder.new(), {"position": Vector3(0, -0.4, 1.0)}, raft)
	add(WaterDryZone.new(), {"shape": box(Vector3.ONE), "position": Vector3(-3, -3, 3)}, stage)
	var crate = add_body(StaticBody3D.new(), box(Vector3.ONE), Vector3(9, 0.5, 4), stage)
	add(MeshInstance3D.new(), {"mesh": BoxMesh.new()}, crate)
	add(CuttableProp.new(), {"name": "Crate"}, crate)
	var ledge = add_body(StaticBody3D.new(), box(Vector3(2, 0.2, 1)), Vector3(-3, 1, -3), stage)
	ledge.rotation.x = -0.2
	add(WaterCatcher3D.new(), {"name": "Ledge"}, ledge)
	add(WaterfallRoot3D.new(), {"name": "Spring", "position": Vector3(-3, 2, -2.6), "prewarm": false}, stage)
	add_body(StaticBody3D.new(), box(Vector3(12, 1, 12)), Vector3(12, -0.5, 0), stage)
	var knight = add(load(KNIGHT).instantiate(), {"position": Vector3(12, 0, 0)}, stage)
	add(DismemberableSkeleton.new(), {"name": "Fighter"}, knight)

	var flat = add(Node2D.new(), {"position": Vector2(offset.x, offset.z) * 10}, stage)
	add(WaterVolume2D.new(), {"position": Vector2(400, 300)}, flat)
	var plank = add_body(RigidBody2D.new(), box(Vector2(200, 40)), Vector2(500, 270), flat)
	# At a time scale of 0, Godot's 2D physics gives NaN to bodies that overlap.
	plank.collision_mask = 0
	add(Floater2D.new(), {"name": "Floater2D", "density": 1.25}, plank)
	var shelf = add_body(StaticBody2D.new(), box(Vector2(120, 20)), Vector2(100, 200), flat)
	add(WaterCatcher.new(), {"name": "Shelf"}, shelf)
	add(WaterfallRoot.new(), {"name": "Spout", "position": Vector2(100, 50), "prewarm": false}, flat)

	var room = add_room(null, [state("day", bake([Color.WHITE])), state("night", bake([Color.BLUE]))])
	remove_child(room)
	stage.add_child(room)
	for node in stage.find_children("*", "", true, false).filter(_is_unowned):
		node.owner = stage
	return stage


func _is_unowned(node):
	return node.owner == null and node in node.get_parent().get_children()


## Starts a transition, a cut, a graft and a ragdoll. Returns the loose limb.
func stir(stage):
	stage.find_child("Blender").transition_to("night", 1.0)
	var knight = stage.find_child("Fighter")
	knight.attach(knight.sever("UpperArm_L"), "UpperArm_L")
	knight.sever("UpperArm_R").free()
	knight.attach(knight.sever("UpperArm_L"), "UpperArm_R")
	var head = knight.sever("Head")
	knight.ragdoll()
	return head


func check_settled(stage, head):
	for floater in ["Floater", "Floater2D"].map(stage.find_child):
		check_near(floater.get_submerged_volume() / floater.get_volume(), 0.25, 0.01, floater.name + "'s wet share")
	check_near(stage.find_child("Ledge").get_inflow(), 0.1, 1e-4, "the flow onto the ledge")
	check_equal(stage.find_child("Spring").get_falls()[-1].collider, stage.find_child("Pond"), "the fall's end")
	check_near(stage.find_child("Shelf").get_inflow(), 2400.0, 2.4, "the flow onto the shelf")
	check_equal(stage.find_child("Blender").blend, 1.0, "the blend")
	check_near(head.get_center_of_mass().y - stage.position.y, 0.15, 0.2, "the head, on the floor")
	check_near(stage.find_child("Fighter").get_ragdoll_position().y - stage.position.y, 0.25, 0.25, "the hips")
