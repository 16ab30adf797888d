"""The parts of the official toolkit that we use, without what importing `arc_agi` does.

Its `__init__` takes 2.6 s (pyplot, Flask) and loads `.env` and `.env.example` into the
environment. Its game loader and score calculator need none of that, so they are imported from the
installed package under another name, whose `__init__` is empty.
"""

import importlib
import importlib.util
import sys
from types import ModuleType
from typing import Any

ALIAS = "arc_agi_parts"


def toolkit_module(name: str) -> Any:
    """The toolkit's module `arc_agi.NAME`."""
    if ALIAS not in sys.modules:
        spec = importlib.util.find_spec("arc_agi")
        if spec is None:
            raise ModuleNotFoundError("arc_agi is not installed", name="arc_agi")
        package = ModuleType(ALIAS)
        package.__path__ = list(spec.submodule_search_locations or ())
        sys.modules.setdefault(ALIAS, package)
    return importlib.import_module(f"{ALIAS}.{name}")
