// What becomes of commands: each is shown while it waits, with Cancel, and then its outcome is.

import { Refused, path, send } from "./api.js";
import { h, refill } from "./dom.js";
import { plural, withCode } from "./format.js";
import { toast } from "./shell.js";

const MOST_NAMED = 4;
// The graph's page tells of those that are answered at once.
const EDIT = "Graph edit";

/** Throws the reason if no game took it. That one did is no outcome yet. */
export async function sendCommand(run, what, body) {
  const answers = await send("POST", path("runs", run, what), body);
  const isTaken = ({ outcome }) => ["accepted", "queued"].includes(outcome);
  if (!answers.some(isTaken)) throw new Refused(answers[0].reason);
  return answers;
}

/** Gives the function to call with each reading of the games. On a run's page, they are named. */
export function commandNotes(signal, run, onePlay) {
  const element = h("div.commands");
  if (!signal.aborted) document.getElementById("toasts").prepend(element);
  signal.addEventListener("abort", () => element.remove());
  let known;

  const words = ([{ name, outcome, reason }, ...others], plays) => {
    const whom = others.length < MOST_NAMED ? plays.join(", ") : plural(plays.length, "game");
    return `${name}${onePlay ? "" : ` (${whom})`}: ${outcome}. ${reason}`.trim();
  };
  const grouped = (commands) =>
    [...Map.groupBy(commands, (one) => [one.name, one.outcome, one.reason].join()).values()].map(
      (same) => [words(same, [...new Set(same.map(({ play }) => play))]), same],
    );
  const cancel = ({ play, number }) => send("DELETE", path("runs", run, play, "commands", number));
  const note = ([text, same]) =>
    h(
      "div.toast.waiting",
      { role: "status" },
      h("span", withCode(text)),
      h("button", { onclick: () => same.forEach(cancel) }, "Cancel"),
    );

  return (games) => {
    const all = games.flatMap(({ play, commands }) => commands.map((one) => ({ ...one, play })));
    const key = ({ play, number }) => `${play} ${number}`;
    const isWaiting = ({ outcome }) => outcome === "waiting";
    const isNews = (one) =>
      known.has(key(one)) ? known.get(key(one)) !== one.outcome : one.name !== EDIT;
    const ended = known ? all.filter((one) => !isWaiting(one) && isNews(one)) : [];
    known ??= new Map();
    for (const one of all) known.set(key(one), one.outcome);
    for (const [text, [{ outcome }]] of grouped(ended)) toast(text, { bad: outcome !== "done" });
    refill(element, grouped(all.filter(isWaiting)), (groups) => groups.map(note));
  };
}
