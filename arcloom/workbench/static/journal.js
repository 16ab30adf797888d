// The journal: search, filter, write, edit and delete, and follow an entry to its step.

import { get, path, poll, send } from "./api.js";
import { empty, field, h, refill, select } from "./dom.js";
import { count, statusTag, when } from "./format.js";
import { bindKeys, rowKeys } from "./keys.js";
import { ask, setPlace, setQuery, toast } from "./shell.js";

const STATUSES = ["assumed", "verified", "refuted"];
const SHARED = "*";
// More would make each keystroke in the search slow. A button shows the next so many.
const AT_A_TIME = 200;

export async function journalView({ signal, query }) {
  const filter = Object.fromEntries(
    ["q", "game", "status", "author"].map((n) => [n, query.get(n) ?? ""]),
  );
  const search = h("input", {
    type: "search",
    placeholder: "Search  /",
    "aria-label": "Search",
    value: filter.q,
    oninput: () => narrow("q", search.value),
  });
  const facets = h("aside.facets");
  const list = h("div.entries");
  const tally = h("span.dim");
  let journal;
  let limit = AT_A_TIME;

  function narrow(name, value) {
    filter[name] = value;
    limit = AT_A_TIME;
    setQuery(filter);
    render();
  }

  function render() {
    const { entries, runs } = journal;
    const found = entries.filter((entry) => matches(entry, filter));
    const shown = found.slice(0, limit);
    const more = () => ((limit += AT_A_TIME), render());
    tally.textContent = `${count(found.length)} of ${count(entries.length)}`;
    refill(facets, [facetsOf(entries, filter), filter], ([groups]) =>
      groups.map((group) => facet(group, filter, narrow)),
    );
    refill(list, [shown, runs, found.length, entries.length], () => [
      shown.map((entry) => card(entry, runs, refresh)),
      found.length > limit && h("button", { onclick: more }, "Show more"),
      !found.length && nothing(entries),
    ]);
  }

  async function refresh() {
    journal = await get("/journal");
    render();
  }

  const write = () => edit({ text: "", game: filter.game.replace(SHARED, "") }, refresh);
  const press = (name) => document.activeElement.closest(".entry")?.querySelector(name)?.click();
  await poll(signal, () => 3000, refresh);
  if (!signal.aborted) setPlace("Journal");
  bindKeys(signal, "Journal", [
    ["/", "Search", () => search.focus()],
    rowKeys(".entry"),
    ["n", "New entry", write],
    ["e", "Edit", () => press(".edit")],
    ["x", "Delete", () => press(".delete")],
    ["f", "Follow to its step", () => press("a")],
  ]);
  const button = h("button.primary.right", { onclick: write, title: "n" }, "New entry");
  return h(
    "div.page.journal",
    h("header", h("h1", "Journal"), search, tally, button),
    facets,
    list,
  );
}

const valueOf = (entry, name) => entry[name] ?? SHARED;

function matches(entry, { q, ...chosen }) {
  const text = `${entry.text} ${entry.id}`.toLowerCase();
  return (
    q
      .toLowerCase()
      .split(/\s+/)
      .every((word) => text.includes(word)) &&
    Object.entries(chosen).every(([name, value]) => !value || valueOf(entry, name) === value)
  );
}

/** For each filter, its values and how many entries each would leave. */
function facetsOf(entries, filter) {
  return ["game", "status", "author"].map((name) => {
    const counts = new Map(filter[name] ? [[filter[name], 0]] : []);
    for (const entry of entries) {
      const value = valueOf(entry, name);
      counts.set(value, (counts.get(value) ?? 0) + matches(entry, { ...filter, [name]: "" }));
    }
    return { name, counts: [...counts].sort() };
  });
}

function facet({ name, counts }, filter, narrow) {
  const option = ([value, number]) => {
    const chosen = filter[name] === value;
    return h(
      "button.quiet",
      { "aria-pressed": String(chosen), onclick: () => narrow(name, chosen ? "" : value) },
      h("span", value === SHARED ? "shared" : value),
      h("span.dim", count(number)),
    );
  };
  return counts.length > 0 && h("section", h("h3", name), counts.map(option));
}

function card(entry, runs, refresh) {
  return h(
    "article.entry",
    { tabindex: -1, class: entry.status },
    h("p.text", entry.text),
    entry.data && h("details", h("summary", `${entry.kind} data`), h("pre", entry.data)),
    h(
      "footer",
      statusTag(entry.status),
      h("b", entry.game ?? "shared"),
      h("span", entry.author),
      evidence(entry, runs),
      when(entry.created),
      h("code", entry.id),
      h("button.quiet.edit.right", { onclick: () => edit(entry, refresh) }, "Edit"),
      h("button.quiet.delete", { onclick: () => remove(entry, refresh) }, "Delete"),
    ),
  );
}

function evidence({ run, play, step }, runs) {
  if (!run || !play) return null;
  const words = `step ${step ?? 0} of ${run}`;
  if (!runs.includes(run)) return h("span", { title: "That run isn't here." }, words);
  return h("a", { href: `#${path("runs", run, play)}?step=${step ?? 0}` }, words);
}

function edit(entry, refresh) {
  const game = h("input", { name: "game", value: entry.game, placeholder: "shared by all games" });
  const fields = [
    field("Text", h("textarea", { name: "text", rows: 6, required: true }, entry.text)),
    h(
      "div.pair",
      field("Game", game),
      field("Status", select({ name: "status" }, STATUSES, entry.status)),
    ),
  ];
  ask(entry.id ? "Edit the entry" : "New entry", "Save", fields, async (draft) => {
    await (entry.id
      ? send("PUT", path("journal", entry.id), draft)
      : send("POST", "/journal", draft));
    await refresh();
  });
}

async function remove(entry, refresh) {
  const removed = await send("DELETE", path("journal", entry.id));
  const run = () => send("POST", "/journal/restore", removed).then(refresh);
  toast(`Deleted ${entry.id}.`, { offer: { label: "Undo", run } });
  await refresh();
}

function nothing(entries) {
  if (entries.length) return empty("No entry matches", "Search for less, or lift a filter.");
  return empty(
    "The journal is empty",
    "Players write what they learn here, and read it in their next run of that game.",
    "You can write to them too: a live planner hears of a new entry at its next turn.",
  );
}
