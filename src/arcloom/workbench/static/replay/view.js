// The replay: puts its panes together.

import { empty, h } from "../dom.js";
import { withCode } from "../format.js";
import { bindKeys } from "../keys.js";
import { gamePlace } from "../place.js";
import { boardPane } from "./board.js";
import { forkButton } from "./fork.js";
import { inspectorPane } from "./inspector.js";
import { seatPane } from "./seat.js";
import { stepList } from "./steps.js";
import { timelinePane } from "./timeline.js";
import { viewing } from "./viewing.js";

export async function replayView({ signal, query }, run, play) {
  const { reel, cursor, redraw, show } = await viewing({ signal, query }, run, play);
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

  show(() => {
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
    return { frame, map: board.showsMap() ? 1 : null };
  });

  reel.want(cursor.index, []);
  const panes = [list, board, inspector, seat, timeline].map((pane) => pane.element);
  return h("div.replay", panes, unopened);
}

function notOpened({ live, game }) {
  if (live)
    return empty("This game hasn't opened yet", "It appears here as soon as its turn comes.");
  return empty("This game never opened", withCode(game.reason));
}
