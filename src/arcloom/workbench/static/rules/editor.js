// The text, with its lines numbered and marked: those that fired, and one with a mistake.

import { h, refill } from "../dom.js";

const SECTION = /^\s*(kind\s|(game|level)\s*(:|#|\d|$))/i;

export function editorPane(oninput) {
  const area = h("textarea", {
    "aria-label": "Rules",
    spellcheck: "false",
    autocapitalize: "off",
    wrap: "off",
    oninput: () => oninput(area.value),
    onscroll: () => (lines.style.translate = `0 ${-area.scrollTop}px`),
  });
  const lines = h("div.lines", { "aria-hidden": "true" });

  /** `total` has each rule's line, with how often it fired on the level; `now` is for the step. */
  function mark({ total = {}, now = {}, mistake = 0 }) {
    const length = area.value.split("\n").length;
    const row = (_, place) => {
      const line = place + 1;
      const kind = line === mistake ? "mistake" : line in now && "fired";
      return h(
        "div",
        { class: kind },
        h("span", line),
        h("small", line in total && `×${total[line]}`),
      );
    };
    refill(lines, [length, total, now, mistake], () => Array.from({ length }, row));
  }

  function goTo(line) {
    const rows = area.value.split("\n");
    const start = rows.slice(0, line - 1).reduce((sum, row) => sum + row.length + 1, 0);
    area.focus();
    area.setSelectionRange(start, start + (rows[line - 1]?.length ?? 0));
    area.scrollTop = (lines.children[line - 1]?.offsetTop ?? 0) - area.clientHeight / 2;
  }

  /** Whole lines, after the section that holds the caret. The browser's Undo takes them back. */
  function insert(text) {
    const rows = area.value.split("\n");
    const caret = area.value.slice(0, area.selectionStart || undefined).split("\n").length;
    const next = rows.findIndex((row, place) => place >= caret && SECTION.test(row));
    const section = rows.slice(0, next < 0 ? undefined : next);
    // A comment just above the next section is about that one.
    const last = section.findLastIndex((row) => !/^(\s*|#.*)$/.test(row));
    const end = section.slice(0, last + 1).join("\n").length;
    area.focus();
    area.setSelectionRange(end, end);
    document.execCommand("insertText", false, `\n${text}`);
  }

  const show = (text) => (area.value = text);
  return { element: h("div.code", lines, area), show, mark, goTo, insert };
}
