// What every view of one game's steps begins with: its data, a cursor, and the step in the address.

import { poll } from "../api.js";
import { empty } from "../dom.js";
import { setQuery } from "../shell.js";
import { Cursor } from "./cursor.js";
import { Reel } from "./reel.js";

/**
 * After `show(draw)`, `draw` is called at most once a screen frame when anything has changed.
 * What it returns goes into the address too. With no step there, a live game is followed.
 */
export async function viewing({ signal, query }, run, play) {
  let paint = () => {};
  let scheduled = false;
  const redraw = () => {
    if (scheduled) return;
    scheduled = true;
    requestAnimationFrame(() => {
      scheduled = false;
      if (!signal.aborted) paint();
    });
  };
  const reel = new Reel(signal, run, play, redraw);
  const cursor = new Cursor(signal, reel, redraw);
  await poll(
    signal,
    () => (reel.live ? 350 : 3000),
    () => reel.refresh(),
  );

  function show(draw) {
    const number = (name) => (/^\d+$/.test(query.get(name)) ? Number(query.get(name)) : null);
    paint = () => {
      cursor.keepUp();
      const more = draw();
      setQuery({ step: cursor.following && reel.live ? null : cursor.index, ...more });
    };
    cursor.seek(number("step") ?? (reel.live ? Infinity : 0), number("frame"));
  }
  return { reel, cursor, redraw, show };
}

/** For a view that needs a board. It starts again when there is one. */
export function unopened(reel, show, showState) {
  show(() => {
    showState(reel.game);
    if (reel.game.last >= 0) dispatchEvent(new Event("hashchange"));
  });
  return empty("This game hasn't opened", "This view needs a board.");
}
