// Why levels were lost: each level's actions by kind, with the steps to jump to.

import { isLive } from "./activity.js";
import { Refused, get, path } from "./api.js";
import { fill, h, refill, select } from "./dom.js";
import { compact, count, plural, score } from "./format.js";
import { setQuery } from "./shell.js";

const MOST_LOOPS = 3;
// Each reading perceives every step, so a live game rests for so many times as long as it took.
const REST = 4;

/** Unless the address has `chosen` a game, the one with the lowest score is shown. */
export function lossesPane(signal, run, chosen) {
  const header = h("header");
  const body = h("div");
  const element = h("section.losses", { "aria-label": "Where the actions went" }, header, body);
  let games = [];
  let read = {};
  let reading = false;

  function update(all) {
    games = all.filter((game) => game.actions > 0 && !game.damaged);
    const names = games.map((game) => game.play);
    element.hidden = !names.length;
    if (!names.length) return;
    if (!names.includes(chosen)) {
      chosen = games.reduce((a, b) => ((b.score ?? 0) < (a.score ?? 0) ? b : a)).play;
    }
    const onchange = ({ target }) => ((chosen = target.value), update(games));
    if (names.length > 1 && !signal.aborted) setQuery({ game: chosen });
    refill(header, names, () => [
      h("h2", "Where the actions went"),
      names.length > 1 && select({ "aria-label": "Game to explain", onchange }, names, chosen),
    ]);
    const game = games.find(({ play }) => play === chosen);
    if (read.play !== chosen) fill(body, h("p.dim", "Perceiving its steps…"));
    const isResting = isLive(game) && performance.now() < read.restsUntil;
    const isStale = read.play !== chosen || (read.actions !== game.actions && !isResting);
    if (isStale && !reading && !signal.aborted) show(game);
  }

  /** After a failure, the next `update` tries again. */
  async function show({ play, actions }) {
    const began = performance.now();
    reading = true;
    let content;
    try {
      const account = await get(path("runs", run, play, "explanation"));
      content = table(account, (step) => `#${path("runs", run, play)}?step=${step}`);
      read = { play, actions, restsUntil: began + (1 + REST) * (performance.now() - began) };
    } catch (error) {
      if (!(error instanceof Refused)) reportError(error);
      content = h("p.problem", error.message);
      read = { play };
    }
    reading = false;
    if (chosen === play) fill(body, content);
    else update(games);
  }
  return { element, update };
}

/** The level that lost the most score comes first. */
function table({ levels, worst, kinds, unreached, unreached_score }, link) {
  const rank = ({ level }) => (worst.includes(level) ? worst.indexOf(level) : worst.length + level);
  const headings = [
    h("th", "Level"),
    h("th.number", "Score lost"),
    h("th.number", "Actions"),
    Object.entries(kinds).map(([kind, label]) =>
      h("th.number", h("i.dot", { class: kind }), label),
    ),
    h("th", "Loops and the longest stall"),
  ];
  const rows = levels.toSorted((a, b) => rank(a) - rank(b)).map((level) => row(level, kinds, link));
  const beyond =
    unreached.length > 0 &&
    h(
      "tr",
      h("td.dim", `${plural(unreached.length, "level")} not reached`),
      h("td.number", score(unreached_score)),
      h("td", { colspan: Object.keys(kinds).length + 2 }),
    );
  return h("table.rows", h("thead", h("tr", headings)), h("tbody", rows, beyond));
}

function row(level, kinds, link) {
  const shares = Object.keys(kinds).map((kind) => [kind, level.shares[kind] ?? {}]);
  const part = ([kind, { actions = 0 }]) => h("i", { class: kind, style: { flexGrow: actions } });
  const cell = ([, { actions, tokens, first_step }]) =>
    h(
      "td.number",
      actions
        ? h(
            "a",
            { href: link(first_step), title: `The first is step ${first_step}` },
            count(actions),
          )
        : h("span.dim", "–"),
      tokens > 0 && h("small", `${compact(tokens)} tok`),
    );
  const name = `Level ${level.level}`;
  const outcome = level.won ? "won" : "not won";
  return h(
    "tr",
    h(
      "td.account",
      level.actions ? h("a.name", { href: link(level.first_step) }, name) : name,
      h("span.dim", ` ${outcome}`),
      h("div.shares", shares.map(part)),
    ),
    h("td.number", h("b", score(level.score_lost))),
    h("td.number", count(level.actions), level.baseline && h("span.dim", ` / ${level.baseline}`)),
    shares.map(cell),
    h("td", places(level, link)),
  );
}

function places({ loops, stall }, link) {
  const span = ({ first_step, last_step }) =>
    h("a", { href: link(first_step) }, `steps ${count(first_step)}–${count(last_step)}`);
  const loop = (one) => h("div", `${one.actions.join(", ")} ×${one.repeats}, `, span(one));
  return [
    loops.slice(0, MOST_LOOPS).map(loop),
    loops.length > MOST_LOOPS &&
      h("div.dim", `and ${plural(loops.length - MOST_LOOPS, "more loop")}`),
    stall && h("div", `A stall of ${plural(stall.actions, "action")}, `, span(stall)),
  ];
}
