// The bar above one game: where it is, how it stands, and its views.

import { stateTags } from "./activity.js";
import { path } from "./api.js";
import { h, refill, select } from "./dom.js";
import { noteTags, statusTag } from "./format.js";
import { bindKeys } from "./keys.js";
import { RECORDINGS } from "./recordings.js";
import { asLeft, atThisStep, setPlace, toast } from "./shell.js";
import { steering } from "./steering.js";

const VIEWS = {
  replay: "Replay",
  graph: "Graph",
  branches: "Branches",
  masks: "Masks",
  rules: "Rules",
};
const RECORDING_VIEWS = ["replay", "masks", "rules"];

/** `view` is a key of VIEWS. Returns the function to call when the game's state changes. */
export function gamePlace(signal, { run, play, plays }, view, extra) {
  if (signal.aborted) return () => {};
  const route = (view, game = play) =>
    `#${path("runs", run, game)}${view === "replay" ? "" : `/${view}`}`;
  const link = (view) => atThisStep(route(view));
  const tab = (name) => {
    if (name === view) return h("a", { "aria-current": "page" }, VIEWS[name]);
    const element = h("a", { href: link(name) }, VIEWS[name]);
    addEventListener("address", () => (element.href = link(name)), { signal });
    return element;
  };
  const tabs = (names) => h("nav.tabs", { "aria-label": "Views" }, names.map(tab));
  if (run === RECORDINGS) {
    setPlace(play, h("span.crumb", play), tabs(RECORDING_VIEWS), statusTag("recording"));
    return () => {};
  }
  const status = h("span.tags.state");
  const go = (game) => game && (location.hash = asLeft(route(view, game)));
  const chooser = select({ "aria-label": "Game", onchange: () => go(chooser.value) }, plays, play);
  const controls = steering(signal, run, play);
  let told;

  bindKeys(signal, "This game", [
    ["g", "Replay or graph", () => (location.hash = link(view === "graph" ? "replay" : "graph"))],
    ["[ ]", "Previous, next game", (key) => go(plays[plays.indexOf(play) + (key ? 1 : -1)])],
  ]);
  setPlace(
    `${play} · ${run}`,
    h("a.crumb", { href: `#${path("runs", run)}` }, run),
    plays.length > 1 ? chooser : h("span.crumb", play),
    tabs(Object.keys(VIEWS)),
    status,
    controls.element,
    extra,
  );
  return (game) => {
    const { status: state, paused, stepping, seated, asked, working, question, notes } = game;
    refill(status, [state, paused, stepping, seated, asked, working, question, notes], () => [
      stateTags(game),
      noteTags(game),
    ]);
    status.title = game.reason;
    controls.update([game]);
    // What went wrong before this view opened is in the graph's list of versions.
    const [version = 0, reason] = game.setback ?? [];
    if (version > told) toast(reason, { bad: true });
    told = version;
  };
}
