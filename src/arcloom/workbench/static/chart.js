// The axes, grid and labels of a plot.

import { svg } from "./dom.js";
import { compact } from "./format.js";

// In the drawing's own units.
const MARGIN = { left: 52, right: 110, top: 14, bottom: 42 };
const TICKS = 5;
const LABEL_HEIGHT = 14;
const COLOURS = 6;

export const colourOf = (place) => `series${place % COLOURS}`;

/**
 * `across` and `up` each have a `title`, and the `values` to make room for. `marks(x, y, label)`
 * draws: `x` and `y` place a value, and `label` names a point without covering another name.
 */
export function chart({ width, height }, across, up, marks) {
  const [left, right, bottom] = [MARGIN.left, width - MARGIN.right, height - MARGIN.bottom];
  const [xs, x] = axis(across.values, left, right);
  const [ys, y] = axis(up.values, bottom, MARGIN.top);
  const middle = { "text-anchor": "middle" };
  const sideways = { transform: `translate(13 ${bottom / 2}) rotate(-90)`, ...middle };
  const taken = [];
  const label = (along, high, name) => {
    const place = { x: x(along) + 11, y: y(high) + 4 };
    const clashes = ({ x, y }) =>
      Math.abs(y - place.y) < LABEL_HEIGHT && Math.abs(x - place.x) < MARGIN.right;
    while (taken.some(clashes)) place.y += LABEL_HEIGHT;
    taken.push(place);
    return svg("text.label", place, name);
  };
  return svg(
    "svg.plot",
    {
      viewBox: `0 0 ${width} ${height}`,
      role: "group",
      "aria-label": `${up.title}; ${across.title}`,
    },
    ys.map((value) => [
      svg("path", { d: `M${left} ${y(value)}H${right}` }),
      svg("text", { x: left - 10, y: y(value) + 4, "text-anchor": "end" }, value && compact(value)),
    ]),
    xs.map((value) => [
      svg("path", { d: `M${x(value)} ${MARGIN.top}V${bottom}` }),
      svg("text", { x: x(value), y: bottom + 19, ...middle }, value && compact(value)),
    ]),
    svg("text", { x: (left + right) / 2, y: height - 4, ...middle }, across.title),
    svg("text", sideways, up.title),
    marks(x, y, label),
  );
}

/** Ticks from 0 to a round number that holds all `values`, and where a value lies, at most at the end. */
function axis(values, start, end) {
  const most = Math.max(...values, 0) || TICKS;
  const power = 10 ** Math.floor(Math.log10(most / TICKS));
  const step = power * [1, 2, 5, 10].find((times) => times * power * TICKS >= most);
  const ticks = Array.from({ length: Math.ceil(most / step) + 1 }, (_, place) => place * step);
  return [ticks, (value) => start + (end - start) * Math.min(value / ticks.at(-1), 1)];
}
