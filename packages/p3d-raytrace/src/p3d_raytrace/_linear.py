"""How `radiance` gets linear light back through a canvas, which itself returns only pixels."""

import numpy as np
from numpy.typing import NDArray


class Linear(str):
    """The mode `"path"`, for a caller who wants the light before it becomes pixels."""

    light: NDArray[np.float32]
    """Of the last view drawn, which is the outermost: view textures come before it."""
