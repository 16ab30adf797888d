// The journal: search and filter its entries, and change one or all of those found.

import { get, path, poll, send } from "./api.js";
import { empty, h, refill } from "./dom.js";
import { count, statusTag, when } from "./format.js";
import { edit, editMany, entries, offerUndo, remove, removeMany } from "./journal/editing.js";
import { showChanges, showDetails, stepLink } from "./journal/history.js";
import { bindKeys, rowKeys } from "./keys.js";
import { setPlace, setQuery } from "./shell.js";

const FILTERS = ["q", "only", "game", "status", "author", "run"];
const SHARED = "*";
// A button shows the next so many.
const AT_A_TIME = 200;
const MAX_OPTIONS = 30;

export async function journalView({ signal, query }) {
  const filter = Object.fromEntries(FILTERS.map((name) => [name, query.get(name) ?? ""]));
  const search = h("input", {
    type: "search",
    placeholder: "Search  /",
    "aria-label": "Search",
    value: filter.q,
    oninput: () => narrow("q", search.value),
  });
  const facets = h("aside.facets");
  const bulk = h("div.bulk");
  const list = h("div.entries");
  const tally = h("span.dim");
  let limit = AT_A_TIME;
  let shown = {};
  let loading = Promise.resolve();

  function narrow(name, value) {
    filter[name] = value;
    limit = AT_A_TIME;
    setQuery(filter);
    bulk.inert = true; // Its buttons are about the entries of the filter before.
    refresh();
  }

  /** One request at a time, so that answers come in order and fast typing asks once. */
  function refresh() {
    loading = loading.catch(() => {}).then(load);
    return loading;
  }

  async function load() {
    const asking = () => new URLSearchParams({ ...filter, limit }).toString();
    const asked = asking();
    const known = asked === shown.asked ? `&known=${shown.revision}` : "";
    const journal = await get(`/journal?${asked}${known}`);
    if (asked !== asking()) return;
    shown = { asked, revision: journal.revision };
    bulk.inert = false;
    if (journal.entries) render(journal);
  }

  function render({ entries: found, ids, total, facets: counts, runs }) {
    const more = () => ((limit += AT_A_TIME), refresh());
    const narrowed = Object.values(filter).some(Boolean);
    tally.textContent = `${count(ids.length)} of ${count(total)}`;
    refill(facets, [counts, filter], () =>
      Object.entries(counts).map(([name, values]) => facet(name, values, filter[name], narrow)),
    );
    refill(bulk, narrowed && filter.only !== "removed" && ids, (chosen) => many(chosen, refresh));
    refill(list, [found, runs, ids.length, total], () => [
      found.map((entry) => card(entry, runs, refresh)),
      ids.length > limit && h("button", { onclick: more }, "Show more"),
      !ids.length && nothing(narrowed),
    ]);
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
    ["i", "Evidence, history and readers", () => press(".about")],
    ["f", "Follow to its step", () => press("a")],
  ]);
  const buttons = [
    h("button.right", { onclick: () => showChanges(refresh) }, "Changes"),
    h("button.primary", { onclick: write, title: "n" }, "New entry"),
  ];
  return h(
    "div.page.journal",
    h("header", h("h1", "Journal"), search, tally, buttons),
    facets,
    h("div", bulk, list),
  );
}

/** The commonest values of one filter, and how many entries each would leave. */
function facet(name, counts, chosen, narrow) {
  const ranked = Object.entries(counts).filter(([value, number]) => number && value !== chosen);
  const values = ranked.sort((a, b) => b[1] - a[1]).slice(0, MAX_OPTIONS);
  if (chosen) values.push([chosen, counts[chosen] ?? 0]);
  const option = ([value, number]) =>
    h(
      "button.quiet",
      {
        "aria-pressed": String(value === chosen),
        title: value,
        onclick: () => narrow(name, value === chosen ? "" : value),
      },
      h("span", value === SHARED ? "shared" : value),
      h("span.dim", count(number)),
    );
  return values.length > 0 && h("section", h("h3", name), values.sort().map(option));
}

function many(ids, refresh) {
  return (
    ids.length > 1 && [
      h("span.dim", `All ${entries(ids)} found:`),
      h("button", { onclick: () => editMany(ids, refresh) }, "Change all"),
      h("button", { onclick: () => removeMany(ids, refresh) }, "Remove all"),
    ]
  );
}

function card(entry, runs, refresh) {
  const restore = async () => {
    const { change } = await send("POST", path("journal", "restore"), { id: entry.as_read });
    await offerUndo(`Restored ${entry.id}.`, change, refresh);
  };
  const details = () => showDetails(entry.id, runs, refresh);
  return h(
    "article.entry",
    { tabindex: -1, class: entry.status },
    h("p.text", entry.text),
    entry.claim && h("p.claim", "Claim ", h("code", entry.claim)),
    entry.data && h("details", h("summary", `${entry.kind} data`), h("pre", entry.data)),
    h(
      "footer",
      statusTag(entry.status),
      entry.disputed && h("span.tag.disputed", "disputed"),
      h("b", entry.game ?? "shared"),
      entry.disguise && h("span", `disguised as ${entry.disguise}`),
      h("span", entry.author),
      (entry.supports > 1 || entry.contradictions > 0) &&
        h("span.plays", `${count(entry.supports)} for, ${count(entry.contradictions)} against`),
      stepLink(entry, runs),
      when(entry.created),
      h("code", entry.id),
      h(
        "span.deeds.right",
        h("button.quiet.about", { onclick: details }, "Details"),
        entry.removed
          ? h("button.quiet", { onclick: restore }, "Restore")
          : [
              h("button.quiet.edit", { onclick: () => edit(entry, refresh) }, "Edit"),
              h("button.quiet.delete", { onclick: () => remove(entry, refresh) }, "Delete"),
            ],
      ),
    ),
  );
}

function nothing(narrowed) {
  if (narrowed) return empty("No entry matches", "Search for less, or lift a filter.");
  return empty(
    "The journal is empty",
    "Players write what they learn here, and read it in their next run of that game.",
    "You can write to them too: a live planner hears of a new entry at its next turn.",
  );
}
