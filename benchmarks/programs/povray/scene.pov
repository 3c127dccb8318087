// A still life with the usual ingredients: solid geometry, glass, reflection,
// procedural textures, a soft light and enough objects to need bounding boxes.
#version 3.7;
global_settings { assumed_gamma 1.0 max_trace_level 6 }

camera { location <0, 3.2, -7.5> look_at <0, 0.8, 0> angle 50 }
light_source { <-6, 9, -7> rgb 0.8 area_light x, z, 3, 3 adaptive 1 }
light_source { <7, 5, -3> rgb <0.3, 0.3, 0.4> }
sky_sphere { pigment { gradient y color_map { [0 rgb 0.8] [1 rgb <0.2, 0.3, 0.8>] } } }

plane { y, 0 pigment { checker rgb 0.9, rgb 0.2 } finish { reflection 0.15 } }

sphere {
  <-1.8, 1, -0.8>, 1
  pigment { rgbf <0.9, 1, 0.95, 0.9> }
  finish { specular 0.8 roughness 0.005 reflection 0.1 }
  interior { ior 1.5 }
}

difference {
  intersection { box { -1, 1 } sphere { 0, 1.35 } }
  cylinder { -2 * x, 2 * x, 0.5 }
  cylinder { -2 * z, 2 * z, 0.5 }
  pigment { marble turbulence 0.8 color_map { [0 rgb 1] [1 rgb <0.2, 0.3, 0.2>] } }
  rotate 30 * y
  translate <0.6, 1, 1.2>
}

torus {
  0.8, 0.25
  pigment { rgb <0.9, 0.6, 0.2> }
  normal { bumps 0.3 scale 0.1 }
  finish { metallic specular 0.6 reflection 0.4 }
  translate <1.7, 0.25, -1.6>
}

blob {
  threshold 0.5
  sphere { <0, 0.5, 0>, 0.9, 1 }
  sphere { <0.3, 1.3, 0>, 0.7, 1 }
  pigment { granite color_map { [0 rgb <0.6, 0.1, 0.1>] [1 rgb 0.9] } }
  translate <2.8, 0, 1>
}

#for (Step, 0, 39)
  cone {
    0, 0.15, 0.7 * y, 0.03
    pigment { wood turbulence 0.1 scale 0.05 }
    translate 3.8 * x
    rotate 9 * Step * y
  }
#end
