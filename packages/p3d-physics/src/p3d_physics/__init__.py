"""Rigid bodies, as an immutable value that lives in the model, so that a game replays and rewinds exactly."""

from p3d_physics._body import Body, BodyState
from p3d_physics._contacts import Contact
from p3d_physics._joints import Ball, Hinge, Joint, Rope, Spring, Weld
from p3d_physics._walker import Walker
from p3d_physics._world import Physics

__all__ = [
    "Ball",
    "Body",
    "BodyState",
    "Contact",
    "Hinge",
    "Joint",
    "Physics",
    "Rope",
    "Spring",
    "Walker",
    "Weld",
]
