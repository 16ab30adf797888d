// One turn's messages: what the model was shown, thought and called, and what came of it.

import { RETRY_MILLISECONDS, getBlob, sleep } from "../api.js";
import { fill, h } from "../dom.js";
import { count, plural, statusTag, withCode } from "../format.js";
import { showDialog } from "../shell.js";

// Longer texts are folded, so that a whole turn can be taken in at once. The harness's own words
// are folded sooner than the model's.
const OUR_LINES = 3;
const MODEL_LINES = 9;
const LINE_LENGTH = 80;
const END_PIXELS = 8;
// So many lines in a row of about one length are a grid, which wrapping would ruin.
const GRID = { rows: 3, columns: 16, slack: 3 };

/** `onscroll(atEnd)` is called when the reader leaves the end of the text, or comes back to it. */
export function transcript(address, onscroll) {
  const element = h("div.transcript", { tabindex: -1, onscroll: noteScroll });
  let shown = { first: null };
  let top = 0;
  let away = false;

  function noteScroll() {
    const atEnd = element.scrollHeight - element.clientHeight - element.scrollTop < END_PIXELS;
    const wentUp = element.scrollTop < top && !atEnd;
    top = element.scrollTop;
    if (away ? atEnd : wentUp) onscroll(!(away = wentUp));
  }

  /** A turn that grows keeps what it has shown, and so whatever was unfolded. */
  function show(turn, step, following) {
    noteScroll();
    if (turn.first !== shown.first) {
      shown = { first: turn.first, number: 0 };
      fill(element, h("p.nothing", silence(step)));
      top = element.scrollTop = 0;
      away = false;
    }
    const news = turn.events.filter((event) => event.number > shown.number);
    if (!news.length) return;
    for (const event of news) {
      const parts = [blocks(event, picture)].flat().filter(Boolean);
      if (turn.ends && event.number > turn.ends && parts.length && !shown.divided) {
        shown.divided = true;
        element.append(h("h3.since", "Since then"));
      }
      element.append(...parts);
    }
    shown.number = news.at(-1).number;
    if (!following || away) return;
    element.scrollTop = element.scrollHeight;
    top = element.scrollTop;
  }

  function picture(name) {
    const image = h("img", { alt: "A picture that the model was shown" });
    const again = () => sleep(RETRY_MILLISECONDS).then(() => image.isConnected && read());
    const read = () => getBlob(`${address}/pictures/${name}`).catch(again);
    const source = read();
    const enlarge = () =>
      showDialog("As the model saw it", load(image.cloneNode(), source)).classList.add("fitted");
    return h("button.picture", { onclick: enlarge, title: "Enlarge" }, load(image, source));
  }

  return { element, show };
}

/** Pictures need the token, which an `img` can't send for itself. */
function load(image, blob) {
  blob.then((png) => png && (image.src = URL.createObjectURL(png)));
  image.onload = () => URL.revokeObjectURL(image.src);
  return image;
}

function silence(step) {
  if (step.by === "recording")
    return "A recording has no conversation. Any reasoning that it holds is above, under Why.";
  return "No model was asked in this turn.";
}

function blocks(event, picture) {
  switch (event.kind) {
    case "Said":
      return said(event, picture);
    case "Restarted":
      return event.reason && note("Conversation restarted", event.reason);
    case "Notice":
      return note("Notice", event.text);
    case "Hinted":
      return note(
        "Hint",
        [event.text, event.bar && `Barred: ${event.bar}`, event.unbar && `Freed: ${event.unbar}`]
          .filter(Boolean)
          .join("\n"),
      );
    case "Answered":
      return note(`${event.node} asked`, `${event.question}\nThe answer: ${event.value}`);
    case "Dispositions":
      return note(
        `The explorer, from step ${count(event.step)}`,
        ["trust", "alertness", "curiosity"]
          .map((name) => `${name} ${event[name].toFixed(2)}`)
          .join(" · "),
      );
    case "Ended":
      return block(
        "ended",
        ["The game ended ", statusTag(event.status)],
        event.reason && h("p", withCode(event.reason)),
      );
    default:
      return null;
  }
}

