// A game's rules beside its replay. Each edit is checked against the level in view.

import { RETRY_MILLISECONDS, get, send, sleep } from "../api.js";
import { h, refill } from "../dom.js";
import { markdown } from "../format.js";
import { bindKeys } from "../keys.js";
import { gamePlace } from "../place.js";
import { timelinePane } from "../replay/timeline.js";
import { unopened, viewing } from "../replay/viewing.js";
import { showDialog, toast } from "../shell.js";
import { boardsPane } from "./boards.js";
import { Draft } from "./draft.js";
import { editorPane } from "./editor.js";
import { levelLine, mistakeLine, stepLines, wrongSteps } from "./findings.js";

// A pause in typing, after which the text is checked.
const REST_MILLISECONDS = 300;
const MAX_FILE_BYTES = 200_000;

export async function rulesView({ signal, query }, run, play) {
  const { reel, cursor, redraw, show } = await viewing({ signal, query }, run, play);
  const address = `${reel.address}/rules`;
  const { name, file, saved, blank, played, reference } = await get(address);
  if (signal.aborted) return null;
  const showState = gamePlace(signal, { run, play, plays: reel.game.plays }, "rules");
  if (reel.game.last < 0) return unopened(reel, show, showState);

  /** The last answer, with what it was `asked`. */
  let checked = { asked: {} };
  let checking = false;
  let typed = 0;
  const editor = editorPane((text) => {
    draft.set(text);
    typed = performance.now();
    redraw();
  });
  const showDraft = () => (editor.show(draft.text), redraw());
  // Version 0.2 kept the rules of a recording that names no game by the file's name.
  const older = localStorage.getItem(`arcloom rules 1 ${reel.address}`);
  const draft = new Draft(signal, address, name, saved ?? older ?? played ?? blank, showDraft);
  const boards = boardsPane((rows) => editor.insert(kindFrom(rows, draft.text)));
  const timeline = timelinePane(reel, cursor);
  const problem = h("footer", { role: "status" });
  const [level, findings] = [h("header"), h("div.summary")];

  const wanted = () => ({ text: draft.text, step: cursor.index, last: reel.game.last });
  const isFresh = () => Object.entries(wanted()).every(([k, value]) => checked.asked[k] === value);

  /** One request at a time, always for the newest text and step. */
  async function check() {
    checking = true;
    while (!signal.aborted && !isFresh()) {
      const rest = typed + REST_MILLISECONDS - performance.now();
      if (rest > 0) {
        await sleep(rest);
        continue;
      }
      const asked = wanted();
      try {
        const { text, step } = asked;
        checked = { ...(await send("POST", `${address}/check`, { text, step })), asked };
        redraw();
      } catch (error) {
        toast(error.message, { bad: true });
        await sleep(RETRY_MILLISECONDS);
      }
    }
    checking = false;
  }

  function jump(backwards) {
    if (cursor.jump(wrongSteps(checked), backwards)) return;
    toast(`No wrong step ${backwards ? "before" : "after"} this one on this level.`);
  }

  async function keep() {
    const kept = await send("POST", `${address}/keep`, { text: draft.text, step: cursor.index });
    toast(`Kept in the journal for level ${kept.level}. The planner can recall it.`);
  }

  const showReference = () =>
    showDialog("The rule language", h("div.prose", markdown(reference))).classList.add("wide");
  const tools = h(
    "header",
    h("button", { onclick: showReference }, "Reference"),
    h("button", { onclick: async () => chooseText(draft, await get(address)) }, "Open…"),
    h(
      "button",
      {
        onclick: () => download(`${name}.rules`, draft.text),
        title: `Each key is saved in ${file}`,
      },
      "Download",
    ),
    h("button.right", { onclick: keep }, "Keep in the journal"),
  );
  const element = h(
    "div.rules",
    h("section.writing", { "aria-label": "Editor" }, tools, editor.element, problem),
    h("section.trial", { "aria-label": "Check" }, level, boards.element, findings),
    timeline.element,
  );

  show(() => {
    reel.wantBoardOnly(cursor.index);
    if (!checking && !isFresh()) check();
    const { mistake, asked, kinds, fired } = checked;
    // The step that was checked, so that the two boards always belong together.
    const step = reel.step(asked.step) ?? cursor.step;
    const verdict = step && checked.step?.index === step.index ? checked.step : null;
    const marks = { total: fired, now: verdict?.fired, mistake: mistake?.line ?? verdict?.line };
    const moved = asked.text?.split("\n").length !== draft.text.split("\n").length;
    editor.mark(moved ? {} : marks);
    refill(problem, mistake ?? null, () => mistake && mistakeLine(mistake, editor.goTo));
    refill(
      level,
      [checked.level, checked.first, checked.last, checked.outcomes, checked.foresees, !mistake],
      () =>
        checked.outcomes
          ? levelLine(checked, jump)
          : h("span.dim", mistake ? "Not checked" : "Checking…"),
    );
    if (step) {
      boards.draw(step, verdict);
      refill(findings, [step.index, verdict, asked.text], () =>
        stepLines(step, verdict, kinds, asked.text, editor.goTo),
      );
    }
    element.ariaBusy = !isFresh();
    timeline.draw();
    showState(reel.game);
  });

  const toWrong = ["w W", "Next, previous wrong step", (key) => jump(key > 0)];
  bindKeys(signal, "Steps", [...timeline.keys, toWrong]);
  showDraft();
  return element;
}

function kindFrom(rows, text) {
  let number = 1;
  while (new RegExp(`\\bthing${number}\\b`, "i").test(text)) number++;
  return `kind thing${number}\n  pixels ${rows.join(" ")}`;
}

/** Whatever is opened, the draft goes among the earlier ones. */
function chooseText(draft, { blank, played }) {
  const open = (text) => (draft.replace(text), dialog.close());
  const choice = (label, text) =>
    h("div.choice", h("button", { onclick: () => open(text) }, label), h("pre", text));
  const onchange = async () => {
    const [chosen] = file.files;
    if (chosen?.size > MAX_FILE_BYTES) toast("That file is too large to be rules.", { bad: true });
    else if (chosen) open((await chosen.text()).replace(/\r\n?/g, "\n"));
  };
  const file = h("input", { type: "file", "aria-label": "A file of rules", onchange });
  const dialog = showDialog(
    "Open rules",
    h("p.dim", "Your draft stays in this list."),
    played && choice("The player's", played),
    draft.earlier.map((text, place) => choice(`Earlier draft ${place + 1}`, text)),
    choice("Blank", blank),
    h("div.choice", file),
  );
}

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
