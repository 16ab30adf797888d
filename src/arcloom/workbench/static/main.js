// Chooses the view from the address.
//
// A view is `async ({signal, query}, ...names) => element`. `signal` aborts when it is left.

import { Refused, adoptToken, showTrouble } from "./api.js";
import { branchesView } from "./branches.js";
import { empty, fill, h } from "./dom.js";
import { withCode } from "./format.js";
import { graphView } from "./graph/view.js";
import { journalView } from "./journal.js";
import { bindKeys, showKeys } from "./keys.js";
import { masksView } from "./masks/view.js";
import { loadPalette } from "./pixels.js";
import { plotView } from "./plot.js";
import { acceptDrops } from "./recordings.js";
import { replayView } from "./replay/view.js";
import { rulesView } from "./rules/view.js";
import { runView } from "./run.js";
import { runsView } from "./runs.js";
import { applyTheme, setPlace, switchTheme, toast } from "./shell.js";
import { sweepView } from "./sweep.js";

const ROUTES = [
  [/^\/?$/, runsView],
  [/^\/journal$/, journalView],
  [/^\/runs\/([^/]+)$/, runView],
  [/^\/runs\/([^/]+)\/([^/]+)$/, replayView],
  [/^\/runs\/([^/]+)\/([^/]+)\/masks$/, masksView],
  [/^\/runs\/([^/]+)\/([^/]+)\/rules$/, rulesView],
  [/^\/runs\/([^/]+)\/([^/]+)\/graph$/, graphView],
  [/^\/runs\/([^/]+)\/([^/]+)\/branches$/, branchesView],
  [/^\/sweeps\/([^/]+)$/, sweepView],
  [/^\/plot$/, plotView],
];

const main = document.querySelector("main");
let visit;

async function show() {
  visit?.abort();
  visit = new AbortController();
  const { signal } = visit;
  const [route, query] = location.hash.slice(1).split("?");
  const [pattern, view] = ROUTES.find(([pattern]) => pattern.test(route)) ?? [];
  document.querySelector("dialog")?.close();
  document.getElementById("to-runs").ariaCurrent = view === runsView ? "page" : null;
  document.getElementById("to-journal").ariaCurrent = view === journalView ? "page" : null;
  setPlace("");
  showTrouble("");
  fill(document.getElementById("banner"));
  fill(main, h("div.empty.loading", "Opening…"));
  let element;
  try {
    if (!view) throw new Refused("There is no such page.");
    const names = route.match(pattern).slice(1).map(decodeURIComponent);
    await loadPalette();
    element = await view({ signal, query: new URLSearchParams(query) }, ...names);
  } catch (error) {
    const retry = h("button", { onclick: show }, "Try again");
    element = empty("This can't be shown", withCode(error.message), retry);
    if (!(error instanceof Refused)) reportError(error);
  }
  if (!signal.aborted) fill(main, element);
}

function goUp() {
  location.hash =
    location.hash.split("?")[0].replace(/(\/runs\/~|\/runs|\/sweeps)?\/[^/]*$/, "") || "/";
}

adoptToken();
applyTheme();
acceptDrops();
bindKeys(null, "Anywhere", [
  ["1 2", "Runs, journal", (key) => (location.hash = ["/", "/journal"][key])],
  ["u", "Up: game, run, all runs", goUp],
  ["\\", "Light or dark", switchTheme],
  ["?", "This list", showKeys],
]);
document.getElementById("theme").onclick = switchTheme;
document.getElementById("help").onclick = showKeys;
addEventListener("hashchange", show);
// The second click of a double click would undo or delete a second thing.
addEventListener(
  "click",
  (event) => {
    const button = event.target.closest("button");
    if (event.detail < 2 || !button || button.closest("[data-repeats]")) return;
    event.preventDefault();
    event.stopPropagation();
    button.blur();
  },
  { capture: true },
);
// So a button needs no handling of its own for a request that fails.
addEventListener("unhandledrejection", (event) => {
  toast(event.reason.message, { bad: true });
  if (event.reason instanceof Refused) event.preventDefault();
});
show();
