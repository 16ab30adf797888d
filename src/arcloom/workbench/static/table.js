// A table whose rows are links, and keep their place and focus while they change.

import { h, refill } from "./dom.js";

/**
 * Each column is `[heading, cell(row), class, key(row)]`, and sorts if it has a `key`.
 * `href(row)` also identifies the row.
 */
export function linkedTable(columns, href) {
  const body = h("tbody");
  const headings = columns.map(([heading, , kind, key], place) =>
    h(
      "th",
      { class: kind },
      key
        ? h("button.sort", { onclick: () => sortBy(place), "data-repeats": true }, heading)
        : heading,
    ),
  );
  const element = h("table.rows", h("thead", h("tr", headings)), body);
  const cells = (row) => columns.map(([, cell, kind]) => h("td", { class: kind }, cell(row)));
  let lines = new Map();
  let given = [];
  let order;

  function sortBy(place) {
    order = { place, sign: order?.place === place ? -order.sign : 1 };
    const direction = order.sign > 0 ? "ascending" : "descending";
    headings.forEach((th, other) => (th.ariaSort = other === place ? direction : null));
    update(given);
  }

  /** Rows without a value go last, whichever way the others run. */
  function compare(first, second) {
    const [a, b] = [first, second].map(columns[order.place][3]);
    if (a == null || b == null) return (a == null) - (b == null);
    return (
      order.sign * (typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b)
    );
  }

  function update(rows) {
    given = rows;
    lines = new Map(rows.map((row) => [href(row), lines.get(href(row)) ?? line(href(row))]));
    (order ? rows.toSorted(compare) : rows).forEach((row, place) => {
      const tr = lines.get(href(row));
      refill(tr, row, cells);
      if (body.children[place] !== tr) body.insertBefore(tr, body.children[place] ?? null);
    });
    while (body.children.length > rows.length) body.lastChild.remove();
  }
  return { element, update };
}

/** A table that only shows. Every column but the first holds numbers. */
export function plainTable(headings, rows) {
  const line = (tag, cells) =>
    h(
      "tr",
      cells.map((cell, place) => h(tag, { class: place > 0 && "number" }, cell)),
    );
  return h(
    "table.rows.plain",
    h("thead", line("th", headings)),
    h(
      "tbody",
      rows.map((cells) => line("td", cells)),
    ),
  );
}

function line(href) {
  const open = (event) => {
    if (!event.target.closest("a, label, button")) location.hash = href;
  };
  const onkeydown = (event) => event.key === "Enter" && open(event);
  return h("tr", { tabindex: -1, onclick: open, onkeydown });
}
