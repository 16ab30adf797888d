// Changes to the journal. One that takes something out of sight ends with an offer to undo it.

import { get, path, send } from "../api.js";
import { field, h, select } from "../dom.js";
import { count } from "../format.js";
import { ask, toast } from "../shell.js";

const STATUSES = ["assumed", "verified", "refuted"];

export const entries = (ids) => `${count(ids.length)} ${ids.length === 1 ? "entry" : "entries"}`;

export async function offerUndo(text, change, refresh) {
  const run = () => send("POST", path("journal", "undo", change)).then(refresh);
  toast(text, change ? { offer: { label: "Undo", run } } : {});
  await refresh();
}

export function edit(entry, refresh) {
  const inputs = {
    text: h("textarea", { name: "text", rows: 6, required: true }, entry.text),
    game: h("input", { name: "game", value: entry.game, placeholder: "shared by all games" }),
    status: select({ name: "status" }, STATUSES, entry.status),
    claim: h("input", { name: "claim", value: entry.claim, placeholder: "ACTION5: noop" }),
  };
  const fields = [
    field("Text", inputs.text),
    h("div.pair", field("Game", inputs.game), field("Status", inputs.status)),
    field("Claim", inputs.claim, "Optional. Later play confirms or contradicts it."),
  ];

  /** After a refusal, what wasn't typed over follows the entry, so saving again loses nothing. */
  async function catchUp(error) {
    const { entry: newer } = await get(path("journal", entry.id));
    if (newer.as_read === entry.as_read || newer.removed) throw error;
    for (const [name, input] of Object.entries(inputs)) {
      const shown = (entry[name] ?? "").replace(/\r\n?/g, "\n");
      if (input.value === shown) input.value = newer[name] ?? "";
    }
    entry = newer;
    throw new Error(`${error.message} What you changed is still above: save again to keep it.`);
  }

  ask(entry.id ? `Edit ${entry.id}` : "New entry", "Save", fields, async (draft) => {
    await (entry.id
      ? send("PUT", path("journal", entry.as_read), draft).catch(catchUp)
      : send("POST", "/journal", draft));
    await refresh();
  });
}

export async function remove(entry, refresh) {
  const { change } = await send("DELETE", path("journal", entry.as_read));
  await offerUndo(`Deleted ${entry.id}.`, change, refresh);
}

export function editMany(ids, refresh) {
  const fields = h(
    "div.pair",
    field("Game", h("input", { name: "game", placeholder: "as it is" }), "* shares them."),
    field("Status", select({ name: "status" }, [["", "as it is"], ...STATUSES], "")),
  );
  ask(`Change ${entries(ids)}`, "Save", fields, async (given) => {
    const [status, game] = [given.status || null, given.game.trim() || null];
    if (!status && !game) throw new Error("Choose a status or a game.");
    const { change } = await send("POST", path("journal", "bulk"), { ids, status, game });
    await offerUndo(`Changed ${entries(ids)}.`, change, refresh);
  });
}

export function removeMany(ids, refresh) {
  const warning = h("p", "Agents won't write them again. You can bring them back at any time.");
  ask(`Remove ${entries(ids)}`, "Remove", warning, async () => {
    const { change } = await send("POST", path("journal", "bulk"), { ids });
    await offerUndo(`Removed ${entries(ids)}.`, change, refresh);
  });
}
