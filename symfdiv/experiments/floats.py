"""The types of arrays. This module needs no SymPy, so the caller's process can use it too."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
