// The first page: every run, and the recordings that can be opened.

import { get, path, poll, send } from "./api.js";
import { empty, h, refill } from "./dom.js";
import { NONE, ago, count, dollars, score, statusTag, tokens, when } from "./format.js";
import { bindKeys, rowKeys } from "./keys.js";
import { setPlace, toast } from "./shell.js";
import { linkedTable } from "./table.js";

export const RECORDINGS = "~";

const runLink = (run) =>
  `#${path("runs", run.name, ...(run.plays?.length === 1 ? run.plays : []))}`;
const recordingLink = (file) => `#${path("runs", RECORDINGS, file.name)}`;

const RUN_COLUMNS = [
  ["Run", (run) => h("a.name", { href: runLink(run) }, run.name)],
  ["Games", (run) => (run.plays.length > 1 ? `${run.plays.length} games` : run.plays[0])],
  ["State", statuses],
  ["Graph", (run) => [run.graph, run.model && h("span.dim", ` · ${run.model}`)]],
  ["Levels", (run) => [run.levels_completed, h("span.dim", ` / ${run.win_levels}`)], "number"],
  ["Actions", (run) => count(run.actions), "number"],
  ["Score", (run) => h("b", score(run.score)), "number"],
  ["Calls", (run) => (run.model_calls ? count(run.model_calls) : NONE), "number"],
  ["Tokens", tokens, "number"],
  ["Cost", (run) => dollars(run.cost), "number"],
  ["Started", (run) => h("span.dim", when(run.time)), "number"],
];

const RECORDING_COLUMNS = [
  ["File", (file) => h("a.name", { href: recordingLink(file) }, file.name)],
  ["Size", (file) => `${count(Math.ceil(file.bytes / 1000))} kB`, "number"],
  ["Changed", (file) => h("span.dim", when(file.time)), "number"],
];

export async function runsView({ signal }) {
  const runs = linkedTable(RUN_COLUMNS, runLink);
  const recordings = linkedTable(RECORDING_COLUMNS, recordingLink);
  const home = h("span.dim");
  const notes = h("div");
  const picker = h("input", { type: "file", hidden: true, onchange: () => open(picker.files[0]) });

  await poll(
    signal,
    () => 1500,
    async () => {
      const listing = await get("/runs");
      const sound = listing.runs.filter((run) => !run.error);
      const damaged = listing.runs.filter((run) => run.error);
      // The age is part of the row, so that the row is drawn again as it grows older.
      runs.update(sound.map((run) => ({ ...run, age: ago(run.time) })));
      recordings.update(listing.recordings);
      runs.element.hidden = !sound.length;
      recordings.element.hidden = !listing.recordings.length;
      refill(home, listing.home, (folder) => `in ${folder}`);
      refill(notes, [damaged, sound.length > 0], () => [
        !sound.length && noRuns(),
        damaged.map((run) => h("p.problem", run.error)),
      ]);
    },
  );

  if (!signal.aborted) setPlace("Runs");
  bindKeys(signal, "Runs", [rowKeys("tbody tr"), ["o", "Open a recording", () => picker.click()]]);
  const ondrop = (event) => (event.preventDefault(), open(event.dataTransfer.files[0]));
  return h(
    "div.page",
    { ondragover: (event) => event.preventDefault(), ondrop },
    h("header", h("h1", "Runs"), home),
    runs.element,
    notes,
    h(
      "header",
      h("h2", "Recordings"),
      h(
        "span.dim",
        "from the official toolkit, or any agent that writes its format. Drop one here.",
      ),
      h("button.right", { onclick: () => picker.click() }, "Open a recording…"),
      picker,
    ),
    recordings.element,
  );
}

async function open(file) {
  if (!file) return;
  toast(`Reading ${file.name}…`);
  await send("PUT", path("recordings", file.name), file);
  location.hash = recordingLink(file);
}

function statuses(run) {
  const counts = new Map();
  for (const status of run.statuses) counts.set(status, (counts.get(status) ?? 0) + 1);
  const tags = [...counts].map(([status, n]) => statusTag(status, run.plays.length > 1 && n));
  return h("span.tags", tags);
}

function noRuns() {
  return empty(
    "No runs yet",
    ["Start one in another terminal, and it appears here: ", h("code", "arcloom play")],
    ["To play a game yourself: ", h("code", "arcloom seat start")],
  );
}
