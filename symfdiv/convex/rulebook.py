"""A folder of rules, one a file, which are found by being there."""

import pkgutil
from functools import cache
from importlib import import_module
from types import ModuleType


@cache
def by_rank(folder: ModuleType) -> list[ModuleType]:
    """The folder's modules, by rising `RANK`."""
    modules = (import_module(f"{folder.__name__}.{module.name}") for module in pkgutil.iter_modules(folder.__path__))
    return sorted(modules, key=lambda module: module.RANK)
