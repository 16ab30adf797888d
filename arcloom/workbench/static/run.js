// One run: its totals, and each game's levels against the baseline.

import { get, path, poll } from "./api.js";
import { h, refill } from "./dom.js";
import { NONE, compact, count, dollars, score, statusTag, tokens, when } from "./format.js";
import { bindKeys, rowKeys } from "./keys.js";
import { paint } from "./pixels.js";
import { setPlace } from "./shell.js";
import { steering } from "./steering.js";
import { linkedTable } from "./table.js";

export async function runView({ signal }, name) {
  const link = (game) => `#${path("runs", name, game.play)}`;
  const games = linkedTable(columns(link), link);
  const about = h("span.dim");
  const totals = h("dl.totals");
  const roles = h("div");
  const controls = steering(signal, name);
  let run;

  await poll(
    signal,
    () => (run.live ? 1000 : 3000),
    async () => {
      run = await get(path("runs", name));
      const playing = run.games.filter((game) => ["playing", "waiting"].includes(game.status));
      games.update(run.games);
      games.element.classList.toggle("no-model", !run.model_calls);
      controls.update(
        playing.length > 0,
        playing.some((game) => game.paused),
      );
      refill(about, run.time, () => [
        `${run.graph} · ${run.model ?? "no model"} · `,
        when(run.time),
      ]);
      refill(totals, [...progress(run), ...usage(run)], (pairs) =>
        pairs.map(([label, value]) => h("div", h("dt", label), h("dd", value))),
      );
      refill(roles, byRole(run.games), roleTable);
    },
  );

  if (!signal.aborted) setPlace(name, h("span.crumb", name), controls.element);
  bindKeys(signal, "Games", [rowKeys("tbody tr[tabindex]")]);
  return h("div.page", h("header", h("h1", name), about), totals, games.element, roles);
}

function columns(link) {
  const state = (game) => (game.status === "playing" && game.paused ? "paused" : game.status);
  return [
    ["", (game) => game.board && paint(h("canvas.thumbnail"), game.board), "picture"],
    ["Game", (game) => h("a.name", { href: link(game), title: game.game_id }, game.play)],
    ["State", (game) => [statusTag(state(game)), h("div.reason", game.reason)]],
    ["Actions on each level, against the baseline", levels],
    ["Actions", (game) => count(game.actions), "number"],
    ["Score", (game) => h("b", score(game.score)), "number"],
    ["Calls", (game) => (game.model_calls ? count(game.model_calls) : NONE), "number usage"],
    ["Tokens", tokens, "number usage"],
    ["Cost", (game) => dollars(game.cost), "number usage"],
  ];
}

function levels(game) {
  const length = Math.max(
    game.win_levels || game.baselines?.length || 0,
    game.level_actions.length,
  );
  return h(
    "div.levels",
    Array.from({ length }, (_, index) => level(game, index)),
  );
}

/** The baseline is the tick in the middle. Each half of the bar spans a factor of eight. */
function level(game, index) {
  const spent = game.level_actions[index] ?? 0;
  const baseline = game.baselines?.[index];
  const won = index < game.levels_completed;
  const share = baseline ? 0.5 + Math.log2(spent / baseline) / 6 : 1;
  const width = spent ? `${100 * Math.min(1, Math.max(0.04, share))}%` : 0;
  const title =
    `Level ${index + 1}: ${won ? "won in" : "not won after"} ${count(spent)} actions.` +
    (baseline ? ` The baseline is ${baseline}.` : "");
  return h(
    "div.level",
    { class: [won && "won", spent > baseline && "over", !spent && "unreached"], title },
    h("span", h("b", spent || NONE), baseline && `/${baseline}`),
    h("div.meter", { class: baseline && "ticked" }, h("i", { style: { width } })),
  );
}

function progress(run) {
  const won = run.statuses.filter((status) => status === "won").length;
  return [
    ["Score", score(run.score)],
    ["Games won", `${won} / ${run.plays.length}`],
    ["Levels won", `${run.levels_completed} / ${run.win_levels}`],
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
  const headings = ["Calls", "Tokens in", "Cached", "Tokens out", "Cost"];
  const row = ([role, usage]) => {
    const amounts = [usage.input_tokens, usage.cached_tokens, usage.output_tokens].map(compact);
    const cells = [count(usage.model_calls), ...amounts, dollars(usage.cost)];
    return h(
      "tr",
      h("td", role),
      cells.map((cell) => h("td.number", cell)),
    );
  };
  return (
    roles.length > 1 &&
    h(
      "table.rows.roles",
      h(
        "thead",
        h(
          "tr",
          h("th", "Role"),
          headings.map((heading) => h("th.number", heading)),
        ),
      ),
      h("tbody", roles.map(row)),
    )
  );
}
