// The first page: every sweep and run, and the recordings that can be opened.

import { get, path, poll } from "./api.js";
import { empty, h, refill } from "./dom.js";
import { NONE, ago, count, dollars, scoreCell, statusTags, tokens, when } from "./format.js";
import { bindKeys, rowKeys } from "./keys.js";
import { plotLink } from "./plot.js";
import { openFiles, recordingLink } from "./recordings.js";
import { setPlace } from "./shell.js";
import { sweepLink } from "./sweep.js";
import { linkedTable } from "./table.js";

const runLink = (run) =>
  `#${path("runs", run.name, ...(run.plays?.length === 1 ? run.plays : []))}`;

const RUN_COLUMNS = [
  [
    "Run",
    (run) => [h("a.name", { href: runLink(run) }, run.name), caution(run)],
    "",
    (run) => run.name,
  ],
  ["Games", (run) => (run.plays.length > 1 ? `${run.plays.length} plays` : run.plays[0])],
  ["State", (run) => statusTags(run.statuses)],
  [
    "Graph",
    (run) => [run.graph, run.model && h("span.dim", ` · ${run.model}`)],
    "",
    (run) => run.graph,
  ],
  [
    "Levels",
    (run) => [run.levels_won, h("span.dim", ` / ${run.levels_to_win}`)],
    "number",
    (run) => run.levels_won,
  ],
  ["Actions", (run) => count(run.actions), "number", (run) => run.actions],
  ["Score", scoreCell, "number", (run) => run.score],
  [
    "Calls",
    (run) => (run.model_calls ? count(run.model_calls) : NONE),
    "number",
    (run) => run.model_calls,
  ],
  ["Tokens", tokens, "number", (run) => run.input_tokens + run.output_tokens],
  ["Cost", (run) => dollars(run.cost), "number", (run) => run.cost],
  ["Started", (run) => h("span.dim", when(run.time)), "number", (run) => run.time],
];

const SWEEP_COLUMNS = [
  ["Sweep", (sweep) => h("a.name", { href: sweepLink(sweep) }, sweep.name)],
  ["Arms", ({ arms }) => arms.map(({ arm }) => arm).join(", ")],
  ["State", ({ arms }) => statusTags(arms.flatMap((run) => run.statuses))],
  ["Started", ({ arms }) => h("span.dim", when(arms[0].time)), "number"],
];

const RECORDING_COLUMNS = [
  [
    "File",
    (file) => h("a.name", { href: recordingLink(file) }, file.name),
    "",
    (file) => file.name,
  ],
  ["Size", (file) => `${count(Math.ceil(file.bytes / 1000))} kB`, "number", (file) => file.bytes],
  ["Changed", (file) => h("span.dim", when(file.time)), "number", (file) => file.time],
];

// The runs ticked for the plot. They stay ticked while other views are open.
const ticked = new Set();

export async function runsView({ signal }) {
  const onclick = () => (location.hash = plotLink([...ticked]));
  const plot = h(
    "button.right",
    { onclick, title: "Tick some runs first" },
    "Plot score against tokens",
  );
  const tick = ({ name }) => {
    const onchange = () => {
      if (!ticked.delete(name)) ticked.add(name);
      plot.disabled = !ticked.size;
    };
    const box = {
      type: "checkbox",
      checked: ticked.has(name),
      "aria-label": `Plot ${name}`,
      onchange,
    };
    return h("label", h("input", box));
  };
  const runs = linkedTable([["", tick, "tick"], ...RUN_COLUMNS], runLink);
  const sweeps = linkedTable(SWEEP_COLUMNS, sweepLink);
  const sweepsPart = h("section.sweeps", sweeps.element);
  const recordings = linkedTable(RECORDING_COLUMNS, recordingLink);
  const home = h("span.dim");
  const notes = h("div");
  const picker = h("input", { type: "file", multiple: true, hidden: true });
  // Emptied, or choosing the same file again would be no change.
  picker.onchange = () => openFiles([...picker.files]).finally(() => (picker.value = ""));

  await poll(
    signal,
    () => 1500,
    async () => {
      const listing = await get("/runs");
      const sound = listing.runs.filter((run) => !run.error);
      const damaged = listing.runs.filter((run) => run.error);
      // The age is part of the row, so that the row is drawn again as it grows older.
      const aged = sound.map((run) => ({ ...run, age: ago(run.time) }));
      runs.update(aged);
      sweeps.update(sweepsOf(aged));
      sweepsPart.hidden = !sound.some((run) => run.sweep);
      recordings.update(listing.recordings);
      for (const name of ticked) if (!sound.some((run) => run.name === name)) ticked.delete(name);
      plot.disabled = !ticked.size;
      plot.hidden = runs.element.hidden = !sound.length;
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
  return h(
    "div.page",
    h("header", h("h1", "Runs"), home, plot),
    sweepsPart,
    runs.element,
    notes,
    h(
      "header",
      h("h2", "Recordings"),
      h(
        "span.dim",
        "from the official toolkit, or any agent that writes its format. Drop them anywhere.",
      ),
      h("button.right", { onclick: () => picker.click() }, "Open a recording…"),
      picker,
    ),
    recordings.element,
  );
}

function caution({ caveats }) {
  return caveats.length > 0 && h("span.tag.missed.caution", { title: caveats.join("\n") }, "note");
}

/** A sweep is nothing but its arms, each of which is a run. */
function sweepsOf(runs) {
  const arms = runs.filter((run) => run.sweep).toSorted((a, b) => a.time - b.time);
  return [...Map.groupBy(arms, (run) => run.sweep)]
    .map(([name, arms]) => ({ name, arms }))
    .reverse();
}

function noRuns() {
  return empty(
    "No runs yet",
    ["Start one in another terminal, and it appears here: ", h("code", "arcloom play")],
    ["To play a game yourself: ", h("code", "arcloom seat start")],
  );
}
