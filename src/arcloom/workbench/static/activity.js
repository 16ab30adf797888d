// What a live game is doing: its state in a word, who plays, and the model's wait.

import { h } from "./dom.js";
import { clock, count, statusTag } from "./format.js";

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
