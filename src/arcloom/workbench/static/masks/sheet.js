// A board with its masks drawn over it, on which the pointer picks cells.

import { fill, h, svg } from "../dom.js";
import { SIZE, paint } from "../pixels.js";
import { arrow, edges, stroke as outlined } from "../replay/overlays.js";

const KINDS = { "-1": "unlabelled", "-2": "floor", "-3": "status" };

export function describeLabel(label) {
  return KINDS[label] ?? `object #${label}`;
}

/** `shape()` says how to pick: brush, box or patch. `onpick` gets the cells as `64 * y + x`. */
export function sheetPane(shape, onpick) {
  const canvas = h("canvas", { width: SIZE, height: SIZE });
  const [marks, stroke] = [svg("g"), svg("path.picked")];
  const grid = h("div.grid", canvas, svg("svg", { viewBox: `0 0 ${SIZE} ${SIZE}` }, marks, stroke));
  const readout = h("p.readout.dim", "Point at a cell to see its label.");
  let shown = {};
  let drag;

  const cellAt = ({ clientX, clientY }) => {
    const { left, top, width } = grid.getBoundingClientRect();
    const along = (offset) => Math.max(0, Math.min(SIZE - 1, Math.floor((SIZE * offset) / width)));
    return [along(clientX - left), along(clientY - top)];
  };
  const extend = (point) => {
    if (shape() === "box") drag.cells = new Set(box(drag.first, point));
    else if (shape() === "patch") patch(shown.board, point, drag.cells);
    else for (const cell of line(drag.last, point)) drag.cells.add(cell);
    drag.last = point;
    stroke.setAttribute("d", squares(drag.cells));
  };
  const drop = () => ((drag = null), stroke.setAttribute("d", ""));
  grid.onpointerdown = (event) => {
    if (event.button || !shown.labels) return;
    grid.setPointerCapture(event.pointerId);
    drag = { first: cellAt(event), last: cellAt(event), cells: new Set() };
    extend(drag.first);
  };
  grid.onpointermove = (event) => {
    const [x, y] = cellAt(event);
    if (drag) extend([x, y]);
    if (shown.labels)
      readout.textContent = `${x},${y}: ${describeLabel(shown.labels[y * SIZE + x])}`;
  };
  grid.onpointerup = () => (drag && onpick([...drag.cells]), drop());
  grid.onpointercancel = drop;

  function draw(board, { labels, moves = [] }, chosen) {
    if (shown.board === board && shown.labels === labels && shown.chosen === chosen) return;
    if (shown.board !== board) drop();
    shown = { board, labels, chosen };
    paint(canvas, board);
    const cellsOf = new Map();
    labels?.forEach((label, cell) => cellsOf.get(label)?.push(cell) ?? cellsOf.set(label, [cell]));
    const outline = (label) => edges(SIZE, SIZE, (x, y) => labels[y * SIZE + x] === label);
    const objects = [...cellsOf.keys()].filter((label) => label >= 0);
    const around = (kind, ids) => outlined(kind, ids.map((id) => `M0 0${outline(id)}`).join(""));
    fill(
      marks,
      Object.entries(KINDS).map(([label, kind]) =>
        svg("path.wash", { class: kind, d: squares(cellsOf.get(Number(label)) ?? []) }),
      ),
      around("object", objects),
      outlined("move", moves.map(arrowOf).join("")),
      cellsOf.has(chosen) && around("pointed", [chosen]),
    );
  }

  return { element: h("figure", h("div.stage", grid), readout), grid, draw };
}

function arrowOf({ box, moved }) {
  return arrow({ box, was: box.map((edge, place) => edge - moved[place % 2]) });
}

function squares(cells) {
  return [...cells].map((cell) => `M${cell % SIZE} ${Math.floor(cell / SIZE)}h1v1h-1z`).join("");
}

function* box([x0, y0], [x1, y1]) {
  for (let y = Math.min(y0, y1); y <= Math.max(y0, y1); y++) {
    for (let x = Math.min(x0, x1); x <= Math.max(x0, x1); x++) yield y * SIZE + x;
  }
}

/** A quick pointer skips cells. */
function* line([x0, y0], [x1, y1]) {
  const length = Math.max(Math.abs(x1 - x0), Math.abs(y1 - y0), 1);
  const at = (from, to, part) => Math.round(from + ((to - from) * part) / length);
  for (let part = 0; part <= length; part++) yield at(y0, y1, part) * SIZE + at(x0, x1, part);
}

/** Adds the cells of one colour that touch the point's. */
function patch(board, point, cells) {
  const colour = board[point[1] * SIZE + point[0]];
  for (const waiting = [point]; waiting.length;) {
    const [x, y] = waiting.pop();
    const cell = y * SIZE + x;
    if (Math.min(x, y) < 0 || Math.max(x, y) >= SIZE || cells.has(cell)) continue;
    if (board[cell] !== colour) continue;
    cells.add(cell);
    waiting.push([x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]);
  }
}
