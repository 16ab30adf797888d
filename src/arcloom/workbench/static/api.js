// Talks to the server, with the token from the address that `arcloom ui` printed.

const TOKEN = "arcloom token";
export const RETRY_MILLISECONDS = 2000;

/** The server said no, and `message` says why. */
export class Refused extends Error {}

/** Moves the token out of the address, so that links can be copied and shared between tabs. */
export function adoptToken() {
  const token = new URLSearchParams(location.search).get("token");
  if (!token) return;
  localStorage.setItem(TOKEN, token);
  history.replaceState(null, "", `/${location.hash}`);
}

/** `path("runs", name)` is `/runs/NAME`, for the server and for the page's own links alike. */
export function path(...parts) {
  return parts.map((part) => `/${encodeURIComponent(part)}`).join("");
}

export async function get(address) {
  return (await request("GET", address)).json();
}

export async function getBlob(address) {
  return (await request("GET", address)).blob();
}

/** `body` is a file, or a value to send as JSON. */
export async function send(method, address, body) {
  const sent = body instanceof Blob ? body : JSON.stringify(body);
  return (await request(method, address, sent)).json();
}

/**
 * Calls `refresh` now, and then every `delay()` milliseconds while the page is in sight.
 * Only the first failure is thrown. A later one is shown above the view until a try succeeds.
 */
export async function poll(signal, delay, refresh) {
  await refresh();
  let shown = "";
  (async () => {
    for (await sleep(delay()); !signal.aborted; await sleep(delay())) {
      if (document.hidden) continue;
      const trouble = await refresh().then(() => "", troubleFrom);
      if (!signal.aborted && trouble !== shown) showTrouble((shown = trouble));
    }
  })();
}

export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

export function showTrouble(text) {
  Object.assign(document.getElementById("trouble"), { hidden: !text, textContent: text });
}

function troubleFrom(error) {
  if (!(error instanceof Refused)) reportError(error);
  return `This is no longer up to date. ${error.message.replaceAll("`", "")}`;
}

async function request(method, address, body) {
  const headers = { Authorization: `Bearer ${localStorage.getItem(TOKEN)}` };
  if (typeof body === "string") headers["Content-Type"] = "application/json";
  const response = await fetch(`/api${address}`, { method, headers, body }).catch(() => null);
  if (!response) {
    showOutage("The server isn't answering");
    throw new Refused("The server isn't answering. Is `arcloom ui` still running?");
  }
  showOutage(response.status === 401 ? "Open the address that arcloom ui printed" : "");
  if (response.ok) return response;
  const reply = await response.json().catch(() => ({}));
  throw new Refused(
    reply.error ?? `The server failed (${response.status}). Its terminal says why.`,
  );
}

function showOutage(text) {
  Object.assign(document.getElementById("offline"), { hidden: !text, textContent: text });
}
