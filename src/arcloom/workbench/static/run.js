// One run: its totals, and each game's levels against the baseline.

import { stateOf, stateTags } from "./activity.js";
import { get, path, poll } from "./api.js";
import { h, refill } from "./dom.js";
import {
  NONE,
  compact,
  count,
  dollars,
  notesList,
  plural,
  score,
  scoreCell,
  tokens,
  when,
  withCode,
} from "./format.js";
import { bindKeys, rowKeys } from "./keys.js";
import { lossesPane } from "./losses.js";
import { paint } from "./pixels.js";
import { sameThroughout, setPlace } from "./shell.js";
import { steering } from "./steering.js";
import { sweepLink } from "./sweep.js";
import { linkedTable, plainTable } from "./table.js";

export async function runView({ signal, query }, name) {
  const link = (game) => `#${path("runs", name, game.play)}`;
  const games = linkedTable(columns(link), link);
  const about = h("span.dim");
  const totals = h("dl.totals");
  const roles = h("div");
  const controls = steering(signal, name);
  const caveats = h("div");
  const losses = lossesPane(signal, name, query.get("game"));
  const isSame = sameThroughout();
  let run;

  await poll(
    signal,
    () => (run.live ? 1000 : 3000),
    async () => {
      run = await get(path("runs", name));
      if (signal.aborted || !isSame(run)) return;
      games.update(run.games);
      games.element.classList.toggle("no-model", !run.model_calls);
      controls.update(run.games);
      losses.update(run.games);
      refill(caveats, run.caveats, notesList);
      refill(about, run.time, () => [
        `${run.graph} · ${run.model ?? "no model"} · `,
        when(run.time),
        run.sweep && [" · an arm of ", h("a", { href: sweepLink({ name: run.sweep }) }, run.sweep)],
      ]);
      refill(totals, [...progress(run), ...usage(run)], (pairs) =>
        pairs.map(([label, value]) => h("div", h("dt", label), h("dd", value))),
      );
      refill(roles, byRole(run.games), roleTable);
    },
  );

  if (!signal.aborted) setPlace(name, h("span.crumb", name), controls.element);
  bindKeys(signal, "Games", [rowKeys("tbody tr[tabindex]")]);
  const parts = [caveats, totals, games.element, roles, losses.element];
  return h("div.page", h("header", h("h1", name), about), parts);
}

function columns(link) {
  const name = (game) => h("a.name", { href: link(game), title: game.game_id }, game.play);
  const state = (game) => [h("span.tags", stateTags(game)), h("div.reason", withCode(game.reason))];
  const calls = (game) => (game.model_calls ? count(game.model_calls) : NONE);
  return [
    ["", (game) => game.board && paint(h("canvas.thumbnail"), game.board), "picture"],
    ["Game", name, "", (game) => game.play],
    ["State", state, "", stateOf],
    [
      "Actions on each level, against the baseline",
      (game) => levels(game, link(game)),
      "",
      (game) => game.levels_won,
    ],
    ["Played by", players],
    ["Actions", (game) => count(game.actions), "number", (game) => game.actions],
    ["Score", scoreCell, "number", (game) => game.score],
    ["Calls", calls, "number usage", (game) => game.model_calls],
    ["Tokens", tokens, "number usage", (game) => game.input_tokens + game.output_tokens],
    ["Cost", (game) => dollars(game.cost), "number usage", (game) => game.cost],
  ];
}

function players({ actions_by, levels_by }) {
  const all = Object.entries(actions_by);
  const share = (by, actions) =>
    ` ${plural(actions, "action")}, ${plural(levels_by[by] ?? 0, "level")}`;
  return all.map(([by, actions]) =>
    h("div.player", by, all.length > 1 && h("small", share(by, actions))),
  );
}

function levels(game, link) {
  const length = Math.max(
    game.win_levels || game.baselines?.length || 0,
    game.level_actions.length,
  );
  return h(
    "div.levels",
    Array.from({ length }, (_, index) => level(game, index, link)).slice(game.first_level - 1),
  );
}

/** The baseline is the tick in the middle. Each half of the bar spans a factor of eight. */
function level(game, index, link) {
  const spent = game.level_actions[index] ?? 0;
  const baseline = game.baselines?.[index];
  const won = index < game.levels_completed;
  const share = baseline ? 0.5 + Math.log2(spent / baseline) / 6 : 1;
  const width = spent ? `${100 * Math.min(1, Math.max(0.04, share))}%` : 0;
  const title =
    `Level ${index + 1}: ${won ? "won in" : "not won after"} ${count(spent)} actions.` +
    (baseline ? ` The baseline is ${baseline}.` : "");
  const start = game.level_actions.slice(0, index).reduce((sum, actions) => sum + actions, 0);
  const href = index <= game.levels_completed && `${link}?step=${start}`;
  return h(
    "a.level",
    { class: [won && "won", spent > baseline && "over", !spent && "unreached"], title, href },
    h("span", h("b", spent || NONE), baseline && `/${baseline}`),
    h("div.meter", { class: baseline && "ticked" }, h("i", { style: { width } })),
  );
}

function progress(run) {
  const won = run.statuses.filter((status) => status === "won").length;
  return [
    [["Score", ...run.notes].join(" · "), score(run.score)],
    ["Games won", `${won} / ${run.plays.length}`],
    ["Levels won", `${run.levels_won} / ${run.levels_to_win}`],
    ["Actions", count(run.actions)],
  ];
}

function usage(run) {
  if (!run.model_calls) return [];
  const cached = run.input_tokens && Math.round((100 * run.cached_tokens) / run.input_tokens);
  return [
    ["Model calls", count(run.model_calls)],
    [cached ? `Tokens in, ${cached}% cached` : "Tokens in", compact(run.input_tokens)],
    ["Tokens out", compact(run.output_tokens)],
    ["Cost", dollars(run.cost)],
  ];
}

function byRole(games) {
  const roles = {};
  for (const [role, usage] of games.flatMap((game) => Object.entries(game.roles))) {
    const total = (roles[role] ??= {});
    for (const [name, value] of Object.entries(usage)) {
      if (value != null) total[name] = (total[name] ?? 0) + value;
    }
  }
  return Object.entries(roles);
}

function roleTable(roles) {
  const row = ([role, usage]) => [
    role,
    count(usage.model_calls),
    ...[usage.input_tokens, usage.cached_tokens, usage.output_tokens].map(compact),
    dollars(usage.cost),
  ];
  const headings = ["Role", "Calls", "Tokens in", "Cached", "Tokens out", "Cost"];
  return roles.length > 1 && plainTable(headings, roles.map(row));
}
