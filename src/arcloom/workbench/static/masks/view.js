// Perception's masks on any step, for a person to correct. The server saves each correction.

import { get, send, sleep } from "../api.js";
import { h, refill } from "../dom.js";
import { count, plural } from "../format.js";
import { bindKeys } from "../keys.js";
import { gamePlace } from "../place.js";
import { timelinePane } from "../replay/timeline.js";
import { unopened, viewing } from "../replay/viewing.js";
import { toast } from "../shell.js";
import { describeLabel, sheetPane } from "./sheet.js";

const TOOLS = {
  choose: "Click an object to choose it, or anything else to choose none.",
  paint: "Adds cells to the chosen object, or makes a new one.",
  split: "Makes a new object of the part that you cover.",
  join: "Joins the objects that you touch, and the chosen one.",
  floor: "Marks floor or wall.",
  status: "Marks a bar, a counter or other status.",
  erase: "Leaves cells unlabelled, and so unscored.",
};
const SHAPES = {
  brush: "Cell by cell",
  box: "A rectangle",
  patch: "All that touches, of one colour",
};
const RETRY_MILLISECONDS = 1000;
const ORIGINS = { perceived: "as perceived", carried: "carried here", corrected: "corrected" };

export async function masksView({ signal, query }, run, play) {
  const { reel, cursor, redraw, show } = await viewing({ signal, query }, run, play);
  if (signal.aborted) return null;
  const showState = gamePlace(signal, { run, play, plays: reel.game.plays }, "masks");
  if (reel.game.last < 0) return unopened(reel, show, showState);

  const using = { tool: "choose", shape: "brush", chosen: null };
  let view = {};
  let loading = false;
  let trouble = "";
  /** Requests go one at a time, so that quick strokes arrive in order. */
  let queue = Promise.resolve();
  const inTurn = (request) => {
    const shown = queue.then(request).then((reply) => ((view = reply), redraw(), reply));
    queue = shown.catch(() => {});
    return shown;
  };
  const address = (step) => `${reel.address}/truth/${step}`;

  /** A read that fails is shown, and tried again. */
  async function load() {
    loading = true;
    trouble = await inTurn(() => get(address(cursor.index))).then(
      () => "",
      (error) => error.message,
    );
    redraw();
    if (trouble) await sleep(RETRY_MILLISECONDS);
    loading = false;
    redraw();
  }

  async function correct(tool, cells = [], more = {}, index = cursor.index) {
    const reply = await inTurn(() =>
      send("POST", address(index), { tool, cells, id: using.chosen, ...more }),
    );
    using.chosen = reply.chosen ?? using.chosen;
  }

  async function carry(way) {
    const { carried } = await inTurn(() => send("POST", `${address(cursor.index)}/carry/${way}`));
    toast(`Carried to ${plural(carried, "step")}. It stops at a new, scrolled or corrected board.`);
  }

  async function goBack(way) {
    const { step } = await inTurn(() => send("POST", `${address("history")}/${way}`));
    cursor.seek(step);
  }

  const use = (change) => (Object.assign(using, change), redraw());
  const sheet = sheetPane(
    () => using.shape,
    (cells) => {
      if (using.tool !== "choose") return correct(using.tool, cells);
      use({ chosen: view.labels[cells[0]] < 0 ? null : view.labels[cells[0]] });
    },
  );
  const timeline = timelinePane(reel, cursor);
  const panel = h("aside");
  const element = h("div.masks", sheet.element, panel, timeline.element);

  const choices = (key, labels) =>
    h(
      "div.row",
      { "data-repeats": true },
      Object.entries(labels).map(([name, title]) => {
        const pressed = String(using[key] === name);
        return h(
          "button.toggle",
          { title, "aria-pressed": pressed, onclick: () => use({ [key]: name }) },
          name,
        );
      }),
    );
  const button = (label, enabled, onclick) => h("button", { disabled: !enabled, onclick }, label);
  const stepLinks = (title, steps) =>
    steps.length > 0 &&
    h(
      "div.row",
      title,
      steps.map((n) => h("button.link", { onclick: () => cursor.seek(n) }, count(n))),
    );
  const moveRow = ({ id, moved }) => {
    const { step } = view; // A click on the timeline ends the typing, and moves the cursor first.
    const onchange = ({ target }) =>
      target.reportValidity() &&
      correct("move", [], { id, moved: target.value.match(/-?\d+/g)?.map(Number) }, step);
    const input = h("input", {
      value: moved?.join(",") ?? "",
      placeholder: "dx,dy",
      title: "Such as 8,0. Give 0,0 if it stayed, or nothing if that isn't known.",
      pattern: "\\s*-?\\d+\\s*,\\s*-?\\d+\\s*",
      size: 7,
      onchange,
    });
    return h("label.row", `#${id} moved by`, input);
  };
  const controls = ({ step, origin, moves, corrected, moving, frames, command, can }) => [
    h(
      "h2",
      `Step ${count(step)}`,
      h("span.tag", { class: origin === "corrected" && "won" }, ORIGINS[origin]),
    ),
    h("h3", "Tool"),
    choices("tool", TOOLS),
    h("p.dim", TOOLS[using.tool]),
    choices("shape", SHAPES),
    h(
      "div.row",
      h(
        "span",
        using.chosen == null ? "No object is chosen" : `Chosen: ${describeLabel(using.chosen)}`,
      ),
      button("New object", true, () => use({ chosen: null, tool: "paint" })),
    ),
    h(
      "p.dim",
      "Objects are outlined. Floor is veiled, status is blue, and unlabelled cells are pink.",
    ),
    h("h3", "This step"),
    h(
      "div.row",
      button("Accept as it is", origin !== "corrected", () => correct("accept")),
      button("Forget", origin !== "perceived", () => correct("forget")),
      button("Undo", can.includes("undo"), () => goBack("undo")),
      button("Redo", can.includes("redo"), () => goBack("redo")),
    ),
    moves.map(moveRow),
    view.labels.includes(using.chosen) &&
      !moves.some(({ id }) => id === using.chosen) &&
      moveRow({ id: using.chosen }),
    h(
      "div.row",
      button("Carry backwards", origin !== "perceived", () => carry("backwards")),
      button("Carry forwards", origin !== "perceived", () => carry("forwards")),
    ),
    frames > 0 && [
      h("h3", `${plural(frames, "step")} saved`),
      stepLinks("Corrected:", corrected),
      stepLinks("Carried moves to check:", moving),
      h("p.dim", "To score a perceiver on them:"),
      h("pre", command),
    ],
  ];

  show(() => {
    reel.wantBoardOnly(cursor.index);
    const isFresh = view.step === cursor.index;
    if (!isFresh && !loading) load();
    if (cursor.step) sheet.draw(cursor.step.board, isFresh ? view : {}, using.chosen);
    const { labels, ...about } = view;
    refill(panel, [about, using, trouble, labels?.includes(using.chosen)], () => {
      if (trouble) return h("p", { role: "alert" }, `${trouble} Trying again…`);
      return labels ? controls(view) : h("p.dim", `Perception is at step ${view.reached ?? 0}…`);
    });
    element.ariaBusy = panel.inert = !isFresh;
    timeline.draw();
    showState(reel.game);
  });

  bindKeys(signal, "Steps", [
    ...timeline.keys,
    ["z", "Undo", () => goBack("undo")],
    ["y", "Redo", () => goBack("redo")],
  ]);
  return element;
}
