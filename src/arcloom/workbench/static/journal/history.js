// What lies behind the journal: an entry's evidence, history and readers, and the newest changes.

import { get, path, send } from "../api.js";
import { h } from "../dom.js";
import { count, statusTag, when } from "../format.js";
import { showDialog } from "../shell.js";
import { offerUndo } from "./editing.js";

export function stepLink({ run, play, step }, runs, withPlay = false) {
  if (!run || !play) return null;
  const words = `step ${step ?? 0} of ${run}${withPlay ? `, ${play}` : ""}`;
  if (!runs.includes(run)) return h("span", { title: "That run isn't here." }, words);
  const onclick = (event) => event.target.closest("dialog")?.close();
  return h("a", { href: `#${path("runs", run, play)}?step=${step ?? 0}`, onclick }, words);
}

export async function showDetails(id, runs, refresh) {
  const { entry, evidence, history, readers } = await get(path("journal", id));
  const against = (one) => one.status === "refuted";
  const cited = (one) =>
    h("li", stepLink(one, runs, true), h("span.dim", one.author), one.note && h("p", one.note));
  const restore = async ({ change: to }) => {
    const { change } = await send("POST", path("journal", "restore"), { id: entry.as_read, to });
    dialog.close();
    await offerUndo(`Restored ${id}.`, change, refresh);
  };
  const earlier = (one) =>
    h(
      "li",
      signature(one),
      !one.entry.removed && [
        statusTag(one.entry.status),
        h("b", one.entry.game ?? "shared"),
        one !== history.at(-1) &&
          h("button.link.right", { onclick: () => restore(one) }, "Bring back"),
        h("p", one.entry.text),
      ],
    );
  const dialog = showDialog(
    `Entry ${id}`,
    h(
      "div.behind",
      h("p", entry.text),
      section("Against", evidence.filter(against).map(cited)),
      section("For", evidence.filter((one) => !against(one)).map(cited)),
      section("History", history.map(earlier).reverse()),
      section("Read by", readers.map(cited), "No play here has read it."),
    ),
  );
}

export async function showChanges(refresh) {
  const changes = await get(path("journal", "changes"));
  const undo = async (one) => {
    const { change } = await send("POST", path("journal", "undo", one.change));
    dialog.close();
    await offerUndo(`Undid change ${one.change}.`, change, refresh);
  };
  const row = (one) =>
    h(
      "li",
      signature(one),
      h("code", one.entry.id),
      one.size > 1 && h("span", `and ${count(one.size - 1)} more`),
      one.undone
        ? h("span.dim.right", "undone")
        : h("button.link.right", { onclick: () => undo(one) }, "Undo"),
      h("p.dim", one.entry.text),
    );
  const dialog = showDialog(
    "Changes",
    h("div.behind", section("Newest first", changes.map(row), "There are none yet.")),
  );
}

function signature({ change, verb, undoes, actor, run, time }) {
  const did = undoes ? `change ${undoes} undone` : verb;
  return [h("code", change), h("span", `${did} by ${actor}${run ? ` in ${run}` : ""}`), when(time)];
}

function section(title, items, otherwise) {
  const content = items.length ? h("ul", items) : otherwise && h("p.dim", otherwise);
  return content && h("section", { "aria-label": title }, h("h3", title), content);
}
