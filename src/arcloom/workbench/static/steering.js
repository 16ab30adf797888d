// Pause, step, stop and hint: for one live game, or for a whole run when `play` is left out.

import { Refused, path, send } from "./api.js";
import { field, h, refill, select } from "./dom.js";
import { bindKeys } from "./keys.js";
import { ask, toast } from "./shell.js";

export function steering(signal, run, play) {
  const element = h("span.steering");
  const post = (what, body) => send("POST", path("runs", run, what), { play, ...body });
  const command = (command) => post("pause", { command });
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
      if (answers.every(({ outcome }) => outcome === "refused"))
        throw new Refused(answers[0].reason);
      toast(hintVerdict(answers));
    });

  const ifLive = (run) => () => state.live && run();
  bindKeys(signal, "While it plays", [
    ["p", "Pause, continue", ifLive(toggle)],
    ["n", "Play one turn", ifLive(() => command("step"))],
    ["h", "Give a hint", ifLive(hint)],
  ]);

  /** `games` are those that are live. The buttons follow what was last asked of them. */
  function update(games) {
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

function hintVerdict(answers) {
  const unread = answers.filter(({ advice_unread }) => advice_unread).map(({ play }) => play);
  if (!unread.length) return "Sent. It is read at the next turn.";
  return `Only the explorer plays ${unread.join(", ")}, and it reads no advice. It is kept for a planner.`;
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
