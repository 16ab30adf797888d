// One sweep: its verdict, each arm's curve with its band, and the games where the arms differ most.

import { get, path, poll } from "./api.js";
import { chart, colourOf } from "./chart.js";
import { h, refill, svg } from "./dom.js";
import {
  NONE,
  compact,
  count,
  dollars,
  notesList,
  plural,
  score,
  scoreCell,
  statusTags,
  withCode,
} from "./format.js";
import { setPlace } from "./shell.js";
import { plainTable } from "./table.js";

// Each reading goes through every log, so the page rests for so many times as long as it took.
const REST = 4;
// With few plays a band can be so wide that making room for it would flatten the curves.
const HEADROOM = 1.5;
const SIZE = { width: 700, height: 370 };

export const sweepLink = ({ name }) => `#${path("sweeps", name)}`;

export async function sweepView({ signal }, name) {
  const element = h("div.page.sweep");
  let took;
  await poll(
    signal,
    () => Math.max(2000, REST * took),
    async () => {
      const began = performance.now();
      took = 0;
      refill(element, await get(path("sweeps", name)), parts);
      took = performance.now() - began;
    },
  );
  if (!signal.aborted) setPlace(name, h("span.crumb", name));
  return element;
}

function parts(sweep) {
  const { arms, limits, verdict, best, statuses } = sweep;
  const about = [plural(arms.length, "arm"), `levels count if won within ${limits} a game`];
  return [
    h(
      "header",
      h("h1", sweep.sweep),
      h("span.dim", about.join(" · ")),
      h("span.right", statusTags(statuses)),
    ),
    h("p.verdict", { class: best && "clear" }, withCode(verdict)),
    h(
      "div.findings",
      curves(sweep),
      h("section", h("h2", "Where the arms differ most"), gaps(sweep)),
    ),
    armsTable(sweep),
    notesList([...sweep.cautions, ...sweep.caveats]),
  ];
}

function curves({ arms, axis, measure }) {
  const all = arms.flatMap(({ band }) => band);
  const across = { title: `${axis} for each game`, values: all.map(([amount]) => amount) };
  const up = {
    title: `mean ${measure}, with its 95% band`,
    values: all.map(([, , mean, high]) => Math.min(high, HEADROOM * mean)),
  };
  const highestFirst = arms
    .flatMap((arm, place) => (arm.band.length ? { ...arm, place } : []))
    .sort((a, b) => b.band.at(-1)[2] - a.band.at(-1)[2]);
  return chart(SIZE, across, up, (x, y, label) =>
    highestFirst.map(({ arm, run, band, place }) => {
      // A level counts from the amount at which it was won, so each value holds until the next.
      const stairs = (part) =>
        band.flatMap((point, at) =>
          [point, band[at + 1] ?? point].map(([amount]) => `${x(amount)},${y(point[part])}`),
        );
      const [amount, , reached] = band.at(-1);
      return svg(
        "g",
        { class: colourOf(place) },
        svg("polygon", { points: [...stairs(1), ...stairs(3).reverse()].join(" ") }),
        svg("polyline", { points: stairs(2).join(" ") }),
        svg("a", { href: `#${path("runs", run)}` }, label(amount, reached, arm)),
      );
    }),
  );
}

function gaps({ arms, widest, measure }) {
  if (!widest.length) return h("p.dim", "They did alike in every game so far.");
  const row = ({ game, play, values }) => [
    game,
    ...arms.map(({ arm, run }, place) =>
      h(
        "a",
        { href: `#${path("runs", run, play)}`, title: `Open ${play} of ${arm}` },
        score(values[place]),
      ),
    ),
  ];
  return [
    h("p.dim", `Each mean ${measure} opens the seed on which they are furthest apart.`),
    plainTable(["Game", ...arms.map(({ arm }) => arm)], widest.map(row)),
  ];
}

function armsTable({ arms, best, measure }) {
  const lead = ({ difference, margin }) =>
    `${difference < 0 ? "" : "+"}${score(difference)} ± ${margin == null ? "?" : score(margin)}`;
  const row = (one, place) => [
    [
      h("i.dot", { class: colourOf(place) }),
      h("a.name", { href: `#${path("runs", one.run)}` }, one.arm),
      one.arm === best && h("span.tag.won.caution", "best"),
    ],
    scoreCell({ ...one, notes: one.marks }),
    one.lead ? lead(one.lead) : NONE,
    score(one.levels),
    count(Math.round(one.actions)),
    compact(one.tokens),
    dollars(one.cost),
  ];
  const against = `${measure} against ${arms[0].arm}`;
  return plainTable(
    ["Arm, for each play", "Score", against, "Levels", "Actions", "Tokens", "Cost"],
    arms.map(row),
  );
}
