// The keyboard. The list behind `?` is made from the same bindings that work.

import { h } from "./dom.js";
import { showDialog } from "./shell.js";

const NAMES = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };
const groups = new Set();

/**
 * Each binding is `[keys, label, run]`, with `KeyboardEvent.key` values joined by spaces.
 * `run` gets the key's place among them, and the event. Later groups take precedence.
 */
export function bindKeys(signal, title, bindings) {
  if (signal?.aborted) return;
  const group = { title, bindings };
  groups.add(group);
  signal?.addEventListener("abort", () => groups.delete(group));
}

/** `j` and `k` move through the elements that match `selector`. */
export function rowKeys(selector) {
  const move = (key) => {
    const rows = [...document.querySelectorAll(selector)];
    const here = rows.findIndex((row) => row.contains(document.activeElement));
    rows[Math.max(0, here + (key ? -1 : 1))]?.focus();
  };
  return ["j k", "Next, previous", move];
}

export function showKeys() {
  const row = ([keys, label]) => [
    h(
      "dt",
      keys.split(" ").map((key) => h("kbd", NAMES[key] ?? key)),
    ),
    h("dd", label),
  ];
  const sections = [...groups].map(({ title, bindings }) =>
    h("section", h("h3", title), h("dl", bindings.map(row))),
  );
  showDialog("Keys", h("div.keys", sections)).classList.add("wide");
}

addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
  if (target.matches("input:not([type=range]), textarea, select")) {
    if (key === "Escape") target.blur();
    return;
  }
  if ((key === " " || key === "Enter") && target.matches("button, summary")) return;
  for (const { bindings } of [...groups].reverse()) {
    for (const [keys, , run] of bindings) {
      const place = keys.split(" ").indexOf(key === " " ? "Space" : key);
      if (place < 0) continue;
      event.preventDefault();
      run(place, event);
      return;
    }
  }
});

// A button pressed with the mouse gives the keyboard back, so Space doesn't press it again.
addEventListener("click", (event) => {
  if (event.detail) event.target.closest("button, summary")?.blur();
});
