// What nodes have asked with `interrupt()`, each with a box for the answer.

import { Refused } from "./api.js";
import { sendCommand } from "./commands.js";
import { h, refill } from "./dom.js";

/** A bar for each game that asks. On a run's page, each names its game. */
export function questionBars(run, onePlay) {
  const element = h("div");
  const bars = new Map();

  function update(games) {
    for (const { play, question } of games) {
      if (!question || bars.has(play)) continue;
      bars.set(play, questionBar(run, play, onePlay ? "The" : `In ${play}, the`));
      element.append(bars.get(play).element);
    }
    for (const [play, bar] of bars) bar.update(games.find((game) => game.play === play)?.question);
  }
  return { element, update };
}

function questionBar(run, play, opening) {
  let open;
  /** The question that was on show when the typing began. The text goes to no other. */
  let meant;
  const oninput = () => (meant = text.value ? (meant ?? open?.number) : undefined);
  const text = h("input", { "aria-label": "Answer", autocomplete: "off", required: true, oninput });
  const words = h("p", { role: "status" });
  const element = h(
    "div.question",
    words,
    h("form", { onsubmit }, text, h("button.primary", "Answer")),
  );

  async function onsubmit(event) {
    event.preventDefault();
    // After the click that may have led here has given the keyboard away.
    setTimeout(() => text.focus());
    const [question, typed] = [meant ?? open?.number, text.value];
    if (question == null) throw new Refused("No question is open.");
    [meant, text.value] = [undefined, ""];
    try {
      await sendCommand(run, "answer", { play, question, text: typed });
    } catch (error) {
      text.value = typed + text.value;
      throw error;
    }
  }

  /** The box stays while it is in use, or the next keys would be taken for shortcuts. */
  function update(question) {
    open = question;
    element.hidden = !question && !text.value && !element.contains(document.activeElement);
    refill(words, question ?? null, () =>
      question
        ? [h("b", `${opening} node ${question.node} asks: `), question.text]
        : h("span.dim", "No question is open. Esc leaves the box."),
    );
  }
  return { element, update };
}
