// What surrounds every view: the bar at the top, the address, messages and dialogs.

import { fill, h } from "./dom.js";
import { withCode } from "./format.js";

const THEME = "arcloom theme";
const TOAST_MILLISECONDS = 7000;
// Browsers refuse an address that changes too often, as it would while scrubbing.
const ADDRESS_MILLISECONDS = 150;

// The address as the view has set it, and as the browser has it.
let address = location.hash;
let written = address;
let addressTimer;
const addresses = new Map();
const drafts = new Map();

export function setPlace(title, ...content) {
  document.title = title ? `${title} · arcloom` : "arcloom";
  fill(document.getElementById("place"), content);
}

/**
 * Keeps the view's state in the address, so that it can be reloaded or linked to.
 * A view that shows no step passes on the one that it was given.
 */
export function setQuery(values) {
  const [route] = address.split("?");
  const wanted = withQuery(route, { step: queryOf(address).step, ...values });
  addresses.set(route, wanted);
  if (wanted === address) return;
  address = wanted;
  dispatchEvent(new Event("address"));
  clearTimeout(addressTimer);
  addressTimer = setTimeout(writeAddress, ADDRESS_MILLISECONDS);
}

/** The address of a view as it was when this tab last showed it. */
export function asLeft(route) {
  return addresses.get(route) ?? route;
}

/** Likewise, but at the step that is on show now. */
export function atThisStep(route) {
  const [left, { step }] = [queryOf(asLeft(route)), queryOf(address)];
  return withQuery(route, left.step === step ? left : { ...left, step, frame: null });
}

function queryOf(hash) {
  return Object.fromEntries(new URLSearchParams(hash.split("?")[1]));
}

/** A list repeats its name for each value. */
export function withQuery(route, values) {
  const pairs = Object.entries(values).flatMap(([name, all]) => [all].flat().map((v) => [name, v]));
  const given = pairs.filter(([, value]) => value != null && value !== "");
  return given.length ? `${route}?${new URLSearchParams(given)}` : route;
}

function writeAddress() {
  if (location.hash !== written || address === written) return;
  history.replaceState(null, "", address);
  written = location.hash;
}

addEventListener("hashchange", () => (address = written = location.hash));
// Either may lead away, and Back must then find the place as it was left.
for (const kind of ["click", "keydown"]) {
  addEventListener(kind, (event) => event.repeat || writeAddress(), { capture: true });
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
 * A dialog with a form. `submit` gets its values, and a signal that aborts if it is closed first.
 * If that throws, the reason is shown and nothing typed is lost. Nor is it by Esc: the same
 * dialog opens with it again, until Cancel.
 */
export function ask(title, verb, fields, submit) {
  const problem = h("p.problem", { role: "alert" });
  const busy = h("span.dim.busy", { role: "status" }, "Working on it…");
  const button = h("button.primary", { title: "Ctrl+Enter" }, verb);
  const onsubmit = async (event) => {
    event.preventDefault();
    if (button.disabled) return;
    const closed = new AbortController();
    const abort = () => closed.abort();
    dialog.addEventListener("close", abort);
    button.disabled = true;
    fill(problem);
    try {
      await submit(Object.fromEntries(new FormData(form)), closed.signal);
      dialog.removeEventListener("close", abort);
      finish();
    } catch (error) {
      dialog.removeEventListener("close", abort);
      if (dialog.open) fill(problem, withCode(namingFields(form, error.message)));
      else toast(`${title}: ${error.message}`, { bad: true });
    }
    button.disabled = false;
  };
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  const finish = () => (drafts.delete(key), dialog.close());
  const cancel = h("button", { type: "button", onclick: finish }, "Cancel");
  const form = h(
    "form",
    { onsubmit, onkeydown },
    fields,
    h("footer", problem, busy, cancel, button),
  );
  const key = keepDraft(form, title);
  const dialog = showDialog(title, form);
  return dialog;
}

/** The server's reasons name flags. Each is a field of this form, or else a setting. */
function namingFields(form, reason) {
  const flags = /(?<![^ ])--([a-z-]+)(?: [A-Z:]+\b)?|ARCLOOM_([A-Z_]+)|^([a-z_]+)(?=: )/g;
  const rename = (words, flag, variable, key) => {
    const name = (flag ?? variable ?? key).toLowerCase().replaceAll("-", "_");
    const label = form.elements.namedItem(name)?.labels?.[0]?.firstChild.textContent;
    return label ? `“${label}”` : flag ? `ARCLOOM_${name.toUpperCase()} in .env` : words;
  };
  const parts = reason.split("`");
  return parts.map((part, index) => (index % 2 ? part : part.replace(flags, rename))).join("`");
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
