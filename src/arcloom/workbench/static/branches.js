// A game and its forks side by side, from the step at which they part.

import { isLive, stateOf } from "./activity.js";
import { get, path, poll } from "./api.js";
import { empty, h, refill } from "./dom.js";
import { actionName, count, score, statusTag, tokens } from "./format.js";
import { bindKeys } from "./keys.js";
import { paint } from "./pixels.js";
import { gamePlace } from "./place.js";
import { Reel } from "./replay/reel.js";
import { setQuery } from "./shell.js";

// Each is polled while it plays, and more would not fit a screen.
const MOST_SHOWN = 12;

export async function branchesView({ signal, query }, run, play) {
  const others = await get(path("runs", run, play, "branches"));
  const members = [{ run, play }, ...others].slice(0, MOST_SHOWN);
  let draw = () => {};
  const reels = members.map((one) => new Reel(signal, one.run, one.play, () => draw()));
  await Promise.all(
    reels.map((reel) =>
      poll(
        signal,
        () => (reel.live ? 1000 : 5000),
        () => reel.refresh(),
      ),
    ),
  );
  const showState = gamePlace(signal, { run, play, plays: reels[0].game.plays }, "branches");
  const first = Math.min(...others.map((other) => other.parts_at));
  const oninput = () => seek(slider.valueAsNumber);
  const slider = h("input", { type: "range", min: first, "aria-label": "Step", oninput });
  const position = h("b");
  const columns = members.map((member, place) => column(member, reels[place]));
  const last = () => Math.max(first, ...reels.map((reel) => reel.game.last));
  let index = Number(query.get("step")) || first;

  function seek(step) {
    index = Math.max(first, Math.min(step, last()));
    draw();
  }

  draw = () => {
    if (signal.aborted) return;
    showState(reels[0].game);
    if (!others.length) return;
    Object.assign(slider, { max: last(), value: index });
    position.textContent = `Step ${count(index)} / ${count(last())}`;
    for (const one of columns) one.draw(index, reels[0].step(index)?.board);
    setQuery({ step: index });
  };
  seek(index);
  if (!others.length) {
    return empty(
      "This game has no branches",
      "In its replay, go to a step and press Fork from here.",
    );
  }
  bindKeys(signal, "Branches", [
    [
      "ArrowLeft ArrowRight",
      "One step; ten with Shift",
      (key, event) => seek(index + (key ? 1 : -1) * (event.shiftKey ? 10 : 1)),
    ],
    ["Home End", "Where they part; the last step", (key) => seek(key ? Infinity : first)],
  ]);
  const left = others.length + 1 - members.length;
  return h(
    "div.page.branches",
    h("header", h("h1", "Branches"), slider, position),
    h(
      "div.columns",
      columns.map((one) => one.element),
    ),
    left > 0 && h("p.dim", `${left} more are not shown.`),
  );
}

function column({ run, play, relation, parts_at }, reel) {
  const [head, foot] = [h("header"), h("div")];
  const canvas = h("canvas");
  const picture = h("a", { title: "Open this step in the replay" }, canvas);
  const replay = `#${path("runs", run, play)}`;

  /** `own` is the board that the first column has at this step. */
  function draw(wanted, own) {
    const { game } = reel;
    const index = Math.min(wanted, game.last);
    reel.wantBoardOnly(index);
    refill(head, [stateOf(game), game.score, game.actions, game.input_tokens], () => [
      h("h2", h("a.name", { href: replay }, `${run} / ${play}`)),
      h("div.dim", relation ? `${relation}, shares steps 0–${count(parts_at)}` : "this game"),
      h(
        "div",
        statusTag(stateOf(game)),
        ` ${game.levels_completed}/${game.win_levels} levels · score ${score(game.score)}`,
        game.model_calls > 0 && ` · ${tokens(game)} tokens`,
      ),
    ]);
    const step = reel.step(index);
    if (!step) return;
    paint(canvas, step.board);
    picture.href = `${replay}?step=${index}`;
    picture.classList.toggle("over", index < wanted);
    const differs = relation && index === wanted && own && own !== step.board;
    refill(foot, [index, wanted, differs, isLive(game)], () => [
      h(
        "p",
        index < wanted &&
          h("span.dim", `${isLive(game) ? "Has reached" : "Ended at"} step ${count(index)}: `),
        h("b", actionName(step)),
        h("span.dim", ` by the ${step.by}, level ${step.level + 1} `),
        differs && h("span.tag.missed", "another board"),
      ),
      h("p.why", step.why),
    ]);
  }
  return { element: h("section.branch", head, picture, foot), draw };
}
