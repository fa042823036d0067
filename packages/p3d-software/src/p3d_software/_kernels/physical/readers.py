"""From an address to the record that lies there."""

from p3d_cpu.memory import reader
from p3d_cpu.uploads import Map
from p3d_software._kernels.physical import layout

workspace_at = reader(layout.Workspace)
varyings_at = reader(layout.Varyings)
pbr_buffer_at = reader(layout.PbrBuffer)
taps_at = reader(layout.Taps)
map_at = reader(Map)
