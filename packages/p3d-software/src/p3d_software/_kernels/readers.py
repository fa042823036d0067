"""From an address to the record that lies there."""

from p3d_cpu.memory import reader
from p3d_cpu.shading import Light
from p3d_software._kernels import layout, tile_layout

view_at = reader(layout.View)
draw_at = reader(layout.Draw)
clip_weights_at = reader(layout.ClipWeights)
instance_at = reader(layout.InstanceData)
stage_at = reader(layout.Stage)
tile_at = reader(tile_layout.Tile)
setups_at = reader(tile_layout.Setups)
patch_at = reader(tile_layout.Patch)
planes_at = reader(tile_layout.Planes)
packet_at = reader(tile_layout.Packet)
tap_at = reader(tile_layout.Tap)
gbuffer_at = reader(tile_layout.GBuffer)
shadow_at = reader(layout.Shadow)
layer_at = reader(tile_layout.Layer)
peeled_at = reader(tile_layout.Peeled)
cluster_at = reader(tile_layout.Cluster)
light_at = reader(Light)
