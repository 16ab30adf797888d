// The game's board beside the one that the rules draw. A drag over either picks pixels.

import { fill, h, svg } from "../dom.js";
import { SIZE, paint } from "../pixels.js";
import { changes, click } from "../replay/overlays.js";

const NOTHING = ".".repeat(SIZE * SIZE);
// The width of a label's letter, in cells.
const LETTER = 1.2;

/** `onpick` gets the rows of the game's board that were dragged over. */
export function boardsPane(onpick) {
  const readout = h("p.readout.dim");
  const game = side("game", "The game");
  const rules = side("drawn", "The rules");
  let shown = {};
  let corner;

  function side(name, title) {
    const canvas = h("canvas", { width: SIZE, height: SIZE });
    const [marks, picked] = [svg("g"), svg("g")];
    const sheet = svg("svg", { viewBox: `0 0 ${SIZE} ${SIZE}` }, marks, picked);
    const grid = h("div.grid", { class: name }, canvas, sheet);
    const cellAt = ({ clientX, clientY }) => {
      const { left, top, width } = grid.getBoundingClientRect();
      const along = (offset) =>
        Math.max(0, Math.min(SIZE - 1, Math.floor((SIZE * offset) / width)));
      return [along(clientX - left), along(clientY - top)];
    };
    grid.onpointerdown = (event) => {
      if (event.button) return;
      grid.setPointerCapture(event.pointerId);
      corner = cellAt(event);
    };
    grid.onpointermove = (event) => {
      const cell = cellAt(event);
      const box = boxOf(corner ?? cell, cell);
      fill(picked, outline("pointed", box));
      readout.textContent = corner ? `Box ${box.join(" ")}` : describe(cell, shown);
    };
    grid.onpointerup = (event) => {
      const [x0, y0, x1, y1] = boxOf(corner ?? cellAt(event), cellAt(event));
      corner = null;
      if (!shown.board || (x1 - x0) * (y1 - y0) === 1) return;
      const row = (_, y) => shown.board.slice((y0 + y) * SIZE + x0, (y0 + y) * SIZE + x1);
      onpick(Array.from({ length: y1 - y0 }, row));
    };
    grid.onpointercancel = () => (corner = null);
    grid.onpointerleave = () => (fill(picked), hint());
    return { canvas, marks, grid, element: h("figure", h("h3", title), h("div.stage", grid)) };
  }

  function hint() {
    readout.textContent = "Drag over a sprite to copy its pixels into the rules.";
  }

  function draw(step, verdict) {
    if (shown.step === step && shown.verdict === verdict) return;
    const { board } = step;
    const drawn = verdict?.drawn ?? NOTHING;
    shown = { step, verdict, board, drawn };
    const compared = [...drawn].map((cell, place) => (cell === "." ? board[place] : cell)).join("");
    const wrong = compared !== board && svg("g.wrong", changes(board, compared));
    paint(game.canvas, board);
    paint(rules.canvas, drawn);
    fill(game.marks, step.x != null && click(step.x, step.y));
    fill(rules.marks, actors(verdict?.actors ?? []), wrong);
    game.grid.dataset.step = step.index;
  }

  hint();
  return { element: h("div.boards", game.element, rules.element, readout), draw };
}

function boxOf([x0, y0], [x1, y1]) {
  return [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1) + 1, Math.max(y0, y1) + 1];
}

function outline(kind, [x0, y0, x1, y1]) {
  const d = `M${x0} ${y0}H${x1}V${y1}H${x0}Z`;
  return svg("g", { class: kind }, svg("path.halo", { d }), svg("path", { d }));
}

/** One of each kind is named, unless that would cover another name. */
function actors(found) {
  const named = [];
  for (const actor of found.toReversed()) {
    const [name, x, y] = actor;
    const clashes = ([other, left, top]) =>
      other === name ||
      (Math.abs(y - top) < 3 &&
        x < left + LETTER * other.length &&
        left < x + LETTER * name.length);
    if (!named.some(clashes)) named.push(actor);
  }
  return [
    found.map(([, x, y, w, h]) => outline("object", [x, y, x + w, y + h])),
    named.map(([name, x, y]) => svg("text", { x, y: Math.max(y - 0.7, 2) }, name)),
  ];
}

function describe([x, y], { board, drawn, verdict }) {
  if (!board) return "";
  const [seen, said] = [board, drawn].map((cells) => parseInt(cells[y * SIZE + x], 16));
  const here = ([, left, top, w, h]) => x >= left && x < left + w && y >= top && y < top + h;
  const names = (verdict?.actors ?? []).filter(here).map(([name, x, y]) => `${name} at ${x},${y}`);
  const told = Number.isNaN(said) ? "not predicted" : said !== seen && `the rules draw ${said}`;
  return [`${x},${y} is ${seen}`, told, ...names].filter(Boolean).join(" · ");
}
