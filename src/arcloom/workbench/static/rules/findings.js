// What the check found: on the whole level, and on the step in view.

import { h } from "../dom.js";
import { actionName, count, plural, withCode } from "../format.js";

const TAGS = { right: "won", wrong: "failed" };
const OUTCOMES = { right: "predicted", wrong: "wrong", read: "not predicted" };
const READ =
  "Actors are read from the board at a level's start, and after an action outside `actions`.";

export function wrongSteps({ outcomes = [], first }) {
  return outcomes.flatMap((outcome, place) => (outcome === "wrong" ? [first + place] : []));
}

export function mistakeLine({ line, reason }, goTo) {
  const place = line > 0 && [h("button.link", { onclick: () => goTo(line) }, `Line ${line}`), ": "];
  return h("p.problem", place, withCode(reason));
}

export function levelLine(checked, jump) {
  const { level, outcomes, first, last, foresees } = checked;
  const right = outcomes.filter((outcome) => outcome === "right").length;
  const wrong = wrongSteps(checked).length;
  const reached = first + outcomes.length - 1;
  const button = (label, backwards) =>
    h("button", { disabled: !wrong, "data-repeats": true, onclick: () => jump(backwards) }, label);
  return [
    h("h2", `Level ${level}`),
    h("span.dim", `steps ${count(first)}–${count(last)}`),
    h("span.tag", { class: foresees && !wrong && "won" }, `${plural(right, "step")} predicted`),
    right > 0 && !foresees && h("span.tag.missed", "but no change"),
    wrong > 0 && h("span.tag.failed", `${count(wrong)} wrong`),
    reached < last && h("span.tag.missed", `too slow to check past step ${count(reached)}`),
    h("span.jump-wrong.right", button("Previous wrong", true), button("Next wrong", false)),
  ];
}

export function stepLines(step, verdict, kinds, text, goTo) {
  const title = [h("span.dim", `Step ${count(step.index)}`), actionName(step)];
  if (!verdict) return h("h2", title);
  const { outcome, reason, actors, drawn } = verdict;
  const rows = text.split("\n");
  const fired = Object.entries(verdict.fired).map(([line, times]) =>
    h(
      "p",
      h("button.link", { onclick: () => goTo(Number(line)) }, `Line ${line}`),
      times > 1 && ` ×${times}`,
      " ",
      h("code", rows[line - 1]?.trim()),
    ),
  );
  const census = kinds.map((kind) => {
    const found = actors.filter(([name]) => name === kind).length;
    return h("span.tag", { class: !found && "missed" }, `${kind} ${found}`);
  });
  return [
    h("h2", title, h("span.tag", { class: TAGS[outcome] }, OUTCOMES[outcome])),
    h(
      "dl",
      outcome === "read" && [h("dt", "Why"), h("dd.dim", withCode(READ))],
      reason && [h("dt", outcome === "wrong" ? "Missed" : "Foresaw"), h("dd", withCode(reason))],
      outcome !== "read" && [h("dt", "Fired"), h("dd", fired.length ? fired : "No rule")],
      drawn && kinds.length > 0 && [h("dt", "In sight"), h("dd.tags", census)],
    ),
  ];
}
