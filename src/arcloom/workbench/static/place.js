// The bar above one game: where it is, how it stands, and its views.

import { isLive, questionBar, stateTags } from "./activity.js";
import { path } from "./api.js";
import { fill, h, refill, select } from "./dom.js";
import { statusTag } from "./format.js";
import { bindKeys } from "./keys.js";
import { RECORDINGS } from "./recordings.js";
import { asLeft, setPlace, toast } from "./shell.js";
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
  const link = (view, game = play) =>
    asLeft(`#${path("runs", run, game)}${view === "replay" ? "" : `/${view}`}`);
  const tab = (name) =>
    h("a", name === view ? { "aria-current": "page" } : { href: link(name) }, VIEWS[name]);
  const tabs = (names) => h("nav.tabs", { "aria-label": "Views" }, names.map(tab));
  if (run === RECORDINGS) {
    setPlace(play, h("span.crumb", play), tabs(RECORDING_VIEWS), statusTag("recording"));
    return () => {};
  }
  const status = h("span.tags.state");
  const go = (game) => game && (location.hash = link(view, game));
  const chooser = select({ "aria-label": "Game", onchange: () => go(chooser.value) }, plays, play);
  const controls = steering(signal, run, play);
  const question = questionBar(run, play);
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
  fill(document.getElementById("banner"), question.element);
  return (game) => {
    const { status: state, paused, stepping, seated, asked, working } = game;
    refill(status, [state, paused, stepping, seated, asked, working, game.question], () =>
      stateTags(game),
    );
    status.title = game.reason;
    controls.update(isLive(game) ? [game] : []);
    question.update(game.question);
    // What went wrong before this view opened is in the graph's lists.
    told ??= new Set(Object.keys(game.setbacks));
    for (const [key, text] of Object.entries(game.setbacks)) {
      if (!told.has(key)) toast(text, { bad: true });
      told.add(key);
    }
  };
}
