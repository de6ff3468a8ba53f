"""The engines that our host can run: each module or package here that has an `ENGINE`."""

import functools
import importlib
import pkgutil

from games.live.engines.base import LiveEngine


@functools.cache
def live_engines() -> dict[str, LiveEngine]:
    names = [found.name for found in pkgutil.iter_modules(__path__, f"{__name__}.")]
    modules = map(importlib.import_module, names)
    return {module.ENGINE.name: module.ENGINE for module in modules if hasattr(module, "ENGINE")}
