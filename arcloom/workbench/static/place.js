// The bar above one game: where it is, how it stands, and its two views.

import { path } from "./api.js";
import { h, refill, select } from "./dom.js";
import { statusTag } from "./format.js";
import { bindKeys } from "./keys.js";
import { RECORDINGS } from "./runs.js";
import { setPlace } from "./shell.js";
import { steering } from "./steering.js";

/** `view` is "replay" or "graph". Returns the function to call when the game's state changes. */
export function gamePlace(signal, { run, play, plays }, view, extra) {
  if (signal.aborted) return () => {};
  const status = h("span");
  if (run === RECORDINGS) {
    setPlace(play, h("span.crumb", play), statusTag("recording"));
    return () => {};
  }
  const link = (view, game = play) =>
    `#${path("runs", run, game)}${view === "graph" ? "/graph" : ""}`;
  const go = (game) => game && (location.hash = link(view, game));
  const chooser = select({ "aria-label": "Game", onchange: () => go(chooser.value) }, plays, play);
  const tab = (name, label) =>
    h("a", { href: link(name), "aria-current": name === view && "page" }, label);
  const controls = steering(signal, run, play);

  bindKeys(signal, "This game", [
    ["g", "Replay or graph", () => (location.hash = link(view === "graph" ? "replay" : "graph"))],
    ["[ ]", "Previous, next game", (key) => go(plays[plays.indexOf(play) + (key ? 1 : -1)])],
  ]);
  setPlace(
    `${play} · ${run}`,
    h("a.crumb", { href: `#${path("runs", run)}` }, run),
    plays.length > 1 ? chooser : h("span.crumb", play),
    status,
    h("nav.tabs", { "aria-label": "Views" }, tab("replay", "Replay"), tab("graph", "Graph")),
    controls.element,
    extra,
  );
  return (game) => {
    const live = ["playing", "waiting"].includes(game.status);
    refill(status, live && game.paused ? "paused" : game.status, statusTag);
    status.title = game.reason;
    controls.update(live, game.paused);
  };
}
