// What a live game is doing: its state in a word, who plays, the model's wait, and a question.

import { path, send } from "./api.js";
import { h, refill } from "./dom.js";
import { clock, count, statusTag } from "./format.js";
import { toast } from "./shell.js";

export const isLive = (game) => ["playing", "waiting"].includes(game.status);

/** "paused" is said only once the game itself has said that it holds. */
export function stateOf(game) {
  if (!isLive(game)) return game.status;
  if (game.paused) return "paused";
  if (game.question) return "asking";
  if (game.stepping) return "one_turn";
  return game.status === "playing" && game.asked.includes("pause") ? "pausing" : game.status;
}

export function stateTags(game) {
  return [
    statusTag(stateOf(game)),
    isLive(game) && game.seated && h("span.tag.seated", "the seat plays"),
    game.working && working(game.working),
  ];
}

function working({ role, model, seconds, characters }) {
  const title = `${model} has written ${count(characters)} characters of its reply.`;
  const words = `${role} ${characters ? "writing" : "reading"} ${clock(seconds)}`;
  return h("span.tag.working", { title }, words);
}

/** Shows what a node asked with `interrupt()`, and sends the answer. */
export function questionBar(run, play) {
  const element = h("div.question", { hidden: true });
  const text = h("input", { "aria-label": "Answer", autocomplete: "off", required: true });
  const button = h("button.primary", "Answer");

  async function onsubmit(event) {
    event.preventDefault();
    if (button.disabled) return;
    button.disabled = true;
    try {
      await send("POST", path("runs", run, play, "answer"), { text: text.value });
      toast("Answered.");
      text.value = "";
      text.blur();
    } finally {
      button.disabled = false;
    }
  }

  function update(question) {
    element.hidden = !question;
    refill(
      element,
      question,
      () =>
        question && [
          h("p", { role: "status" }, h("b", `The node ${question.node} asks: `), question.text),
          h("form", { onsubmit }, text, button),
        ],
    );
  }
  return { element, update };
}
