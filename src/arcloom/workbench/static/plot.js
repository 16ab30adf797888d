// Score against tokens, for the runs that the address names.

import { get, path } from "./api.js";
import { chart, colourOf } from "./chart.js";
import { empty, h, svg } from "./dom.js";
import { count, dollars, notesList, score, scoreCell } from "./format.js";
import { setPlace, withQuery } from "./shell.js";
import { plainTable } from "./table.js";

const SIZE = { width: 1000, height: 380 };

export const plotLink = (names) => withQuery("#/plot", { run: names });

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
    notesList(caveats),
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
  return { run, plays, mean, colour: colourOf(place) };
}

function legendRow({ run, plays, mean, colour }) {
  return [
    [h("i.dot", { class: colour }), h("a.name", { href: `#${path("runs", run.name)}` }, run.name)],
    `${plays.length} / ${run.plays.length}`,
    scoreCell(run),
    mean ? count(Math.round(mean.tokens)) : "–",
    dollars(run.cost),
  ];
}

function drawing(series) {
  const all = series.flatMap(({ plays }) => plays);
  const across = { title: "Tokens a play, in and out", values: all.map(({ tokens }) => tokens) };
  const up = { title: "Score", values: all.map(({ score }) => score) };
  return chart(SIZE, across, up, (x, y, label) => {
    const dot = (point, r, name) => {
      const title = `${name}: score ${score(point.score)}, ${count(Math.round(point.tokens))} tokens`;
      return svg("circle", { cx: x(point.tokens), cy: y(point.score), r }, svg("title", title));
    };
    const link = (kind, names, ...marks) =>
      svg(`a.${kind}`, { href: `#${path("runs", ...names)}` }, marks);
    return series.map(({ run: { name }, plays, mean, colour }) =>
      svg(
        "g",
        { class: colour },
        plays.map((point) => link("play", [name, point.play], dot(point, 3.5, point.play))),
        link("mean", [name], dot(mean, 7, name), label(mean.tokens, mean.score, name)),
      ),
    );
  });
}
