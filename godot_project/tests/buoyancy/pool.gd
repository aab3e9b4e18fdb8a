extends "../case.gd"
## Builds water and bodies for the buoyancy tests.


func box(size):
	return make(BoxShape3D.new(), {"size": size})


## The floater is the body's child "Floater".
func add_body(shape, mass, position = Vector3.ZERO, floater = {}):
	var body = add(RigidBody3D.new(), {"mass": mass, "position": position})
	add(CollisionShape3D.new(), {"shape": shape}, body)
	if floater != null:
		add(Floater.new(), floater.merged({"name": "Floater"}), body)
	return body


func add_floor(height):
	var ground = add(StaticBody3D.new(), {"position": Vector3(0, height - 0.5, 0)})
	add(CollisionShape3D.new(), {"shape": box(Vector3(40, 1, 40))}, ground)


func add_sea(waves, properties = {}):
	return add(WaterVolume.new(), properties.merged({"size": Vector3(4000, 200, 4000), "waves": waves}))


func one_wave(wavelength, amplitude):
	var waves = WaveSet.new()
	waves.listed_waves.append(make(WaterWave.new(), {"wavelength": wavelength, "amplitude": amplitude}))
	return waves


## A box of single faces with no top, 2 m by 4 m and 1 m deep, whose origin is the middle of its floor.
func add_punt(mass, position = Vector3.ZERO):
	var faces = BoxMesh.new().get_faces()
	var tool = SurfaceTool.new()
	tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	for first in range(0, faces.size(), 3):
		if faces[first].y + faces[first + 1].y + faces[first + 2].y < 1.4:
			for corner in faces.slice(first, first + 3):
				tool.add_vertex((corner + Vector3(0, 0.5, 0)) * Vector3(2, 1, 4))
	return add_body(box(Vector3(2, 0.1, 4)), mass, position, {"hull_mesh": tool.commit()})


func add_block(size, position):
	var block = add(StaticBody3D.new(), {"position": position})
	add(CollisionShape3D.new(), {"shape": box(size)}, block)
	return block


## A plane of 400 m that rises along x by 1 in 20, to the waterline at x = 100.
func add_beach():
	var beach = add_block(Vector3(400, 40, 400), Vector3(100, -20.025, 0))
	beach.rotation.z = atan(0.05)
	return beach


## The range of the surface's height at each place, over that time.
func wave_heights(water, places, time):
	var lows = water.get_surface_heights(places)
	var highs = lows.duplicate()
	for tick in roundi(time * 60):
		await frames(1)
		var heights = water.get_surface_heights(places)
		for index in heights.size():
			lows[index] = minf(lows[index], heights[index])
			highs[index] = maxf(highs[index], heights[index])
	return range(places.size()).map(func(index): return highs[index] - lows[index])
