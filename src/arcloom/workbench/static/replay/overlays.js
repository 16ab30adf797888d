// The marks drawn over a board. All are in cells, so they fit it at any size.

import { svg } from "../dom.js";
import { SIZE } from "../pixels.js";

// More labels than this hide the board. Any thing can still be read by pointing at it.
const MAX_LABELS = 24;
const outlines = new WeakMap();

export function objects(sight) {
  const things = thingsOf(sight).filter((thing) => !thing.look.backdrop);
  const touched = new Set(sight.events.map((event) => event.id));
  const rank = ({ id, look }) =>
    (id in sight.names) * 3e4 + touched.has(id) * 2e4 + sight.movers.includes(id) * 1e4 + look.size;
  const ranked = things.filter((thing) => rank(thing) > 3).sort((a, b) => rank(b) - rank(a));
  const taken = [];
  const labels = ranked.slice(0, MAX_LABELS).map(({ id, x: left, y, look }) => {
    const text = `${sight.names[id] ?? ""}#${id}`;
    // Above its first cell, for the corner of its box may be empty. A letter is about a cell wide.
    const x = Math.min(left + look.cells.search(/[^.]/), SIZE - text.length);
    const clashes = ([x0, y0, x1]) => Math.abs(y - y0) < 2 && x < x1 && x0 < x + text.length;
    if (taken.some(clashes)) return null;
    taken.push([x, y, x + text.length]);
    return label(text, x, y);
  });
  return [stroke("object", things.map(outlineOf).join("")), labels];
}

/** The changed cells need no perception. Its arrows join them when `sight` has arrived. */
export function changes(board, before, sight) {
  const differs = (x, y) => board[y * SIZE + x] !== before[y * SIZE + x];
  const moves = sight?.events.filter((event) => event.kind === "moved") ?? [];
  return [
    stroke("change", `M0 0${edges(SIZE, SIZE, differs)}`),
    stroke("move", moves.map(arrow).join("")),
  ];
}

export function bars(sight) {
  return sight.bars.map(({ box: [x0, y0, x1, y1], value }) => {
    const text = `bar ${value}`;
    const x = Math.max(0, Math.min((x0 + x1 - text.length) / 2, SIZE - text.length));
    return [stroke("bar", rectangle([x0, y0, x1, y1])), label(text, x, y0, "bar")];
  });
}

export function click(x, y) {
  return stroke("click", `M${x - 1} ${y + 0.5}a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0`);
}

export function frameOf(x, y, size) {
  return stroke("pointed", rectangle([x, y, x + size, y + size]));
}

export function highlight(thing) {
  return stroke("pointed", outlineOf(thing));
}

export function thingAt(sight, x, y) {
  return thingsOf(sight).find((thing) => covers(thing.look, x - thing.x, y - thing.y));
}

function thingsOf(sight) {
  return sight.things.map(([id, x, y, look]) => ({ id, x, y, look: sight.looks[look] }));
}

function covers({ width, height, cells }, x, y) {
  return x >= 0 && y >= 0 && x < width && y < height && cells[y * width + x] !== ".";
}

function outlineOf({ x, y, look }) {
  if (!outlines.has(look)) {
    outlines.set(
      look,
      edges(look.width, look.height, (x, y) => covers(look, x, y)),
    );
  }
  return `M${x} ${y}${outlines.get(look)}`;
}

/** The border of the cells for which `holds` does, as a path relative to the grid's corner. */
export function edges(width, height, holds) {
  const inside = (x, y) => x >= 0 && y >= 0 && x < width && y < height && holds(x, y);
  let path = "";
  let pen = [0, 0];
  const draw = (x, y, across, down) => {
    path += `m${x - pen[0]} ${y - pen[1]}l${across} ${down}`;
    pen = [x + across, y + down];
  };
  for (let y = 0; y <= height; y++) {
    eachRun(
      width,
      (x) => inside(x, y) !== inside(x, y - 1),
      (x, length) => draw(x, y, length, 0),
    );
  }
  for (let x = 0; x <= width; x++) {
    eachRun(
      height,
      (y) => inside(x, y) !== inside(x - 1, y),
      (y, length) => draw(x, y, 0, length),
    );
  }
  return path;
}

/** Calls `found(start, length)` for each unbroken stretch of places where `holds` does. */
function eachRun(places, holds, found) {
  for (let start = 0, place = 0; place <= places; place++) {
    if (holds(place)) continue;
    if (place > start) found(start, place - start);
    start = place + 1;
  }
}

function rectangle([x0, y0, x1, y1]) {
  return `M${x0} ${y0}H${x1}V${y1}H${x0}Z`;
}

export function arrow({ was, box }) {
  const [[x0, y0], [x1, y1]] = [was, box].map((b) => [(b[0] + b[2]) / 2, (b[1] + b[3]) / 2]);
  if (x0 === x1 && y0 === y1) return "";
  const angle = Math.atan2(y1 - y0, x1 - x0);
  const barb = (turn) => `M${x1} ${y1}l${-Math.cos(angle + turn)} ${-Math.sin(angle + turn)}`;
  return `M${x0} ${y0}L${x1} ${y1}${barb(0.6)}${barb(-0.6)}`;
}

/** A dark line under a bright one shows on all sixteen colours. */
export function stroke(kind, d) {
  return svg("g", { class: kind }, svg("path.halo", { d }), svg("path", { d }));
}

function label(text, x, y, kind) {
  const place = { x: x + 0.1, y: y < 2 ? y + 2.6 : y - 0.4 };
  return svg("text", { ...place, class: kind }, text);
}
