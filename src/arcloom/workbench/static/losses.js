// Why levels were lost: each level's actions by kind, with the steps to jump to.

import { Refused, get, path } from "./api.js";
import { fill, h, select } from "./dom.js";
import { compact, count, plural, score } from "./format.js";

const MOST_LOOPS = 3;

export function lossesPane(run) {
  const header = h("header");
  const body = h("div");
  const element = h("section.losses", { "aria-label": "Where the actions went" }, header, body);
  let chosen;
  let shown;

  /** The game with the lowest score is shown first. A live one is read again only on request. */
  function update(games) {
    const readable = games.filter((game) => game.actions > 0 && !game.damaged);
    const names = readable.map((game) => game.play);
    element.hidden = !names.length;
    if (!names.length || names.join() === shown) return;
    shown = names.join();
    const lowest = readable.reduce((a, b) => ((b.score ?? 0) < (a.score ?? 0) ? b : a)).play;
    const onchange = () => show(chooser.value);
    const chooser = select({ "aria-label": "Game to explain", onchange }, names, chosen ?? lowest);
    const again = h("button.quiet.right", { onclick: onchange }, "Read again");
    fill(header, h("h2", "Where the actions went"), names.length > 1 && chooser, again);
    if (!chosen) show(lowest);
  }

  async function show(play) {
    chosen = play;
    fill(body, h("p.dim", "Perceiving its steps…"));
    let content;
    try {
      const account = await get(path("runs", run, play, "explanation"));
      content = table(account, (step) => `#${path("runs", run, play)}?step=${step}`);
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      content = h("p.problem", error.message);
    }
    if (chosen === play) fill(body, content);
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
