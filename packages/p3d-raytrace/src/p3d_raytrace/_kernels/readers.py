"""From an address to the record that lies there."""

from p3d_cpu.memory import reader
from p3d_cpu.uploads import Level
from p3d_raytrace._kernels import layout

build_at = reader(layout.Build)
draw_at = reader(layout.Draw)
facet_at = reader(layout.Facet)
instance_at = reader(layout.Instance)
level_at = reader(Level)
light_at = reader(layout.Light)
rays_at = reader(layout.Rays)
view_at = reader(layout.View)
worker_at = reader(layout.Worker)
