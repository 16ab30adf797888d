"""The garbage collector's pace, in the processes that are arcloom's own."""

import gc

# Imports, and the explorer's imagined boards, make many objects that last. At Python's pace of one
# collection for every 700, looking them over again takes a fifth of the time to start.
OBJECTS_A_COLLECTION = 50_000
# Old objects are looked over after fewer collections than Python's ten, or the atlases of finished
# levels would pile up to hundreds of megabytes.
COLLECTIONS_A_GENERATION = 1


def collect_seldom() -> None:
    gc.set_threshold(OBJECTS_A_COLLECTION, COLLECTIONS_A_GENERATION, COLLECTIONS_A_GENERATION)
