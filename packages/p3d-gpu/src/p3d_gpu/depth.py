"""How exact depth is, and so how far apart the layers of coplanar faces must be drawn."""

WIDEST_SIGNED_RANGE = 2**14
"""Without clip control, depth is good to 24 bits. Where `far` is more times `near` than this, it needs `FRAG_DEPTH`."""
LAYER_SUBPIXELS = 3
"""The polygon offset of one layer, in the steps that corners are snapped to. Two faces can differ by 2 of them."""
LAYER_STEPS = {
    "perspective": (4e-6, 0),
    "signed perspective": (4e-6, 4.3e-6),
    "ortho": (0, 3e-7),
    "signed ortho": (0, 6e-7),
}
"""For the rounding of floats, one layer also adds these shares of z and of w to z, in clip space."""
