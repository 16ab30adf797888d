// A game and its forks side by side, from the step at which they part.

import { isLive, stateOf } from "./activity.js";
import { Refused, get, path, poll } from "./api.js";
import { empty, h, refill } from "./dom.js";
import { actionName, count, noteTags, score, statusTag, tokens, withCode } from "./format.js";
import { bindKeys } from "./keys.js";
import { paint } from "./pixels.js";
import { gamePlace } from "./place.js";
import { Reel } from "./replay/reel.js";
import { setQuery } from "./shell.js";

// So many are shown until the user chooses. Each is polled, and more would not fit a screen.
const NEWEST = 11;

const nameOf = ({ run, play }) => `${run}/${play}`;

export async function branchesView({ signal, query }, run, play) {
  const slider = h("input", {
    type: "range",
    "aria-label": "Step",
    oninput: () => seek(slider.valueAsNumber),
  });
  const position = h("b");
  const chooser = h("div");
  const summary = h("summary");
  const cards = h("div.columns");
  const page = h(
    "div.page.branches",
    h("header", h("h1", "Branches"), slider, position),
    h("details", summary, chooser),
    cards,
  );
  const none = empty(
    "This game has no branches",
    "In its replay, go to a step and press Fork from here.",
  );
  let draw = () => {};
  const own = column(signal, { run, play }, () => draw());
  const columns = new Map();
  let relatives = [];
  let chosen = query.has("with") ? query.getAll("with") : null;
  /** Null for where the newest fork parts, and Infinity to follow the newest step. */
  let wanted = Number(query.get("step")) || null;

  const names = () => chosen ?? relatives.slice(0, NEWEST).map(nameOf);
  const members = () => relatives.filter((one) => names().includes(nameOf(one)));
  const shown = () => [
    own,
    ...members()
      .map((one) => columns.get(nameOf(one)))
      .filter(Boolean),
  ];
  const last = () => Math.max(0, ...shown().map(({ reel }) => reel.game.last));
  const index = () => Math.min(wanted ?? relatives[0]?.parts_at ?? 0, last());

  async function readColumns() {
    for (const one of members()) {
      if (!columns.has(nameOf(one)))
        columns.set(
          nameOf(one),
          column(signal, one, () => draw()),
        );
    }
    await Promise.all(
      shown()
        .slice(1)
        .map((one) => one.refresh()),
    );
    draw();
  }

  function seek(step) {
    wanted = step == null ? null : step >= last() ? Infinity : Math.max(0, step);
    draw();
  }

  function choice(one) {
    const name = nameOf(one);
    const onchange = ({ target }) => {
      chosen = target.checked ? [...names(), name] : names().filter((other) => other !== name);
      return readColumns();
    };
    const box = h("input", { type: "checkbox", checked: names().includes(name), onchange });
    return h("label", box, name, h("span.dim", `${one.relation}, step ${count(one.parts_at)}`));
  }

  await poll(
    signal,
    () => (shown().some(({ reel }) => reel.live) ? 1000 : 3000),
    async () => {
      await own.reel.refresh();
      relatives = await get(path("runs", run, play, "branches"));
      await readColumns();
    },
  );
  const showState = gamePlace(signal, { run, play, plays: own.reel.game.plays }, "branches");

  draw = () => {
    if (signal.aborted) return;
    const step = index();
    showState(own.reel.game);
    none.hidden = !(page.hidden = !relatives.length);
    Object.assign(slider, { max: last(), value: step });
    position.textContent = `Step ${count(step)} / ${count(last())}`;
    summary.textContent = `${members().length} of ${relatives.length} related plays are shown`;
    refill(chooser, relatives, () => relatives.map(choice));
    refill(
      cards,
      shown().map(({ name }) => name),
      () => shown().map(({ element }) => element),
    );
    for (const one of shown()) one.draw(step, own.reel.step(step)?.board);
    setQuery({ ...(wanted != null && { step }), with: chosen });
  };
  draw();
  bindKeys(signal, "Branches", [
    [
      "ArrowLeft ArrowRight",
      "One step; ten with Shift",
      (key, event) => seek(index() + (key ? 1 : -1) * (event.shiftKey ? 10 : 1)),
    ],
    [
      "Home End",
      "Where they part; the newest step",
      (key) => seek(key ? Infinity : relatives[0]?.parts_at),
    ],
  ]);
  return h("div", page, none);
}

function column(signal, { run, play, relation, parts_at }, onchange) {
  const reel = new Reel(signal, run, play, onchange);
  const [head, foot] = [h("header"), h("div")];
  const canvas = h("canvas");
  const picture = h("a", { title: "Open this step in the replay" }, canvas);
  const replay = `#${path("runs", run, play)}`;
  let trouble = "";

  /** One that can't be read says so, and spoils no other. */
  async function refresh() {
    try {
      await reel.refresh();
      trouble = "";
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      trouble = error.message;
    }
  }

  const standing = (game) => [
    h("div.tags", statusTag(stateOf(game)), noteTags(game)),
    h(
      "div",
      `${game.levels_won}/${game.levels_to_win} levels · score ${score(game.score)}`,
      game.model_calls > 0 && ` · ${tokens(game)} tokens`,
    ),
    game.reason &&
      h("p.why", { class: game.status === "failed" && "problem" }, withCode(game.reason)),
  ];

  /** `own` is the board that the first column has at this step. */
  function draw(wanted, own) {
    const { game } = reel;
    const index = Math.min(wanted, game.last);
    refill(head, [trouble, game.status && stateOf(game), game.actions, game.input_tokens], () => [
      h("h2", h("a.name", { href: replay }, `${run} / ${play}`)),
      h("div.dim", relation ? `${relation}, shares steps 0–${count(parts_at)}` : "this game"),
      trouble ? h("p.problem", withCode(trouble)) : game.status && standing(game),
    ]);
    if (trouble || index < 0) return reel.steps.want([]);
    reel.wantBoardOnly(index);
    const step = reel.step(index);
    if (!step) return;
    paint(canvas, step.board);
    picture.href = `${replay}?step=${index}`;
    picture.classList.toggle("over", index < wanted);
    const differs = relation && index === wanted && own && own !== step.board;
    const level = (index ? step.level : step.levels_completed) + 1;
    refill(foot, [index, wanted, differs, isLive(game)], () => [
      h(
        "p",
        index < wanted &&
          h("span.dim", `${isLive(game) ? "Has reached" : "Ended at"} step ${count(index)}: `),
        h("b", actionName(step)),
        h("span.dim", ` by the ${step.by}, level ${level} `),
        differs && h("span.tag.missed", "another board"),
      ),
      h("p.why", step.why),
    ]);
  }
  const element = h("section.branch", head, picture, foot);
  return { name: nameOf({ run, play }), reel, element, refresh, draw };
}
