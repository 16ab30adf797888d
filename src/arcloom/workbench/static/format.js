// How numbers, times and states read.

import { h } from "./dom.js";

export const NONE = "–";

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const RELATIVE = new Intl.RelativeTimeFormat("en", { style: "short" });
const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];
const ARROWS = { ACTION1: "↑", ACTION2: "↓", ACTION3: "←", ACTION4: "→" };

export const count = (number) => number.toLocaleString("en");
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const compact = (number) => (number ? COMPACT.format(number) : NONE);
export const score = (value) => value?.toFixed(2) ?? NONE;
export const tokens = (usage) => compact(usage.input_tokens + usage.output_tokens);

export function dollars(cost) {
  return cost == null ? NONE : `$${cost.toFixed(cost > 0 && cost < 0.1 ? 4 : 2)}`;
}

export function duration(seconds) {
  if (seconds < 0.01) return `${(seconds * 1000).toFixed(1)} ms`;
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  return seconds < 120 ? `${seconds.toFixed(1)} s` : `${Math.round(seconds / 60)} min`;
}

/** As a stopwatch shows it. */
export function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

export function ago(time) {
  const seconds = Date.now() / 1000 - time;
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? [];
  return unit ? RELATIVE.format(-Math.floor(seconds / size), unit) : "just now";
}

export function when(time) {
  return h("time", { title: new Date(time * 1000).toLocaleString() }, ago(time));
}

export function statusTag(status, number) {
  const words = status.replaceAll("_", " ");
  return h("span.tag", { class: status }, number ? `${number} ${words}` : words);
}

/** Counted, unless there is only one. */
export function statusTags(statuses) {
  const same = [...Map.groupBy(statuses, (status) => status)];
  return h(
    "span.tags",
    same.map(([status, { length }]) => statusTag(status, statuses.length > 1 && length)),
  );
}

export function notesList(notes) {
  return (
    notes.length > 0 &&
    h(
      "ul.caveats",
      notes.map((text) => h("li", withCode(text))),
    )
  );
}

/** What a score must be read with: a fallback, a fork, a late start. */
export function noteTags({ notes }) {
  return notes.map((note) => h("span.tag.missed", note));
}

export function scoreCell(result) {
  return [
    h("span.tags", noteTags(result)),
    " ",
    h("b", { title: result.unscored }, score(result.score)),
  ];
}

export function actionName({ action, x, y }) {
  return x == null ? (action ?? "unknown action") : `${action} ${x},${y}`;
}

/** For a narrow column. The arrows are the convention that most games follow. */
export function shortAction({ action, x, y }) {
  if (x != null) return `${x},${y}`;
  return `${action?.replace("ACTION", "A") ?? "?"} ${ARROWS[action] ?? ""}`;
}

/** The server's messages mark commands with backticks. */
export function withCode(text) {
  return text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));
}

/** As much Markdown as the prompts use: headings, fenced code, lists and paragraphs. */
export function markdown(text) {
  const block = (words) => {
    const [mark = "", indent, sign] = words.match(/^( *)(#+|-) /) ?? [];
    const content = withCode(words.slice(mark.length).replace(/\s*\n\s*/g, " "));
    if (sign === "-") return h("ul", { class: indent && "inner" }, h("li", content));
    return h(sign ? "h2" : "p", content);
  };
  const blocks = (prose) => prose.split(/^\n|\n\n+|\n(?= *- )/).filter((words) => words.trim());
  const parts = text.split(/^```.*\n?/m);
  return parts.map((part, index) => (index % 2 ? h("pre", part) : blocks(part).map(block)));
}
