// Fields for changing templates. A draft lasts until it is applied, or the tab is closed.

import { field, h, select } from "../dom.js";

/** `inForce` has each template's text. `purpose` keeps one form's drafts from another's. */
export function promptFields(purpose, inForce) {
  const key = `arcloom drafts ${purpose}`;
  const drafts = JSON.parse(sessionStorage.getItem(key)) ?? {};
  const changed = () =>
    Object.fromEntries(Object.entries(drafts).filter(([name, text]) => text !== inForce[name]));
  const first = Object.keys(changed())[0] ?? "planner";
  const text = h("textarea.mono", { rows: 16, oninput: () => keep(name.value, text.value) });
  const name = select({ onchange: show }, Object.keys(inForce), first);
  const discard = h(
    "button.link",
    { type: "button", onclick: () => forget(name.value) },
    "Discard this draft",
  );

  function keep(template, draft) {
    if (draft == null) delete drafts[template];
    else drafts[template] = draft;
    sessionStorage.setItem(key, JSON.stringify(changed()));
    mark();
  }

  function mark() {
    const edited = changed();
    for (const option of name.options) {
      option.textContent = option.value in edited ? `${option.value} (edited)` : option.value;
    }
    discard.hidden = !(name.value in edited);
  }

  function show() {
    text.value = drafts[name.value] ?? inForce[name.value];
    mark();
  }

  /** One template's draft, or all. */
  function forget(...templates) {
    for (const template of templates.length ? templates : Object.keys(drafts)) keep(template, null);
    show();
  }

  /** The draft is in force now. */
  function applied(template) {
    inForce[template] = drafts[template];
    forget(template);
  }

  show();
  const note = "Empty it to use the shipped one again.";
  return {
    fields: [field("Template", name), field("Text", text, note), discard],
    changed,
    forget,
    applied,
  };
}
