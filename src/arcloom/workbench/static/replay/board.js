// The board, its overlays, its animation frames, and what lies under the pointer.

import { fill, h, refill, svg } from "../dom.js";
import { count } from "../format.js";
import { SIZE, cssColour, paint } from "../pixels.js";
import * as overlays from "./overlays.js";

const LAYERS = { objects: "Objects", changes: "Changes", bars: "Bars", map: "Map" };
const LAYER_KEYS = "o c b v";
// Perception covers fewer steps than this before a note about it could be read.
const LONG_WAIT = 200;
const REMEMBERED = "arcloom overlays";

export function boardPane(signal, reel, cursor, redraw, onMap) {
  const shown = new Set((localStorage.getItem(REMEMBERED) ?? "changes").split(" "));
  if (onMap) shown.add("map");
  const canvas = h("canvas", { width: SIZE, height: SIZE });
  const marks = svg("g");
  const pointed = svg("g");
  const sheet = svg("svg", marks, pointed);
  const grid = h("div.grid", canvas, sheet);
  const stage = h("div.stage", grid);
  const progress = h("span.dim.right", { role: "status" });
  const readout = h("span.readout");
  const frames = frameStrip(cursor);
  const pane = { onclick: null, showsMap: () => shown.has("map") };
  let picture;
  let pointer;
  let drawn = [];

  const toggle = (layer) => {
    if (!shown.delete(layer)) shown.add(layer);
    // The map hides the board, so it isn't carried over to the next game.
    localStorage.setItem(REMEMBERED, [...shown].filter((name) => name !== "map").join(" "));
    redraw();
  };
  const buttons = Object.entries(LAYERS).map(([layer, label], place) =>
    h(
      "button.toggle",
      {
        class: layer,
        title: LAYER_KEYS[2 * place],
        "data-repeats": true,
        onclick: () => toggle(layer),
      },
      label,
    ),
  );

  /** A whole number of screen pixels to a cell keeps every cell the same size. */
  function fit() {
    if (!picture) return;
    const room = Math.min(stage.clientWidth / canvas.width, stage.clientHeight / canvas.height);
    const cell = Math.floor(room * devicePixelRatio) / devicePixelRatio || room;
    grid.style.width = `${cell * canvas.width}px`;
    grid.style.height = `${cell * canvas.height}px`;
  }

  function cellUnder({ clientX, clientY }) {
    const box = grid.getBoundingClientRect();
    const along = (offset, cells) => Math.max(0, Math.min(cells - 1, Math.floor(offset * cells)));
    const x = along((clientX - box.left) / box.width, canvas.width);
    return { x, y: along((clientY - box.top) / box.height, canvas.height) };
  }

  function describePointer() {
    if (!pointer || !picture) return [fill(readout), fill(pointed)];
    const { x, y } = cellUnder(pointer);
    const { cells, width, corner, origin, sight } = picture;
    const value = parseInt(cells[y * width + x], 16);
    const thing = sight && overlays.thingAt(sight, x, y);
    fill(
      pointed,
      thing && !thing.look.backdrop && overlays.highlight(thing),
      overlays.frameOf(x, y, 1),
    );
    fill(
      readout,
      origin ? onTheMap(x + corner[0], y + corner[1], origin) : h("b", `${x},${y}`),
      value >= 0 &&
        h("span", h("i.swatch", { style: { background: cssColour(value) } }), `c${value}`),
      thing &&
        `${sight.names[thing.id] ?? ""}#${thing.id} · ${thing.look.width}x${thing.look.height}`,
    );
  }

  /** The map, a frame of the animation, or the settled board: the first that is wanted and here. */
  function choosePicture(step) {
    const map = shown.has("map") && (reel.map(step.index) ?? (picture?.origin && picture));
    if (map) return map;
    const animated = cursor.frame != null && cursor.frame < step.frames - 1;
    if (!animated) return { cells: step.board, width: SIZE, sight: reel.sight(step.index) };
    const cells = reel.frames(step.index)?.[cursor.frame];
    return cells ? { cells, width: SIZE, animated } : picture;
  }

  function marksOn({ cells, sight, origin, corner, animated }, step) {
    if (origin) return overlays.frameOf(origin[0] - corner[0], origin[1] - corner[1], SIZE);
    const before = reel.before(step.index);
    const afresh = !animated && step.levels_completed !== step.level && step.state !== "WIN";
    return [
      shown.has("changes") && before && !afresh && overlays.changes(cells, before, sight),
      shown.has("objects") && sight && overlays.objects(sight),
      shown.has("bars") && sight && overlays.bars(sight),
      step.x != null && !afresh && overlays.click(step.x, step.y),
    ];
  }

  pane.draw = (step) => {
    Object.keys(LAYERS).forEach((layer, place) => (buttons[place].ariaPressed = shown.has(layer)));
    const behind = step && !reel.sight(step.index) && step.index - reel.perceived > LONG_WAIT;
    picture = step && choosePicture(step);
    if (!picture) return;
    const unscrolled = picture.origin && picture.cells.length === SIZE * SIZE;
    if (behind) progress.textContent = `Perceiving: step ${count(reel.perceived)}`;
    else progress.textContent = picture.origin ? aboutMap(picture.origin, unscrolled) : "";
    frames.draw(picture.origin ? { frames: 1 } : step);
    const now = [picture.cells, picture.sight, step, [...shown].join()];
    if (now.every((part, place) => part === drawn[place])) return;
    drawn = now;
    const size = [canvas.width, canvas.height].join(" ");
    paint(canvas, picture.cells, picture.width);
    if (!grid.style.width || size !== [canvas.width, canvas.height].join(" ")) fit();
    sheet.setAttribute("viewBox", `0 0 ${canvas.width} ${canvas.height}`);
    grid.dataset.step = step.index;
    fill(marks, marksOn(picture, step));
    describePointer();
  };

  grid.onpointermove = (event) => ((pointer = event), describePointer());
  grid.onpointerleave = () => ((pointer = null), describePointer());
  grid.onclick = (event) => pane.onclick?.(picture.origin ? null : cellUnder(event));
  const watcher = new ResizeObserver(fit);
  watcher.observe(stage);
  signal.addEventListener("abort", () => watcher.disconnect());

  pane.keys = [
    [LAYER_KEYS, "Objects, changes, bars, map", (key) => toggle(Object.keys(LAYERS)[key])],
    [", .", "Previous, next frame", (key) => cursor.nudgeFrame(key ? 1 : -1)],
    ["a", "Play this step's animation", () => cursor.animate()],
  ];
  pane.element = h(
    "section.board",
    { "aria-label": "Board" },
    h("header", buttons, progress),
    stage,
    h("footer", readout, frames.element),
  );
  return pane;
}

function aboutMap(origin, unscrolled) {
  return unscrolled ? "Map: the view hasn't scrolled" : `Map: the board's 0,0 is at ${origin}`;
}

/** Clicks and claims take the board's coordinates, so those are given too. */
function onTheMap(x, y, origin) {
  const onBoard = [x - origin[0], y - origin[1]];
  const inView = onBoard.every((place) => place >= 0 && place < SIZE);
  return [h("b", `map ${x},${y}`), h("span", inView ? `board ${onBoard}` : "off the board")];
}

function frameStrip(cursor) {
  const oninput = () => cursor.seek(cursor.index, slider.valueAsNumber);
  const slider = h("input", { type: "range", min: 0, "aria-label": "Frame", oninput });
  const caption = h("span");
  const play = h("button.quiet", { title: "a", onclick: () => cursor.animate() }, "Animate");
  const element = h("span.frames.right", { hidden: true }, play, slider, caption);

  function draw({ frames }) {
    const frame = Math.min(cursor.frame ?? frames, frames - 1);
    element.hidden = frames === 1;
    Object.assign(slider, { max: frames - 1, value: frame });
    refill(caption, [frame, frames], () => `frame ${frame + 1} / ${frames}`);
  }
  return { element, draw };
}
