"""Parts for games, as plain values and functions. They work on every backend."""

from p3d_kits._cameras import (
    cockpit_camera,
    first_person_camera,
    heading,
    orbit_camera,
    steering,
    top_down_camera,
)
from p3d_kits._character import Character
from p3d_kits._collision import Box, BoxWorld, World
from p3d_kits._crosshair import crosshair
from p3d_kits._follow_cameras import Chase, Follow, Orbit
from p3d_kits._isometric.shadows import drop_shadow
from p3d_kits._isometric.tiles import Tile, TileMap
from p3d_kits._isometric.view import back_to_front, ground_at, isometric_camera
from p3d_kits._laps import Laps
from p3d_kits._particles import Particles
from p3d_kits._track import Place, Station, Track
from p3d_kits._voxels.blocks import Block
from p3d_kits._voxels.cells import VoxelHit
from p3d_kits._voxels.grid import Voxels
from p3d_kits._widgets.buttons import Button, Choice, KeyChoice, Toggle
from p3d_kits._widgets.control import Control
from p3d_kits._widgets.displays import Bar, Label
from p3d_kits._widgets.explore import explore
from p3d_kits._widgets.panel import Panel
from p3d_kits._widgets.rows import Row
from p3d_kits._widgets.slider import Slider
from p3d_kits._widgets.style import Style
from p3d_kits._widgets.text_field import TextField

__all__ = [
    "Bar",
    "Block",
    "Box",
    "BoxWorld",
    "Button",
    "Character",
    "Chase",
    "Choice",
    "Control",
    "Follow",
    "KeyChoice",
    "Label",
    "Laps",
    "Orbit",
    "Panel",
    "Particles",
    "Place",
    "Row",
    "Slider",
    "Station",
    "Style",
    "TextField",
    "Tile",
    "TileMap",
    "Toggle",
    "Track",
    "VoxelHit",
    "Voxels",
    "World",
    "back_to_front",
    "cockpit_camera",
    "crosshair",
    "drop_shadow",
    "explore",
    "first_person_camera",
    "ground_at",
    "heading",
    "isometric_camera",
    "orbit_camera",
    "steering",
    "top_down_camera",
]
