// "Fork from here": a new run that goes on from the step on show.

import { get, path, send } from "../api.js";
import { field, h, select } from "../dom.js";
import { count } from "../format.js";
import { promptFields } from "../graph/prompts.js";
import { ask } from "../shell.js";

export function forkButton(reel, cursor) {
  async function open() {
    if (reel.game.status === "recording" || reel.game.last < 0) return;
    const step = cursor.index;
    const { presets, prompts } = await get(`${reel.address}/choices`);
    const drafts = promptFields(`fork ${reel.address}`, prompts);
    const same = "as in the source";
    const number = (name, more) => h("input", { name, type: "number", min: 1, ...more });
    const fields = [
      h("p.dim", "The new run has all that was known at this step, and nothing from later."),
      h(
        "div.pair",
        field("Name", h("input", { name: "name", placeholder: "made up if empty" })),
        field("Seeds", number("seeds", { value: 1, max: 100, required: true })),
        field("Graph", select({ name: "graph" }, [["", same], ...presets])),
        field("Model", h("input", { name: "model", placeholder: `${same}, or seat` })),
        field(
          "Most actions",
          number("max_actions", { placeholder: same }),
          "From the game's start.",
        ),
      ),
      h("details", h("summary", "Change a prompt"), drafts.fields),
    ];
    ask(`Fork from step ${count(step)}`, "Fork", fields, async (values) => {
      const { name, graph, model } = values;
      const made = await send("POST", `${reel.address}/fork`, {
        ...{ step, name, graph, model, prompts: drafts.changed() },
        seeds: Number(values.seeds),
        max_actions: Number(values.max_actions) || null,
      });
      drafts.forget();
      location.hash = `${path("runs", made.run, made.play)}/branches`;
    });
  }
  const element =
    reel.game.status !== "recording" &&
    h("button", { onclick: open, title: "f" }, "Fork from here");
  return { element, keys: [["f", "Fork from this step", open]] };
}
