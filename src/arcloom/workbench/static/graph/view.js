// One game's graph: the drawing, the chosen node, and the versions.

import { get, path, poll } from "../api.js";
import { h, refill } from "../dom.js";
import { count, dollars, duration, plural, withCode } from "../format.js";
import { bindKeys } from "../keys.js";
import { gamePlace } from "../place.js";
import { sameThroughout, setQuery } from "../shell.js";
import { condition, drawGraph, inOrder, shortReference } from "./drawing.js";
import { editor } from "./edits.js";

const MOST_REFUSALS = 5;

export async function graphView({ signal, query }, run, play) {
  const toolbar = h("header");
  const stage = h("div.stage");
  const details = h("section.details");
  const history = h("section.versions");
  const letters = h("section.letters");
  const isSame = sameThroughout();
  const everywhere = h("input", { type: "checkbox" });
  let showState = () => {};
  let selected = query.get("node");
  // Null while the newest version is the one on show.
  let pinned = Number(query.get("version")) || null;
  let game;
  let undoing = false;

  const newest = () => game.versions.at(-1);
  const shown = () => game.versions.find(({ number }) => number === pinned) ?? newest();
  const editable = () => shown() === newest() && game.status !== "won";
  const edit = editor(
    run,
    play,
    () => ({ spec: newest().spec, everywhere: everywhere.checked }),
    refresh,
  );
  const choose = (name) => ((selected = name), render());
  const pin = (number) => ((pinned = number === newest().number ? null : number), render());

  async function refresh() {
    game = await get(path("runs", run, play, "graph"));
    if (!signal.aborted && isSame(game)) render();
  }

  function render() {
    const { spec, number } = shown();
    if (!Object.hasOwn(spec.nodes, selected)) selected = null;
    const cost = game.costs[selected];
    refill(toolbar, [number, editable(), game.queued, game.status], tools);
    refill(stage, [number, game.costs, selected], () =>
      drawGraph(spec, game.costs, selected, choose),
    );
    refill(details, [number, editable(), selected, cost], () =>
      selected ? nodeDetails(selected, spec, cost, editable() && edit) : graphDetails(spec),
    );
    refill(history, [newest().number, number], () =>
      versionList(game.versions, number, pin, [run, play]),
    );
    refill(letters, [game.queue, game.refused, newest().number], () => letterList(game));
    showState(game);
    if (!signal.aborted) setQuery({ node: selected, version: pinned });
  }

  function tools() {
    const { number, file } = shown();
    const button = (label, onclick, title) => h("button", { onclick, title }, label);
    const restore = () => edit.apply({ kind: "undo", to: number }).then(() => pin(null));
    const scope =
      game.plays.length > 1 && h("label.check", everywhere, `All ${game.plays.length} games`);
    return [
      editable() && [
        button("Insert…", () => edit.insert(selected), "i"),
        button("Edge…", () => edit.edge({ source: selected })),
        button("Prompt…", edit.prompt),
        button("Preset…", edit.preset),
        button("Model…", edit.model),
        number > 1 && button("Undo", undo, "z"),
        scope,
      ],
      shown() !== newest() && [
        h("span.tag.paused", `version ${number}, no longer in force`),
        // Another game's version of this number may be a different graph.
        game.status !== "won" &&
          button("Go back to it", () => ((everywhere.checked = false), restore())),
      ],
      game.status === "won" && h("span.dim", "The game is won, so its graph can't change."),
      game.queued > 0 && h("span.tag.paused", `${plural(game.queued, "edit")} queued`),
      h(
        "button.right",
        { onclick: () => save(file, `${run}-graph-${number}.json`) },
        "Save as a spec",
      ),
    ];
  }

  async function undo() {
    if (undoing) return;
    undoing = true;
    await edit.apply({ kind: "undo" }).finally(() => (undoing = false));
  }

  function move(by) {
    const names = inOrder(shown().spec).slice(1, -1);
    choose(names[names.indexOf(selected) + by] ?? selected ?? names[0]);
  }

  await poll(signal, () => (game.status === "playing" ? 1000 : 3000), refresh);
  showState = gamePlace(signal, { run, play, plays: game.plays }, "graph");
  showState(game);
  bindKeys(signal, "Graph", [
    ["j k", "Next, previous node", (key) => move(key ? -1 : 1)],
    ["i", "Insert a node after it", () => editable() && edit.insert(selected)],
    ["e", "Replace it", () => editable() && selected && edit.replace(selected)],
    ["z", "Undo the newest edit", (_, event) => event.repeat || (editable() && undo())],
    ["Escape", "Choose no node", () => choose(null)],
  ]);
  return h("div.graph", toolbar, stage, h("aside", details, letters, history));
}

