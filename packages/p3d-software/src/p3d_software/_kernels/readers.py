"""From an address to the record that lies there."""

from p3d_cpu.memory import reader
from p3d_cpu.uploads import Level
from p3d_software._kernels import layout

view_at = reader(layout.View)
draw_at = reader(layout.Draw)
level_at = reader(Level)
light_at = reader(layout.Light)
job_at = reader(layout.Job)
triangle_at = reader(layout.Triangle)
cut_at = reader(layout.Cut)
placed_at = reader(layout.Placed)
stage_at = reader(layout.Stage)
tile_at = reader(layout.Tile)
surface_at = reader(layout.Surface)
shadow_at = reader(layout.Shadow)
