// The list of steps. Only the rows in sight exist.

import { h, refill } from "../dom.js";
import { shortAction } from "../format.js";

const ROW = 24;
// The rows that stay in sight beyond the current one.
const MARGIN = 4;

export function stepList(signal, reel, cursor, redraw) {
  const sheet = h("div");
  const element = h(
    "section.steps",
    { "aria-label": "Steps", tabindex: -1, onscroll: redraw },
    sheet,
  );
  let height = 0;
  let centred;

  const watcher = new ResizeObserver(() => ((height = element.clientHeight), redraw()));
  watcher.observe(element);
  signal.addEventListener("abort", () => watcher.disconnect());
  // Rows are replaced as the game goes on, so a press and its release may not share one.
  sheet.onpointerdown = (event) => {
    cursor.seek(Math.floor((event.clientY - sheet.getBoundingClientRect().top) / ROW));
    centred = cursor.index;
  };

  function bringIntoSight(index) {
    const top = index * ROW - element.scrollTop;
    if (top < -height / 2 || top > height * 1.5) element.scrollTop += top - height / 2;
    else if (top < MARGIN * ROW) element.scrollTop += top - MARGIN * ROW;
    else if (top > height - (MARGIN + 1) * ROW)
      element.scrollTop += top - height + (MARGIN + 1) * ROW;
  }

  /** Returns the indices of the rows drawn. */
  function draw(current) {
    sheet.style.height = `${(reel.game.last + 1) * ROW}px`;
    if (height && centred !== current) bringIntoSight((centred = current));
    const first = Math.floor(element.scrollTop / ROW);
    const length = Math.min(Math.ceil(height / ROW) + 1, reel.game.last + 1 - first);
    const indices = Array.from({ length }, (_, offset) => first + offset);
    const contents = indices.map((index) => [reel.step(index)?.miss, reel.sight(index)?.line]);
    refill(sheet, [first, current, contents], () => indices.map((index) => row(index, current)));
    return indices;
  }

  function row(index, current) {
    const step = reel.step(index);
    const sight = reel.sight(index);
    const kinds = [step && markOf(step), sight?.noop && "noop", index === current && "current"];
    return h(
      "div.step",
      { class: kinds, style: { top: `${index * ROW}px`, height: `${ROW}px` }, title: sight?.line },
      h("span.index", index),
      h("i.dot"),
      h("span.action", step && shortAction(step)),
      h("span.line", sight?.line),
    );
  }

  return { element, draw };
}

function markOf(step) {
  if (step.index && step.levels_completed > step.level) return "level";
  if (step.levels_completed < step.level) return "restart";
  if (step.index && step.action === "RESET") return "reset";
  if (step.state === "GAME_OVER") return "death";
  if (step.miss) return "miss";
  return step.expect && step.known && "held";
}
