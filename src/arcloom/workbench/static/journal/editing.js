// Changes to the journal. One that takes something out of sight ends with an offer to undo it.

import { path, send } from "../api.js";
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
  const game = h("input", { name: "game", value: entry.game, placeholder: "shared by all games" });
  const claim = h("input", { name: "claim", value: entry.claim, placeholder: "ACTION5: noop" });
  const fields = [
    field("Text", h("textarea", { name: "text", rows: 6, required: true }, entry.text)),
    h(
      "div.pair",
      field("Game", game),
      field("Status", select({ name: "status" }, STATUSES, entry.status)),
    ),
    field("Claim", claim, "Optional. Later play confirms or contradicts it."),
  ];
  ask(entry.id ? `Edit ${entry.id}` : "New entry", "Save", fields, async (draft) => {
    await (entry.id
      ? send("PUT", path("journal", entry.id), draft)
      : send("POST", "/journal", draft));
    await refresh();
  });
}

export async function remove(entry, refresh) {
  const { change } = await send("DELETE", path("journal", entry.id));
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
    const body = { ids, status, game: game === "*" ? "" : game };
    const { change } = await send("POST", path("journal", "bulk"), body);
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
