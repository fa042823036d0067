"""From an address to the record that lies there."""

from p3d_cpu.memory import reader
from p3d_cpu.shading import Light
from p3d_software._kernels import layout

view_at = reader(layout.View)
draw_at = reader(layout.Draw)
clip_weights_at = reader(layout.ClipWeights)
instance_at = reader(layout.InstanceData)
stage_at = reader(layout.Stage)
tile_at = reader(layout.Tile)
gbuffer_at = reader(layout.GBuffer)
shadow_at = reader(layout.Shadow)
layer_at = reader(layout.Layer)
peeled_at = reader(layout.Peeled)
cluster_at = reader(layout.Cluster)
light_at = reader(Light)
