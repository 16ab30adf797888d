// Draws a graph as one column of nodes. Edges that skip ahead run down the right, and edges that
// go back run up the left, so none ever crosses a node, whatever the user has wired. Nodes that
// only fan out from one node and meet in the next share a row.

import { h, svg } from "../dom.js";
import { compact, dollars, duration, plural } from "../format.js";

// In pixels.
const WIDTH = 400;
const HEIGHT = 46;
const TERMINAL = 22;
const GAP = 24;
const LANE = 26;
const MARGIN = 130;
const SPACE = 10;
const MOST_ABREAST = 4;

export function drawGraph(spec, costs, selected, onselect) {
  const reached = new Set(reachable(spec));
  const boxes = new Map();
  let bottom = 0;
  inRows(spec).forEach((row, rank) => {
    const height = row[0] in spec.nodes ? HEIGHT : TERMINAL;
    const width = (WIDTH - SPACE * (row.length - 1)) / row.length;
    row.forEach((name, place) => {
      boxes.set(name, { top: bottom, left: MARGIN + place * (width + SPACE), width, height, rank });
    });
    bottom += height + GAP;
  });
  const nodes = [...boxes].map(([name, { rank, ...box }]) => {
    const style = Object.fromEntries(Object.entries(box).map(([side, at]) => [side, `${at}px`]));
    if (!(name in spec.nodes))
      return h("div.terminal", { style }, name === "end" ? "end of turn" : name);
    const state = { "aria-pressed": String(name === selected), "data-node": name };
    const kinds = [!reached.has(name) && "unreachable", box.width < WIDTH && "narrow"];
    return h(
      "button.node",
      { ...state, style, class: kinds, onclick: () => onselect(name) },
      card(name, spec, costs, reached.has(name)),
    );
  });
  const [width, height] = [WIDTH + 2 * MARGIN, bottom - GAP];
  const style = { width: `${width}px`, height: `${height}px` };
  return h(
    "div.diagram",
    { style },
    svg("svg", { width, height }, wires(spec.edges, boxes)),
    nodes,
  );
}

/** Each node comes after all that lead to it, loops aside. */
export function inOrder(spec) {
  return [...new Set([...reachable(spec), ...Object.keys(spec.nodes), "end"])];
}

function inRows(spec) {
  const order = inOrder(spec);
  const isBetween = (name, before, after) => {
    const own = spec.edges.filter(({ source, target }) => source === name || target === name);
    const fits = ({ source, target }) => source === before || target === after;
    return own.length === 2 && own.every(fits) && own[0].source !== own[1].source;
  };
  const rows = [];
  while (order.length) {
    const before = rows.at(-1)?.length === 1 && rows.at(-1)[0];
    const isFan = (size) => order.slice(0, size).every((n) => isBetween(n, before, order[size]));
    let size = Math.min(MOST_ABREAST, order.length);
    while (size > 1 && !isFan(size)) size--;
    rows.push(order.splice(0, size));
  }
  return rows;
}

/** When an edge is taken, in a word or two. Empty if always. */
export function condition({ when, waits }) {
  if (waits) return "waits for all";
  if (when === "goto") return "Command";
  return shortReference(when).split(":").at(-1);
}

function reachable({ edges }) {
  const seen = new Set(["end"]);
  const finished = [];
  const visit = (name) => {
    if (seen.has(name)) return;
    seen.add(name);
    for (const edge of edges.toReversed()) if (edge.source === name) visit(edge.target);
    finished.unshift(name);
  };
  visit("start");
  return finished;
}

export function shortReference(use) {
  return use.split(/[/\\]/).at(-1);
}

function card(name, spec, costs, isReached) {
  const node = spec.nodes[name];
  const cost = costs[name] ?? {};
  const meter = (measure, text, title) => {
    const total = Object.values(costs).reduce((sum, other) => sum + (other[measure] ?? 0), 0);
    const width = `${(100 * cost[measure]) / total || 0}%`;
    return h(
      "span.measure",
      { class: measure, title },
      text,
      h("span.meter", h("i", { style: { width } })),
    );
  };
  const use = node.prompt || (node.use !== name && shortReference(node.use));
  const about = use || (cost.turns ? plural(cost.turns, "turn") : "not run yet");
  return [
    h(
      "span.title",
      { class: node.disabled && "disabled" },
      h("b", name),
      h(
        "small",
        node.disabled
          ? "disabled"
          : isReached
            ? about
            : "unreachable: no edge from start leads here",
      ),
    ),
    cost.tokens > 0 &&
      meter(
        "tokens",
        `${compact(cost.tokens)} tok`,
        `${plural(cost.calls, "call")}, ${dollars(cost.dollars)}`,
      ),
    cost.turns > 0 &&
      meter("seconds", duration(cost.seconds), `${duration(cost.seconds / cost.turns)} a turn`),
  ];
}

function wires(edges, boxes) {
  const span = (edge) => boxes.get(edge.target).rank - boxes.get(edge.source).rank;
  const lanes = { ahead: [], back: [] };
  const straight = new Set();
  // The short ones go first, so that they get the inner lanes.
  const drawn = edges
    .toSorted((a, b) => Math.abs(span(a)) - Math.abs(span(b)))
    .map((edge) => {
      const [from, to] = [boxes.get(edge.source), boxes.get(edge.target)];
      const pair = `${edge.source} ${edge.target}`;
      if (span(edge) === 1 && !straight.has(pair)) {
        straight.add(pair);
        const narrower = from.width < to.width ? from : to;
        const [x, y] = [narrower.left + narrower.width / 2, from.top + from.height];
        return wire(edge, `M${x} ${y}V${to.top - 1}m-4 -5l4 5l4 -5`, { x: x + 10, y: y + 15 });
      }
      const side = span(edge) > 0 ? 1 : -1;
      const ranks = [from.rank, to.rank].sort((a, b) => a - b);
      const reach = LANE * (1 + freeLane(side > 0 ? lanes.ahead : lanes.back, ranks));
      const x = side > 0 ? MARGIN + WIDTH : MARGIN;
      const [y0, y1] = [
        from.top + from.height / 2 + 7 * side,
        to.top + to.height / 2 - (to.height > TERMINAL) * 7 * side,
      ];
      const turn = 6 * side;
      const down = `h${side * reach - turn}q${turn} 0 ${turn} ${turn}V${y1 - turn}q0 ${turn} ${-turn} ${turn}`;
      const label = {
        x: x + side * (reach + 6),
        y: y1 - 10 * side,
        "text-anchor": side > 0 ? "start" : "end",
      };
      return wire(
        edge,
        `M${x} ${y0}${down}H${x + side}m${5 * side} -4l${-5 * side} 4l${5 * side} 4`,
        label,
      );
    });
  // Labels go on top of every line.
  return [drawn.map(([line]) => line), drawn.map(([, label]) => label)];
}

function freeLane(lanes, [first, last]) {
  let lane = lanes.findIndex((taken) => taken.every(([a, b]) => b <= first || a >= last));
  if (lane < 0) lane = lanes.push([]) - 1;
  lanes[lane].push([first, last]);
  return lane;
}

function wire(edge, d, label) {
  const words = condition(edge);
  return [
    svg("path.wire", { d, class: edge.when && "conditional" }),
    words && svg("text.condition", { ...label, class: !edge.when && "plain" }, words),
  ];
}
