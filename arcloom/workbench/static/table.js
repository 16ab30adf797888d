// A table whose rows are links, and keep their place and focus while they change.

import { h, refill } from "./dom.js";

/** Each column is `[heading, cell(row), class]`. `href(row)` also identifies the row. */
export function linkedTable(columns, href) {
  const body = h("tbody");
  const headings = columns.map(([heading, , kind]) => h("th", { class: kind }, heading));
  const element = h("table.rows", h("thead", h("tr", headings)), body);
  const cells = (row) => columns.map(([, cell, kind]) => h("td", { class: kind }, cell(row)));
  let lines = new Map();

  function update(rows) {
    lines = new Map(rows.map((row) => [href(row), lines.get(href(row)) ?? line(href(row))]));
    rows.forEach((row, place) => {
      const tr = lines.get(href(row));
      refill(tr, row, cells);
      if (body.children[place] !== tr) body.insertBefore(tr, body.children[place] ?? null);
    });
    while (body.children.length > rows.length) body.lastChild.remove();
  }
  return { element, update };
}

function line(href) {
  const open = (event) => {
    if (!event.target.closest("a")) location.hash = href;
  };
  const onkeydown = (event) => event.key === "Enter" && open(event);
  return h("tr", { tabindex: -1, onclick: open, onkeydown });
}
