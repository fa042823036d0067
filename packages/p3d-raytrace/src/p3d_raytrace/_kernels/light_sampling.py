"""Picks one of many lamps by its importance, down a light tree (Conty Estevez and Kulla, 2018)."""

from p3d_cpu.brdf import fading
from p3d_cpu.compiler import inline
from p3d_cpu.memory import gather_quads, offset
from p3d_cpu.triples import Triple, along, dot, scaled
from p3d_cpu.vector import Vec, floats, ints, maximum, minimum, sqrt, where
from p3d_raytrace._kernels.layout import LIGHT_NODE, View


@inline
def _best_cosine(cosine: Vec, spread_cosine: Vec, spread_sine: Vec) -> Vec:
    """The cosine of an angle that is lessened by a spread, down to 0."""
    sine = sqrt(maximum(1 - cosine * cosine, 0))
    return where(cosine < spread_cosine, cosine * spread_cosine + sine * spread_sine, 1)


@inline
def _seen(view: View, node: Vec, point: Triple, normal: Triple) -> tuple[Vec, Triple, Vec, Triple]:
    """A node's importance, 0 only if none of its lamps lights the point; and its direction, distance and colour."""
    tree, at = view.light_tree, node * LIGHT_NODE
    sphere, cone, light = (
        gather_quads(tree, at),
        gather_quads(offset(tree, 4), at),
        gather_quads(offset(tree, 8), at),
    )
    towards = along(sphere[:3], point, floats(-1))
    distance = sqrt(maximum(dot(towards, towards), 1e-30))
    inverse = 1 / distance
    towards, sine = scaled(towards, inverse), minimum(sphere[3] * inverse, 1)
    cosine = where(sine < 1, sqrt(1 - sine * sine), -2)
    in_beam = _best_cosine(0 - dot(towards, cone[:3]), cosine, sine) >= cone[3]
    reach = maximum(distance, sphere[3] * 0.5)
    importance = light[3] * _best_cosine(dot(towards, normal), cosine, sine) / (reach * reach)
    return where(in_beam, maximum(importance, 0), 0), towards, distance, light[:3]


@inline
def pick_lamp(view: View, point: Triple, normal: Triple, random: Vec) -> tuple[Triple, Vec, Vec, Triple]:
    """A lamp's direction and distance, its attenuation over the probability of picking it, and its colour."""
    node, probability = ints(1), floats(1)
    for _ in range(view.light_tree_depth):
        left, right = _seen(view, 2 * node, point, normal)[0], _seen(view, 2 * node + 1, point, normal)[0]
        chance = where(left > 0, left / (left + right), 0)
        goes_left = random < chance
        share = where(goes_left, chance, 1 - chance)
        random = minimum(where(goes_left, random, random - chance) / share, 0.9999999)
        node, probability = where(goes_left, 2 * node, 2 * node + 1), probability * share
    importance, towards, distance, color = _seen(view, node, point, normal)
    cone = gather_quads(offset(view.light_tree, 4), node * LIGHT_NODE)
    fades = gather_quads(offset(view.light_tree, 12), node * LIGHT_NODE)
    share = fading(0 - dot(towards, cone[:3]) - cone[3], distance, fades[0], fades[1])
    return towards, distance, where(importance > 0, share / (distance * distance * probability), 0), color