function said(message, picture) {
  const role = message.role !== "planner" && h("span.tag", message.role);
  const { speaker, text } = message;
  if (speaker === "system") {
    const summary = h(
      "summary",
      "Instructions",
      role,
      h("span.dim", `${count(text.length)} characters`),
    );
    return h("details.block", summary, h("pre", text));
  }
  if (speaker === "tool") {
    return block(
      message.refused ? "refused" : "result",
      message.refused ? "Refused" : "Result",
      folded("pre", text, 2 * OUR_LINES),
    );
  }
  if (speaker === "human") {
    const pictures =
      message.pictures.length > 0 && h("div.pictures", message.pictures.map(picture));
    const title = message.joined ? "Shown with the last result" : "Shown";
    return block("shown", [title, role], pictures, folded("pre", text, OUR_LINES));
  }
  return [
    message.reasoning && block("thought", ["Thought", role], folded("p", message.reasoning)),
    text && block("thought", ["Said", role], folded("p", text)),
    ...message.calls.map((call) =>
      block("called", ["Called", h("code", call.tool), role], callArguments(call)),
    ),
  ];
}

function callArguments(call) {
  const entries = Object.entries(call.arguments);
  return entries.map(([name, value]) => {
    if (call.tool === "act" && name === "steps") return folded("pre", plannedSteps(value));
    return folded(
      name === "code" ? "pre" : "p",
      entries.length > 1 && name !== "code" ? `${name}: ${value}` : value,
    );
  });
}

/** A line for each step. Whatever isn't a list of steps is shown as it was written. */
function plannedSteps(json) {
  try {
    const lines = JSON.parse(json).map((step) => {
      const { action = step, x, y, expect } = step;
      const name = typeof action === "string" ? action : JSON.stringify(action);
      return `${name}${x == null ? "" : ` ${x},${y}`}${expect ? `  ⇒ ${expect}` : ""}`;
    });
    return lines.join("\n");
  } catch {
    return json;
  }
}

function note(title, text) {
  return block("note", title, h("p", withCode(text)));
}

function block(kind, title, ...content) {
  return h("div.block", { class: kind }, h("h4", title), content);
}

function folded(tag, text, room = MODEL_LINES) {
  const lines = text.split("\n");
  const head = lines.slice(0, room);
  const isCut = !stretches(head).some(isGrid);
  const start = head.join("\n").slice(0, isCut ? room * LINE_LENGTH : undefined);
  // Folding away a line or two would save no room.
  if (text.length - start.length < LINE_LENGTH && lines.length <= room + 2)
    return h(tag, laidOut(text));
  const unfold = () => fill(element, laidOut(text));
  const rest =
    lines.length > room ? plural(lines.length, "line") : plural(text.length, "character");
  const element = h(
    tag,
    laidOut(start),
    "… ",
    h("button.link", { onclick: unfold }, `all ${rest}`),
  );
  return element;
}

/** Prose wraps. A grid keeps its rows, in letters as small as it takes, and then scrolls. */
function laidOut(text) {
  const parts = stretches(text.split("\n"));
  return parts.map((lines, place) => {
    if (!isGrid(lines)) return lines.join("\n") + (place < parts.length - 1 ? "\n" : "");
    const cells = h("span.cells", lines.join("\n"));
    cells.style.setProperty("--columns", lines[0].length + GRID.slack);
    return cells;
  });
}

/** The lines, in runs of about one length. */
function stretches(lines) {
  const found = [];
  for (const line of lines) {
    const run = found.at(-1);
    if (run && Math.abs(run[0].length - line.length) <= GRID.slack) run.push(line);
    else found.push([line]);
  }
  return found;
}

function isGrid(lines) {
  const hasWords = (line) => /[g-z]{2}/i.test(line);
  const isLarge = lines.length >= GRID.rows && lines[0].length >= GRID.columns;
  return isLarge && lines.filter(hasWords).length < lines.length / 2;
}
