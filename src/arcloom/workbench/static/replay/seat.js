// The seat: play a live game by keyboard and mouse, in the planner's place.
//
// The keys play only after the user has asked for that in this tab, for an outside agent may be
// in the seat, and a stray arrow key would spend one of its actions.

import { send } from "../api.js";
import { h, refill } from "../dom.js";
import { plural } from "../format.js";
import { bindKeys } from "../keys.js";
import { toast } from "../shell.js";

const CLICK = 6;
const PAD = [
  [1, "ArrowUp w", "↑"],
  [2, "ArrowDown s", "↓"],
  [3, "ArrowLeft a", "←"],
  [4, "ArrowRight d", "→"],
  [5, "Space", "Space"],
  [7, "z", "Z"],
  [0, "R", "⇧R"],
];
// Presses that may wait for the one being played. More would be played blind.
const TYPE_AHEAD = 8;

export function seatPane(signal, reel, cursor, board) {
  const address = `${reel.address}/seat`;
  const element = h("section.seat", { "aria-label": "Seat", "data-repeats": true, hidden: true });
  const button = h("span.steering");
  const expect = h("input", {
    placeholder: "Predict, as in: cell 12,40=9",
    "aria-label": "Prediction",
  });
  const taken = () => reel.live && reel.game.seated;
  const coming = () => reel.game.asked?.includes("sit");
  const waiting = [];
  let keys = null;
  let wanted = false;

  async function take() {
    if (!reel.live) return;
    if (!taken()) await send("PUT", address);
    await reel.refresh();
    wanted = true;
    cursor.seek(Infinity);
  }

  async function handBack() {
    release();
    await send("DELETE", address);
    if (reel.game.paused) toast("The game stays paused until you continue.");
    await reel.refresh();
  }

  function release() {
    wanted = false;
    keys?.abort();
    keys = board.onclick = null;
    reel.onchange();
  }

  function grabKeys() {
    keys = new AbortController();
    board.onclick = (cell) => press(CLICK, cell);
    bindKeys(AbortSignal.any([signal, keys.signal]), "In the seat", [
      ...PAD.map(([id, names]) => [names, nameOf(id), (_, event) => event.repeat || press(id)]),
      ["Escape", "Give the keys back to the replay", release],
    ]);
  }

  async function press(id, cell) {
    if (id === CLICK && !cell)
      return toast("Nothing was played: turn the map off to click the board.");
    if (!waiting.length && cursor.index < reel.game.last) {
      cursor.seek(Infinity);
      return toast(
        "Nothing was played, as you were looking at an earlier board. This is the newest.",
      );
    }
    const obstacle = obstacleTo(id);
    if (obstacle) return toast(`Nothing was played. ${obstacle}`);
    if (waiting.push({ action: nameOf(id), ...cell, expect: expect.value || null }) > 1) return;
    try {
      for (let step = cursor.index; waiting.length; step++) {
        const mayGoOn = await play({ ...waiting[0], step });
        waiting.shift();
        if (!mayGoOn) break;
      }
    } catch (error) {
      waiting.shift();
      throw error;
    } finally {
      const dropped = waiting.splice(0).length;
      if (dropped) toast(`Dropped ${plural(dropped, "later action")}: look at the board first.`);
    }
  }

  function obstacleTo(id) {
    if (reel.game.paused) return "The game is paused: press Continue, or One turn.";
    if (id && reel.step(reel.game.last)?.state === "GAME_OVER") {
      return "The game is over: RESET (Shift+R) starts the level again.";
    }
    if (!offered(id)) return `${nameOf(id)} isn't available here.`;
    return waiting.length > TYPE_AHEAD && "Presses are coming faster than the game takes them.";
  }

  /** Whether presses made ahead are still good: not after a death, a new level or a pause. */
  async function play(press) {
    await send("POST", address, press);
    if (expect.value === press.expect) expect.value = "";
    await reel.refresh();
    cursor.seek(Infinity);
    cursor.animate();
    const { last, marks, paused } = reel.game;
    return last === press.step + 1 && !paused && ![...marks.level, ...marks.death].includes(last);
  }

  function offered(id) {
    const { available = [], state } = reel.step(reel.game.last) ?? {};
    return id === 0 || (state !== "GAME_OVER" && (!available.length || available.includes(id)));
  }

  function pad() {
    const key = ([id, , cap]) =>
      offered(id) &&
      h("button", { onclick: () => press(id) }, h("kbd", cap), nameOf(id).replace("ACTION", "A"));
    return [
      h("b", "You are playing"),
      PAD.map(key),
      reel.step(reel.game.last).state === "GAME_OVER" &&
        h("span.tag.failed", "game over: RESET to go on"),
      offered(CLICK) && h("span.dim", "Click the board for ACTION6"),
      expect,
      h("button.quiet", { onclick: release }, h("kbd", "Esc"), "Stop playing"),
    ];
  }

  function draw() {
    if (wanted && taken() && !keys) grabKeys();
    if (wanted && !taken() && !coming()) release();
    const newest = reel.step(reel.game.last);
    element.hidden = !keys;
    board.element.classList.toggle("playing", Boolean(keys));
    if (keys && newest) refill(element, [newest.available, newest.state], pad);
    refill(
      button,
      [reel.live, taken(), wanted],
      () =>
        reel.live && [
          !wanted &&
            h(
              "button.primary",
              { onclick: take, title: "S" },
              taken() ? "Play it yourself" : "Take the seat",
            ),
          wanted && !taken() && h("span.tag.paused", "taking the seat"),
          (taken() || wanted) && h("button", { onclick: handBack }, "Leave the seat"),
        ],
    );
  }

  return { element, button, draw, keys: [["S", "Take the seat", take]] };
}

function nameOf(id) {
  return id ? `ACTION${id}` : "RESET";
}
