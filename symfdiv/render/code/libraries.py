"""What differs between NumPy, PyTorch and JAX, apart from the helpers that have a version for each."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class Library:
    name: str
    title: str
    prefix: str
    imports: tuple[str, ...]
    words: Mapping[str, str] = field(default_factory=dict)
    """Its own spellings."""
    decorator: str | None = None
    traces: bool = False
    """Whether a parameter may have no value yet when the code runs."""
    differentiates: bool = True
    selects: bool = False
    """Whether a sparse prediction is first tried on the largest scores alone."""
    wrong_label: str = "raises an error"

    def spelt(self, code: str) -> str:
        for neutral, own in self.words.items():
            code = code.replace(neutral, own)
        return re.sub(r"\bxp\.", f"{self.prefix}.", code)

    def helpers(self, code: str) -> list[str]:
        """The source of each helper that the code needs, in the order of their file."""
        sources = {name: text.get(self.name, text.get("any", "")) for name, text in _helpers().items()}
        needed: set[str] = set()
        waiting = [self.spelt(code)]
        while waiting:
            names = (set(re.findall(r"(?<![\w.])_\w+", waiting.pop())) & sources.keys()) - needed
            needed |= names
            waiting += [sources[name] for name in names]
        return [self.spelt(source.strip("\n")) for name, source in sources.items() if name in needed]


@cache
def _helpers() -> dict[str, dict[str, str]]:
    folder = files(__package__)
    texts = (
        folder.joinpath(f"{name}.toml").read_text(encoding="utf-8")
        for name in ("arrays", "functions", "gradients", "solvers")
    )
    return {name: versions for text in texts for name, versions in tomllib.loads(text).items()}


LIBRARIES = {
    library.name: library
    for library in (
        Library(
            "numpy",
            "NumPy",
            "np",
            ("import numpy as np",),
            {"_expm1(": "xp.expm1("},
            '@np.errstate(all="ignore")',
            differentiates=False,
        ),
        Library(
            "torch", "PyTorch", "torch", ("import torch",), {"axis=": "dim=", "keepdims=": "keepdim="}, selects=True
        ),
        Library("jax", "JAX", "jnp", ("import jax", "import jax.numpy as jnp"), traces=True, wrong_label="gives NaN"),
    )
}
