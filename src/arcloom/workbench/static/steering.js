// Pause, step, stop, hint and answer: for one game, or for a whole run when `play` is left out.

import { isLive } from "./activity.js";
import { commandNotes, sendCommand } from "./commands.js";
import { field, fill, h, refill, select } from "./dom.js";
import { bindKeys } from "./keys.js";
import { questionBars } from "./questions.js";
import { ask, toast } from "./shell.js";

const UNREAD = "and it reads no advice. It is kept for a planner.";

export function steering(signal, run, play) {
  const element = h("span.steering");
  const post = (what, body) => sendCommand(run, what, { play, ...body });
  const command = (command) => post("pause", { command });
  const noteCommands = commandNotes(signal, run, play);
  const questions = questionBars(run, play);
  const cards = h("div.cards", { role: "status" });
  const whom = play ?? `every game of ${run}`;
  let state = {};

  const toggle = () => command(state.held ? "continue" : "pause");
  const stop = () => {
    const warning = h("p", "Nothing is lost: ", h("code", `arcloom resume ${run}`), " goes on.");
    ask(`Stop ${whom}?`, "Stop", warning, () => command("stop"));
  };
  const hint = () =>
    ask(`A hint for ${whom}`, "Send", hintFields(), async ({ text, rule, action }) => {
      const answers = await post("hint", { text, [rule]: action });
      const unread = answers.filter((answer) => answer.advice_unread).map(({ play }) => play);
      if (unread.length) toast(`Only the explorer plays ${unread.join(", ")}, ${UNREAD}`);
    });

  const ifLive = (run) => () => state.live && run();
  bindKeys(signal, "While it plays", [
    ["p", "Pause, continue", ifLive(toggle)],
    ["n", "Play one turn", ifLive(() => command("step"))],
    ["h", "Give a hint", ifLive(hint)],
  ]);

  if (!signal.aborted) fill(document.getElementById("banner"), cards, questions.element);

  /** The buttons follow what was last asked of the games that are live. */
  function update(all) {
    const games = all.filter(isLive);
    noteCommands(all);
    questions.update(games);
    refill(
      cards,
      games.filter(({ card }) => card).map((game) => (play ? "" : `${game.play}: `) + game.card),
      (notes) => notes.map((note) => h("p", note)),
    );
    const [live, held] = [games.length > 0, games.some(isHeld)];
    const stepping = games.some((game) => game.stepping);
    state = { live, held, stepping };
    refill(
      element,
      state,
      () =>
        live && [
          stepping && h("button", { onclick: () => command("pause") }, "Pause"),
          h("button", { onclick: toggle, title: "p" }, held ? "Continue" : "Pause"),
          held &&
            h(
              "button",
              { onclick: () => command("step"), title: "n", "data-repeats": true },
              "One turn",
            ),
          h("button", { onclick: hint, title: "h" }, "Hint"),
          h("button", { onclick: stop }, "Stop"),
        ],
    );
  }
  return { element, update };
}

function isHeld({ asked, paused, stepping }) {
  const newest = asked.findLast((command) => ["pause", "step", "continue"].includes(command));
  return newest ? newest !== "continue" : Boolean(paused || stepping);
}

function hintFields() {
  const rules = [
    ["bar", "must not play"],
    ["unbar", "may play again"],
  ];
  return [
    field("Advice for the planner", h("textarea", { name: "text", rows: 4 })),
    h(
      "div.pair",
      field("The explorer", select({ name: "rule" }, rules)),
      field("Action", h("input", { name: "action", placeholder: "such as ACTION5" })),
    ),
  ];
}
