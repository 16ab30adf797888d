// Score against tokens, for the runs that the address names.

import { get, path } from "./api.js";
import { empty, h, svg } from "./dom.js";
import { compact, count, dollars, noteTags, score, withCode } from "./format.js";
import { setPlace } from "./shell.js";
import { plainTable } from "./table.js";

// In the drawing's own units.
const WIDTH = 1000;
const HEIGHT = 380;
const MARGIN = { left: 52, right: 130, top: 14, bottom: 42 };
const TICKS = 5;
const LABEL_HEIGHT = 14;
const COLOURS = 6;

export const plotLink = (names) => `#/plot?${new URLSearchParams(names.map((n) => ["run", n]))}`;

export async function plotView({ signal, query }) {
  const read = await Promise.allSettled(query.getAll("run").map((name) => get(path("runs", name))));
  const runs = read.flatMap(({ value }) => value ?? []);
  if (!signal.aborted) setPlace("Score against tokens");
  if (!read.length) return empty("No run is chosen", "Tick some in the list of runs.");
  const series = runs.map(seriesOf);
  const about = "A large dot is a run's mean over its scored plays, and a small one is a play.";
  const caveats = read.flatMap(({ value: run, reason }) =>
    run ? run.caveats.map((text) => `${run.name}: ${text}`) : reason.message,
  );
  return h(
    "div.page",
    h("header", h("h1", "Score against tokens"), h("span.dim", about)),
    caveats.length > 0 &&
      h(
        "ul.caveats",
        caveats.map((text) => h("li", withCode(text))),
      ),
    drawing(series.filter(({ mean }) => mean)),
    plainTable(["Run", "Scored plays", "Score", "Tokens a play", "Cost"], series.map(legendRow)),
  );
}

function seriesOf(run, place) {
  const plays = run.games
    .filter((game) => game.score != null)
    .map(({ play, score, input_tokens, output_tokens }) => ({
      play,
      score,
      tokens: input_tokens + output_tokens,
    }));
  const average = (name) => plays.reduce((sum, play) => sum + play[name], 0) / plays.length;
  const mean = plays.length > 0 && { score: average("score"), tokens: average("tokens") };
  return { run, plays, mean, colour: `series${place % COLOURS}` };
}

function legendRow({ run, plays, mean, colour }) {
  return [
    [h("i.dot", { class: colour }), h("a.name", { href: `#${path("runs", run.name)}` }, run.name)],
    `${plays.length} / ${run.plays.length}`,
    [h("span.tags", noteTags(run)), " ", score(mean.score)],
    mean ? count(Math.round(mean.tokens)) : "–",
    dollars(run.cost),
  ];
}

function drawing(series) {
  const all = series.flatMap(({ plays }) => plays);
  const across = axis(
    all.map(({ tokens }) => tokens),
    MARGIN.left,
    WIDTH - MARGIN.right,
  );
  const up = axis(
    all.map(({ score }) => score),
    HEIGHT - MARGIN.bottom,
    MARGIN.top,
  );
  const dot = (point, r, title) =>
    svg(
      "circle",
      { cx: across.at(point.tokens), cy: up.at(point.score), r },
      svg(
        "title",
        `${title}: score ${score(point.score)}, ${count(Math.round(point.tokens))} tokens`,
      ),
    );
  const taken = [];
  const label = ({ tokens, score }, name) => {
    const place = { x: across.at(tokens) + 11, y: up.at(score) + 4 };
    const clashes = ({ x, y }) =>
      Math.abs(y - place.y) < LABEL_HEIGHT && Math.abs(x - place.x) < MARGIN.right;
    while (taken.some(clashes)) place.y += LABEL_HEIGHT;
    taken.push(place);
    return svg("text.label", place, name);
  };
  const marks = ({ run, plays, mean, colour }) =>
    svg(
      "g",
      { class: colour },
      plays.map((point) =>
        svg(
          "a.play",
          { href: `#${path("runs", run.name, point.play)}` },
          dot(point, 3.5, point.play),
        ),
      ),
      svg(
        "a.mean",
        { href: `#${path("runs", run.name)}` },
        dot(mean, 7, run.name),
        label(mean, run.name),
      ),
    );
  return svg(
    "svg.plot",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "group", "aria-label": "Score against tokens" },
    grid(across, up),
    series.map(marks),
  );
}

function grid(across, up) {
  const [left, right, bottom] = [MARGIN.left, WIDTH - MARGIN.right, HEIGHT - MARGIN.bottom];
  const middle = { "text-anchor": "middle" };
  const sideways = { transform: `translate(13 ${bottom / 2}) rotate(-90)`, ...middle };
  return [
    up.ticks.map((value) => [
      svg("path", { d: `M${left} ${up.at(value)}H${right}` }),
      svg("text", { x: left - 10, y: up.at(value) + 4, "text-anchor": "end" }, count(value)),
    ]),
    across.ticks.map((value) => [
      svg("path", { d: `M${across.at(value)} ${MARGIN.top}V${bottom}` }),
      svg("text", { x: across.at(value), y: bottom + 19, ...middle }, value && compact(value)),
    ]),
    svg("text", { x: (left + right) / 2, y: HEIGHT - 4, ...middle }, "Tokens a play, in and out"),
    svg("text", sideways, "Score"),
  ];
}

/** From 0 to a round number that holds all `values`, laid between two places. */
function axis(values, start, end) {
  const most = Math.max(...values, 0) || TICKS;
  const power = 10 ** Math.floor(Math.log10(most / TICKS));
  const step = power * [1, 2, 5, 10].find((times) => times * power * TICKS >= most);
  const ticks = Array.from({ length: Math.ceil(most / step) + 1 }, (_, place) => place * step);
  return { ticks, at: (value) => start + ((end - start) * value) / ticks.at(-1) };
}
