"""From an address to the record that lies there."""

from p3d_cpu.memory import reader
from p3d_raytrace._kernels import layout

build_at = reader(layout.Build)
hit_at = reader(layout.Hit)
hits_at = reader(layout.Hit, per_lane=True)
pbr_hit_at = reader(layout.PbrHit)
pbr_hits_at = reader(layout.PbrHit, per_lane=True)
rays_at = reader(layout.Rays)
view_at = reader(layout.View)
worker_at = reader(layout.Worker)
instance_at = reader(layout.Instance)
