"""From an address to the record that lies there."""

from p3d_cpu.memory import reader
from p3d_raytrace._kernels.layout import Instance, View
from p3d_raytrace._kernels.ray_layout import Hit, PbrHit, Rays, Worker

hit_at = reader(Hit)
hits_at = reader(Hit, per_lane=True)
pbr_hit_at = reader(PbrHit)
pbr_hits_at = reader(PbrHit, per_lane=True)
rays_at = reader(Rays)
view_at = reader(View)
worker_at = reader(Worker)
instance_at = reader(Instance)
