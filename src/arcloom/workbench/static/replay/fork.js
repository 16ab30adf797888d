// "Fork from here": a new run that goes on from the step on show.

import { Refused, get, path, send } from "../api.js";
import { sendCommand } from "../commands.js";
import { field, h, select } from "../dom.js";
import { count } from "../format.js";
import { promptFields } from "../graph/prompts.js";
import { ask } from "../shell.js";

const SAME = "as in the source";

export function forkButton(reel, cursor) {
  async function open() {
    if (reel.game.status === "recording" || reel.game.last < 0) return;
    const step = cursor.index;
    const { presets, prompts } = await get(`${reel.address}/choices`);
    const drafts = promptFields(`fork ${reel.address}`, prompts);
    const fields = [
      h("p.dim", "The new run has all that was known at this step, and nothing from later."),
      settings(presets),
      h("details", h("summary", "Change a prompt"), drafts.fields),
    ];
    ask(`Fork from step ${count(step)}`, "Fork", fields, async (values, closed) => {
      const given = Object.fromEntries(Object.entries(values).filter(([, value]) => value));
      const made = await start(reel, { ...given, step, prompts: drafts.changed() }, closed);
      drafts.forget();
      location.hash = `${path("runs", made.run, made.play)}/branches?step=${step}`;
    });
  }
  const element =
    reel.game.status !== "recording" &&
    h("button", { onclick: open, title: "f" }, "Fork from here");
  return { element, keys: [["f", "Fork from this step", open]] };
}

/** Closing the dialog calls the fork off, or stops it if it has just begun. */
async function start(reel, fork, closed) {
  const ticket = crypto.randomUUID();
  closed.onabort = () => send("DELETE", path("forks", ticket));
  const made = await send("POST", `${reel.address}/fork?ticket=${ticket}`, fork);
  if (!closed.aborted) return made;
  await sendCommand(made.run, "pause", { command: "stop" });
  throw new Refused(`The run ${made.run} had just begun, so it was told to stop.`);
}

function settings(presets) {
  const number = (name, more) => h("input", { name, type: "number", placeholder: SAME, ...more });
  const dollars = (name, more) => number(name, { min: 0, step: "any", ...more });
  const price = (label, name) =>
    field(label, dollars(name, { placeholder: "as known" }), "Dollars per million tokens.");
  return h(
    "div.pair",
    field("Name", h("input", { name: "name", placeholder: "made up if empty" })),
    field("Seeds", number("seeds", { value: 1, min: 1, max: 100, required: true })),
    field("Graph", select({ name: "graph" }, [["", SAME], ...presets])),
    field("Model", h("input", { name: "model", placeholder: `${SAME}, or seat` })),
    field("Most actions", number("max_actions", { min: 1 }), "From the game's start."),
    field("Most dollars", dollars("max_cost"), "For all its seeds together."),
    price("Input price", "price_input"),
    price("Output price", "price_output"),
  );
}
