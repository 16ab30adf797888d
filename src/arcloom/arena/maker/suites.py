"""Two fixed suites: one to tune an agent on, and one to report on.

The second has mechanics and looks that the first lacks. To keep its score honest, don't read on.
"""

from arcloom.arena.maker.making import MECHANICS, Order
from arcloom.arena.maker.style import LOOKS

EDITION = 1  # Raise it when a change to the maker changes these games.
TUNING_MECHANICS = MECHANICS - {"gravity", "legend", "line", "portals", "currents", "dyeing"}
TUNING_LOOKS = LOOKS - {"stripes", "bricks", "waves", "ragged", "double"}

# Each game's family, and its first two mechanics.
_TUNE = """
walks pushing switches, walks carrying patrols, walks sliding switches, walks switches view,
walks transforming resource, walks patrols pushing, walks twins hazards, walks ordering sliding,
walks resource view, walks crew switches, walks pushing twins, walks switches carrying,
walks sliding ordering, walks transforming view, boards toggling shifting, boards copying resource,
boards ordering toggling, boards shifting copying, boards transforming toggling,
boards toggling resource, boards copying ordering, pieces transforming crew, pieces twins hazards,
pieces crew transforming"""
_REPORT = """
walks pushing currents, walks carrying portals, walks sliding patrols, walks gravity switches,
walks gravity pushing, walks switches line, walks transforming portals, walks patrols view,
walks twins switches, walks line hazards, walks ordering resource, walks resource view,
walks portals pushing, walks currents crew, boards toggling legend, boards copying shifting,
boards legend ordering, boards legend toggling, boards ordering legend, boards shifting toggling,
boards transforming shifting, pieces transforming dyeing, pieces twins crew, pieces crew dyeing"""


def _orders(
    plan: str, first_seed: int, mechanics: frozenset[str], looks: frozenset[str]
) -> list[Order]:
    games = enumerate(map(str.split, plan.split(",")), first_seed)
    return [
        Order(seed, (family, core), second, mechanics, looks)
        for seed, (family, core, second) in games
    ]


# Negative seeds, which `arcloom games make` never takes, so no other game has their names.
SUITES = {
    "tune": _orders(_TUNE, -1000, TUNING_MECHANICS, TUNING_LOOKS),
    "report": _orders(_REPORT, -2000, MECHANICS, LOOKS),
}
