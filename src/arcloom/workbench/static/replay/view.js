// The replay: puts its panes together, and draws them at most once a screen frame.

import { poll } from "../api.js";
import { empty, h } from "../dom.js";
import { bindKeys } from "../keys.js";
import { gamePlace } from "../place.js";
import { setQuery } from "../shell.js";
import { boardPane } from "./board.js";
import { Cursor } from "./cursor.js";
import { forkButton } from "./fork.js";
import { inspectorPane } from "./inspector.js";
import { Reel } from "./reel.js";
import { seatPane } from "./seat.js";
import { stepList } from "./steps.js";
import { timelinePane } from "./timeline.js";

export async function replayView({ signal, query }, run, play) {
  let draw = () => {};
  let scheduled = false;
  const redraw = () => {
    if (scheduled) return;
    scheduled = true;
    requestAnimationFrame(() => {
      scheduled = false;
      if (!signal.aborted) draw();
    });
  };

  const reel = new Reel(signal, run, play, redraw);
  const cursor = new Cursor(signal, reel, redraw);
  await poll(
    signal,
    () => (reel.live ? 350 : 3000),
    () => reel.refresh(),
  );

  if (signal.aborted) return null;

  const list = stepList(signal, reel, cursor, redraw);
  const board = boardPane(signal, reel, cursor, redraw, query.has("map"));
  const inspector = inspectorPane(reel, cursor);
  const fork = forkButton(reel, cursor);
  const timeline = timelinePane(reel, cursor, fork.element);
  const seat = seatPane(signal, reel, cursor, board);
  const showState = gamePlace(signal, { run, play, plays: reel.game.plays }, "replay", seat.button);
  const unopened = h("div.unopened");
  bindKeys(signal, "Steps", [...timeline.keys, ...inspector.keys, ...fork.keys]);
  bindKeys(signal, "Board", [...board.keys, ...seat.keys]);

  draw = () => {
    cursor.keepUp();
    const { step, index, frame } = cursor;
    const rows = list.draw(cursor.rushing && step ? step.index : index);
    if (cursor.rushing) reel.wantBoardOnly(index);
    else reel.want(index, rows);
    board.draw(step);
    inspector.draw(step);
    timeline.draw();
    seat.draw();
    showState(reel.game);
    unopened.hidden = reel.game.last >= 0;
    if (!unopened.hidden) unopened.replaceChildren(notOpened(reel));
    const place = cursor.following && reel.live ? {} : { step: index, frame };
    setQuery({ ...place, map: board.showsMap() ? 1 : null });
  };

  const number = (name) => (/^\d+$/.test(query.get(name)) ? Number(query.get(name)) : null);
  cursor.seek(number("step") ?? (reel.live ? Infinity : 0), number("frame"));
  reel.want(cursor.index, []);
  const panes = [list, board, inspector, seat, timeline].map((pane) => pane.element);
  return h("div.replay", panes, unopened);
}

function notOpened({ live, game }) {
  if (live)
    return empty("This game hasn't opened yet", "It appears here as soon as its turn comes.");
  return empty("This game never opened", game.reason);
}
