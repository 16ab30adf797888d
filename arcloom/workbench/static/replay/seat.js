// The seat: play a live game by keyboard and mouse, in the planner's place.
//
// The keys play only after the user has asked for that in this tab, for an outside agent may be
// in the seat, and a stray arrow key would spend one of its actions.

import { send } from "../api.js";
import { h, refill } from "../dom.js";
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
const TYPE_AHEAD = 3;

export function seatPane(signal, reel, cursor, board) {
  const address = `${reel.address}/seat`;
  const element = h("section.seat", { "aria-label": "Seat", hidden: true });
  const button = h("span.steering");
  const expect = h("input", {
    placeholder: "Predict, as in: cell 12,40=9",
    "aria-label": "Prediction",
  });
  const taken = () => reel.live && reel.game.models.planner === "seat";
  const waiting = [];
  let keys = null;
  let wanted = false;

  async function take() {
    if (!reel.live) return;
    const [answer] = await send("PUT", address);
    if (answer?.outcome === "queued") {
      toast(`The seat is yours when ${reel.game.paused ? "you continue" : "this turn ends"}.`);
    }
    wanted = true;
    cursor.seek(Infinity);
    await reel.refresh();
  }

  async function handBack() {
    release();
    await send("DELETE", address);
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
    if (!cursor.following) {
      cursor.seek(Infinity);
      return toast(
        "Nothing was played, as you were looking at an earlier board. This is the newest.",
      );
    }
    if (!offered(id)) return toast(`${nameOf(id)} can't be played now.`);
    if (waiting.length > TYPE_AHEAD) return;
    if (waiting.push({ action: nameOf(id), ...cell, expect: expect.value || null }) > 1) return;
    try {
      for (; waiting.length; waiting.shift()) await play(waiting[0]);
    } finally {
      waiting.length = 0;
    }
  }

  async function play(step) {
    await send("POST", address, step);
    if (expect.value === step.expect) expect.value = "";
    await reel.refresh();
    cursor.seek(Infinity);
    cursor.animate();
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
      offered(CLICK) && h("span.dim", "Click the board for ACTION6"),
      expect,
      h("button.quiet", { onclick: release }, h("kbd", "Esc"), "Stop playing"),
    ];
  }

  function draw() {
    if (wanted && taken() && !keys) grabKeys();
    if (keys && !taken()) release();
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
          taken() && h("button", { onclick: handBack }, "Leave the seat"),
        ],
    );
  }

  return { element, button, draw, keys: [["S", "Take the seat", take]] };
}

function nameOf(id) {
  return id ? `ACTION${id}` : "RESET";
}
