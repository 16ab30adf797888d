// Beside the board: the step, its prediction, and the turn that played it.

import { h, refill } from "../dom.js";
import { actionName, count, dollars, duration, plural, tokens, withCode } from "../format.js";
import { transcript } from "./transcript.js";

export function inspectorPane(reel, cursor) {
  const summary = h("div.summary");
  const heading = h("header");
  const messages = transcript(reel.address, (atEnd) => {
    // Whoever scrolls up is reading, and the next turn must not take the text away.
    cursor.following = atEnd && cursor.index >= reel.game.last;
    reel.onchange();
  });
  const nodes = h("footer");
  const parts = [summary, heading, messages.element, nodes];
  const element = h("section.inspector", { "aria-label": "This step" }, parts);
  let turn;

  function draw(step) {
    if (!step) return;
    const { board, ...facts } = step;
    refill(summary, [facts, reel.sight(step.index)?.line], ([facts, line]) =>
      describe(facts, line),
    );
    const found = !cursor.rushing && reel.turn(step.index);
    messages.element.classList.toggle("outdated", !found);
    if (!found) return;
    turn = found;
    refill(heading, [turn.first, turn.last, turn.turn, turn.events.length], () =>
      headline(turn, reel.game),
    );
    refill(nodes, turn.turn?.seconds ?? {}, nodeTimes);
    messages.show(turn, step, cursor.following && reel.live);
  }

  const toTurn = (key) => turn && cursor.seek(key ? turn.first - 1 : turn.last + 1);
  return { element, draw, keys: [["t T", "Next, previous turn", toTurn]] };
}

function describe(step, line) {
  const by = step.by !== "recording" && h("span.dim", `by the ${step.by}`);
  return [
    h("h2", h("span.dim", `Step ${count(step.index)}`), actionName(step), by, outcome(step)),
    h(
      "dl",
      step.why && [h("dt", "Why"), h("dd.why", { tabindex: 0 }, step.why)],
      step.expect && [h("dt", "Predicted"), h("dd", h("code", step.expect), " ", verdict(step))],
      step.miss && [h("dt", "Missed"), h("dd.missed", withCode(step.miss))],
      [h("dt", "Seen"), h("dd.mono", line ?? h("span.dim", "…"))],
      step.remark && [h("dt", "Noted"), h("dd.mono", step.remark)],
    ),
  ];
}

function verdict({ known, miss }) {
  if (!known) return h("span.tag", "not graded");
  return miss ? h("span.tag.missed", "missed") : h("span.tag.won", "held");
}

function outcome(step) {
  if (!step.known) return h("span.tag.missed.right", "reply lost");
  if (step.levels_completed < step.level) return h("span.tag.missed.right", "full restart");
  if (step.state === "WIN") return h("span.tag.won.right", "game won");
  if (step.state === "GAME_OVER") return h("span.tag.failed.right", "game over");
  return (
    step.index > 0 && step.levels_completed > step.level && h("span.tag.won.right", "level won")
  );
}

function nodeTimes(seconds) {
  return Object.entries(seconds).map(([node, spent]) =>
    h("span", h("b", node), ` ${duration(spent)}`),
  );
}

function headline({ turn, first, last, events }, game) {
  if (game.status === "recording")
    return h("h3", `A recording of ${game.game_id ?? "an unnamed game"}`);
  const calls = events.filter((event) => event.kind === "ModelCall" && event.model !== "seat");
  const total = (name) => calls.reduce((sum, call) => sum + (call[name] ?? 0), 0);
  const usage = { input_tokens: total("input_tokens"), output_tokens: total("output_tokens") };
  const seconds = Object.entries(turn?.seconds ?? {});
  const from = Math.max(first, 1);
  const facts = [
    last >= from && (last > from ? `steps ${count(from)}–${count(last)}` : `step ${count(last)}`),
    calls.length && `${plural(calls.length, "call")}, ${tokens(usage)} tokens`,
    total("cost") && dollars(total("cost")),
    turn && duration(seconds.reduce((sum, [, spent]) => sum + spent, 0)),
  ];
  return [
    h("h3", turn ? `Turn ${count(turn.number)}` : "This turn"),
    h("span.dim", facts.filter(Boolean).join(" · ")),
  ];
}