function facts(pairs) {
  return h(
    "dl",
    pairs.map(([label, value]) => value && [h("dt", label), h("dd", value)]),
  );
}

function graphDetails(spec) {
  const changed = Object.keys({ ...spec.prompts, ...spec.prompt_files });
  const models = Object.entries(spec.models).map(([role, model]) =>
    h("div", `${role}: `, h("code", model)),
  );
  return [
    h("h2", spec.name),
    facts([
      ["Models", models.length ? models : "none"],
      ["Source", spec.source && h("code", spec.source)],
      ["Tools", spec.tools.map(shortReference).join(", ")],
      ["Vetoes", spec.vetoes.map(shortReference).join(", ")],
      ["Perceiver", shortReference(spec.perceiver)],
      ["Own prompts", changed.join(", ")],
    ]),
    h("p.dim", "Time and tokens are totals for this game. Choose a node to see or change it."),
  ];
}

function taken(edge, spec) {
  if (edge.waits) return ", which waits for all its branches";
  if (edge.when === "goto") return " by a Command";
  if (edge.answer) return ` when your router ${edge.when} chooses it`;
  if (edge.when) return ` when ${condition(edge)}`;
  const always = spec.edges.filter(({ source, when }) => source === edge.source && !when);
  return always.length > 1 && " in parallel";
}

/** `edit` is false where nothing can be changed. */
function nodeDetails(name, spec, cost, edit) {
  const node = spec.nodes[name];
  const edges = spec.edges
    .filter((edge) => edge.source === name)
    .map((edge) =>
      h(
        "div",
        h("code", edge.target),
        h("span.dim", taken(edge, spec)),
        edit &&
          !edge.answer && [" ", h("button.link", { onclick: () => edit.edge(edge) }, "change")],
      ),
    );
  const button = (label, kind) => h("button", { onclick: () => edit.apply({ kind, name }) }, label);
  return [
    h("h2", name),
    facts([
      ["Runs", node.use && [h("code", node.use), node.part && `, its node ${node.part}`]],
      ["Asks", node.prompt],
      [
        "Time",
        cost?.turns &&
          `${duration(cost.seconds)} in ${plural(cost.turns, "turn")}, ${duration(cost.seconds / cost.turns)} each`,
      ],
      ["Tokens", cost?.tokens && `${count(cost.tokens)} in ${plural(cost.calls, "call")}`],
      ["Cost", cost?.dollars && dollars(cost.dollars)],
      ["Goes to", edges],
    ]),
    edit &&
      h(
        "div.actions",
        h("button", { onclick: () => edit.replace(name), title: "e" }, "Replace…"),
        node.disabled ? button("Enable", "enable") : button("Disable", "disable"),
        button("Remove", "remove"),
      ),
  ];
}

/** What was asked for and isn't in force: edits that wait, edits refused, and a rollback. */
function letterList({ queue, refused, versions }) {
  const { by, reason } = versions.at(-1);
  const line = (tag, words, ...text) => h("p", h("span.tag", { class: tag }, words), " ", text);
  return [
    ["rollback", "fallback"].includes(by) && line("failed", by, withCode(reason)),
    queue.map((edit) => line("paused", "queued", edit)),
    refused
      .slice(-MOST_REFUSALS)
      .toReversed()
      .map(({ edit, reason }) => line("failed", "refused", h("b", edit), " ", withCode(reason))),
  ];
}

function versionList(versions, shown, pin, names) {
  const row = ({ number, reason, by, step }) =>
    h(
      "li",
      { "aria-current": number === shown && "true" },
      h("button.quiet", { onclick: () => pin(number) }, h("b", `v${number}`), h("span", withCode(reason))),
      h(
        "small",
        `${by} · `,
        h("a", { href: `#${path("runs", ...names)}?step=${step}` }, `step ${count(step)}`),
      ),
    );
  return [h("h3", "Versions"), h("ol", versions.toReversed().map(row))];
}

function save(text, name) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
