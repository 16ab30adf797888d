// What surrounds every view: the bar at the top, the address, messages and dialogs.

import { fill, h } from "./dom.js";
import { withCode } from "./format.js";

const THEME = "arcloom theme";
const TOAST_MILLISECONDS = 7000;
// Browsers refuse an address that changes too often, as it would while scrubbing.
const ADDRESS_MILLISECONDS = 150;

let addressTimer;
const addresses = new Map();
const drafts = new Map();

export function setPlace(title, ...content) {
  document.title = title ? `${title} · arcloom` : "arcloom";
  fill(document.getElementById("place"), content);
}

/** Keeps the view's state in the address, so that it can be reloaded or linked to. */
export function setQuery(values) {
  const [route] = location.hash.split("?");
  const given = Object.entries(values).filter(([, value]) => value != null && value !== "");
  const address = given.length ? `${route}?${new URLSearchParams(given)}` : route;
  addresses.set(route, address);
  if (address === location.hash) return clearTimeout(addressTimer);
  const before = location.hash;
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => {
    if (location.hash === before) history.replaceState(null, "", address);
  }, ADDRESS_MILLISECONDS);
}

/** The address of a view as it was when this tab last showed it. */
export function asLeft(route) {
  return addresses.get(route) ?? route;
}

/** Gives a test for each reading of a game. If it is of another game, the view starts again. */
export function sameThroughout() {
  let first;
  return ({ identity }) => {
    first ??= identity;
    if (identity === first) return true;
    toast("What had this name has been replaced. This is the new one.");
    addresses.clear();
    history.replaceState(null, "", location.hash.split("?")[0]);
    dispatchEvent(new Event("hashchange"));
    return false;
  };
}

/** `offer` is `{label, run}`, for a button such as Undo. */
export function toast(text, { bad = false, offer } = {}) {
  const shelf = document.getElementById("toasts");
  const accept = () => (note.remove(), offer.run());
  const note = h(
    "div.toast",
    { class: bad && "bad", role: bad ? "alert" : "status" },
    h("span", withCode(text)),
    offer && h("button", { onclick: accept }, offer.label),
  );
  for (const old of shelf.children) {
    if (!offer && old.textContent === note.textContent) old.remove();
  }
  shelf.append(note);
  setTimeout(() => note.remove(), TOAST_MILLISECONDS);
  return note;
}

export function showDialog(title, ...content) {
  const close = h("button.quiet", { onclick: () => dialog.close(), "aria-label": "Close" }, "×");
  const dialog = h(
    "dialog",
    { onclose: () => dialog.remove(), "aria-label": title },
    h("header", h("h2", title), close),
    content,
  );
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("form :is(input, textarea, select)")?.focus();
  return dialog;
}

/**
 * A dialog with a form. `submit` gets its values; if that throws, the reason is shown and
 * nothing typed is lost. Nor is it by Esc: the same dialog opens with it again, until Cancel.
 */
export function ask(title, verb, fields, submit) {
  const problem = h("p.problem", { role: "alert" });
  const button = h("button.primary", { title: "Ctrl+Enter" }, verb);
  const onsubmit = async (event) => {
    event.preventDefault();
    if (button.disabled) return;
    button.disabled = true;
    try {
      await submit(Object.fromEntries(new FormData(form)));
      finish();
    } catch (error) {
      fill(problem, withCode(error.message));
    }
    button.disabled = false;
  };
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  const finish = () => (drafts.delete(key), dialog.close());
  const cancel = h("button", { type: "button", onclick: finish }, "Cancel");
  const form = h("form", { onsubmit, onkeydown }, fields, problem, h("footer", cancel, button));
  const key = keepDraft(form, title);
  const dialog = showDialog(title, form);
  return dialog;
}

/** A form is the same as an earlier one if its place, title and first values are. */
function keepDraft(form, title) {
  const controls = [...form.elements].filter(({ name, type }) => name && type !== "checkbox");
  const values = () => controls.map((control) => control.value);
  const key = JSON.stringify([location.hash.split("?")[0], title, values()]);
  drafts.get(key)?.forEach((value, place) => {
    controls[place].value = value;
    controls[place].dispatchEvent(new Event("change"));
  });
  form.addEventListener("input", () => drafts.set(key, values()));
  return key;
}

export function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem(THEME) ?? "";
}

/** A choice that matches the system's is forgotten, so the page follows the system again. */
export function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  if ((localStorage.getItem(THEME) ?? system) !== system) localStorage.removeItem(THEME);
  else localStorage.setItem(THEME, system === "dark" ? "light" : "dark");
  applyTheme();
}
