"""A board as a small map, with one symbol for each tile and a legend."""

from collections import Counter, defaultdict
from itertools import batched, groupby
from zlib import crc32

import cc3d
import numpy as np
from numpy.typing import NDArray

from arcloom.arena.types import Board
from arcloom.vision.layout.floors import ground_among
from arcloom.vision.layout.grid import Grid, Place
from arcloom.vision.objects.cells import around, by_colour, commonest, mask_of
from arcloom.vision.objects.lookalikes import reduced
from arcloom.vision.objects.things import CLEAR, Thing, Turn, is_small
from arcloom.vision.percept import Percept
from arcloom.vision.words.exact import GROUP, SYMBOLS, ruled
from arcloom.vision.words.wording import Names, at_most, colours, label, tile_name

# With more patterns of floor and wall than this, each goes by its colours alone.
FEW_PATTERNS = 4
# The legend says where a tile is if it has no more copies than this, and with ids if fewer still.
MAX_PLACES, MAX_IDS = 8, 2
# A larger figure is told by its colours and size alone.
MAX_DRAWN = 6
MAX_ENTRIES = 24
OTHER = "?"

type Tile = NDArray[np.int8]


class TileMap:
    """`rows` hold a symbol for each tile, and `legend` says what each symbol stands for."""

    def __init__(self, percept: Percept, grid: Grid, names: Names) -> None:
        self._grid, self._names = grid, names
        self._movers = percept.movers
        self._objects: dict[Place | None, list[Thing]] = defaultdict(list)
        for thing in percept.objects:
            self._objects[grid.place_of(thing.box)].append(thing)
        still = [thing for thing in percept.things if percept.is_floor(thing)]
        planes, bare = by_colour(percept.board), ground_among(still, 2 * grid.pitch)
        # A small thing that stands alone across tiles is listed below the map, not in scraps on it.
        board, floor = percept.board.astype(np.int8), percept.floor_cells
        for thing in self._objects[None]:
            edge, box = around(thing.cells) & ~thing.cells, thing.box
            is_figure = min(box.width, box.height) > 2 and is_small(box) and not edge & ~floor
            if is_figure and not grid.is_aligned(box):
                board[thing.mask] = commonest(planes, edge)
                bare |= thing.cells
        tiles = grid.cut(board).reshape(-1, grid.side, grid.side)
        ground = grid.cut(mask_of(bare | percept.status_cells)).reshape(tiles.shape)
        self._tiles = dict(zip(grid.places, tiles, strict=True))
        self._ground = dict(zip(grid.places, ground, strict=True))
        rim = grid.box.grown(grid.pitch // 2).cells & ~grid.box.cells & ~percept.bar_cells
        stands = [
            tile[on]
            for tile, on in zip(tiles, ground, strict=True)
            if on.any() and not percept.floors.issuperset(tile[~on].tolist())
        ]
        self._underfoot = _commonest(np.concatenate(stands)) if stands else None
        self._outside = commonest(planes, rim) if rim else None
        is_open = (
            self._underfoot is not None
            and (planes[self._underfoot] & rim).bit_count() >= grid.pitch
        )
        self._is_closed = grid == percept.grid and bool(rim) and not (is_open or percept.views)
        self._places = self._grouped()
        symbols = self._symbols()
        at = {place: symbols[key] for key, places in self._places.items() for place in places}
        self.rows = [
            "".join(row) for row in batched(map(at.__getitem__, grid.places), grid.columns)
        ]
        self.legend: dict[str, str] = {}
        self._figures: dict[str, Tile] = {}
        for key, places in self._places.items():
            if symbols[key] != OTHER:
                self.legend[symbols[key]] = self._look(symbols[key], places)
                self.legend[symbols[key]] += self._where(places) if symbols[key].isalpha() else ""
        if OTHER in symbols.values():
            self.legend[OTHER] = "other tiles; `look` shows them"

    def __str__(self) -> str:
        grid = self._grid
        x, y = grid.point(0, 0)
        head = (
            f"map: row R, column C is rRcC; its middle is x={x}+{grid.pitch}C, y={y}+{grid.pitch}R"
        )
        head += f"; all round it is {colours([self._outside or 0])}" if self._is_closed else ""
        legend = [f"{symbol} {words}" for symbol, words in self.legend.items()]
        return "\n".join([head, *ruled(self.rows, grid.first), *legend])

    def _grouped(self) -> dict[bytes, list[Place]]:
        """The places of each kind of tile, the commonest first."""
        floor = self._ground
        bare: dict[bytes, list[Place]] = defaultdict(list)
        for place in (place for place, is_floor in floor.items() if is_floor.all()):
            bare[self._tiles[place].tobytes()].append(place)
        chequers = _chequers(list(bare.values()))
        same = {
            _commonest(self._tiles[at[0]]): _commonest(self._tiles[chequers[0][0]])
            for at in chequers
        }
        places: dict[bytes, list[Place]] = defaultdict(list)
        for place, tile in self._tiles.items():
            is_floor = floor[place]
            if is_floor.any() and (len(bare) > FEW_PATTERNS or not is_floor.all()):
                ground = _commonest(tile[is_floor])
                tile = np.where(is_floor, same.get(ground, ground), tile).astype(np.int8)
            elif chequers and place in chequers[1]:
                tile = self._tiles[chequers[0][0]]
            shades = bytes(sorted({same.get(c, c) for c in self._tiles[place].tobytes()})) * bool(
                is_floor.all()
            )
            # Walls show the same outlines and shadows in many ways, and are one kind all the same.
            is_wall = shades and len(bare) > FEW_PATTERNS and self._underfoot not in tuple(shades)
            places[shades if is_wall else tile.tobytes() + shades].append(place)
        return dict(sorted(places.items(), key=lambda item: -len(item[1])))

    def _symbols(self) -> dict[bytes, str]:
        """`.` is what pieces stand on, and `#` what lies outside. A letter goes by its colours."""
        symbols: dict[bytes, str] = {}
        bare = {
            key: self._tiles[at[0]] for key, at in self._places.items() if self._ground[at[0]].all()
        }
        for symbol, colour in ((".", self._underfoot), ("#", self._outside)):
            fitting = [key for key, tile in bare.items() if colour in (None, _commonest(tile))]
            symbols |= dict.fromkeys([key for key in fitting if key not in symbols][:1], symbol)
        for key, places in [item for item in self._places.items() if item[0] not in symbols]:
            figure = self._figure(places[0])
            shown = figure[figure != CLEAR] if figure.size else self._tiles[places[0]]
            first = crc32(np.sort(shown, axis=None).tobytes()) % len(SYMBOLS)
            free = (s for s in SYMBOLS[first:] + SYMBOLS[:first] if s not in symbols.values())
            symbols[key] = next(free) if len(symbols) < MAX_ENTRIES else OTHER
        return symbols

    def _figure(self, place: Place) -> Tile:
        """What a tile shows besides the floor round it, cut to its box."""
        tile, ground = self._tiles[place], self._ground[place]
        if ground.all():
            return tile[:0, :0]
        # What a figure encloses may be a part of it, though it has a floor's colour.
        areas = cc3d.connected_components(np.pad(ground, 1, constant_values=True), connectivity=4)
        own = areas[1:-1, 1:-1] != areas[0, 0]
        ys, xs = np.nonzero(own)
        return np.where(own, tile, CLEAR)[ys.min() : ys.max() + 1, xs.min() : xs.max() + 1]

    def _look(self, symbol: str, places: list[Place]) -> str:
        tile, figure = self._tiles[places[0]], self._figure(places[0])
        if not figure.size:
            tiles = np.array([self._tiles[place] for place in places])
            is_rare = len(places) <= MAX_PLACES and (tiles == tile).all()
            return f"{_colours_of(tiles)} {drawn(tile) if is_rare else ''}".strip()
        if (tile == tile[0, 0]).all():
            return _colours_of(tile)
        words = f"{_colours_of(figure)} {figure.shape[1]}x{figure.shape[0]}"
        ground = tile[self._ground[places[0]]]
        for other, known in self._figures.items():
            turn = next((t for t in Turn if np.array_equal(t.of(known), figure)), None)
            if turn:
                return f"{words}, as {other} {turn}"
            if turn is not None:
                return (
                    f"{words}, as {other}, on {colours([_commonest(ground)])}"
                    if ground.size
                    else words
                )
        self._figures[symbol] = figure
        return f"{words} {drawn(figure)}".strip()

    def _where(self, places: list[Place]) -> str:
        """The places of a rare tile. Of a common one, those of things that are named or move."""
        told, most = [], MAX_PLACES if self._figure(places[0]).size else MAX_PLACES // 2
        for place in places:
            things = sorted(self._objects[place], key=lambda thing: -thing.size)
            known = [t for t in things if t.id in self._names or t.id in self._movers]
            ids = [label(t.id, self._names) for t in known or things[: len(places) <= MAX_IDS]]
            if known or len(places) <= most:
                told.append(" ".join([*ids, tile_name(place)]))
        count = f" ({len(places)} tiles)" if told and len(told) < len(places) else ""
        return f"{count}: " + ", ".join(at_most(MAX_PLACES, told, "")) if told else ""


def panel_text(board: Board, array: Grid) -> str:
    """An array of blocks beside the playfield. Its rows and columns have no names."""
    tiles = array.cut(board).astype(np.int8)
    rows = [
        ", ".join(
            _colours_of(tile) if (tile == tile[0, 0]).all() else drawn(tile) or _colours_of(tile)
            for tile in row
        )
        for row in tiles
    ]
    size = f"{array.rows} by {array.columns} blocks, {array.pitch} apart"
    return "\n  ".join([f"a panel in {array.box} has {size}; row by row:", *rows])


def _chequers(kinds: list[list[Place]]) -> list[list[Place]]:
    """The two kinds of tile that alternate as on a chessboard, if there are any."""
    common = [at for at in kinds if len(at) > GROUP and len({sum(place) % 2 for place in at}) == 1]
    is_pair = len(common) == 2 and (sum(common[0][0]) + sum(common[1][0])) % 2
    return common if is_pair else []


def _commonest(cells: Tile) -> int:
    return int(np.bincount(cells.ravel()).argmax())


def _colours_of(cells: Tile) -> str:
    return colours(colour for colour, _ in Counter(cells[cells != CLEAR].tolist()).most_common())


def drawn(figure: Tile) -> str:
    """Row by row, at its smallest scale, if that is short and more than a block.

    What shows through is `_`, because `.` is a tile of the map. Three equal rows are `row×3`.
    """
    small = reduced(figure)
    if max(small.shape) > MAX_DRAWN or (small == small[0, 0]).all():
        return ""
    rows = ("".join("_" if v == CLEAR else f"{v:x}" for v in row) for row in small.tolist())
    runs = ((row, len(list(run))) for row, run in groupby(rows))
    return "/".join(f"{row}×{n}" if n > 2 else "/".join([row] * n) for row, n in runs)
