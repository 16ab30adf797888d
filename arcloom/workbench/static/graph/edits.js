// The forms for each kind of edit. What may be named in them comes from the server.

import { Refused, get, path, send } from "../api.js";
import { field, h, select } from "../dom.js";
import { plural } from "../format.js";
import { ask, toast } from "../shell.js";
import { inOrder, shortReference } from "./drawing.js";

/** `target()` gives `{spec, everywhere}`: the graph in force, and whether to edit all games. */
export function editor(run, play, target, onchange) {
  const choices = () => get(path("runs", run, play, "choices"));
  const nodeNames = () => inOrder(target().spec).slice(1, -1);

  /** Throws the reason if no game took the edit. */
  async function apply(edit) {
    const letter = { edit, play: target().everywhere ? null : play };
    const answers = await send("POST", path("runs", run, "edit"), letter);
    if (answers.every(({ outcome }) => outcome === "refused")) throw new Refused(answers[0].reason);
    toast(verdict(answers), { bad: answers.some(({ outcome }) => outcome === "refused") });
    await onchange();
  }

  async function insert(after) {
    const places = ["start", ...nodeNames()];
    const fields = [
      h(
        "div.pair",
        field("Name", h("input", { name: "name", required: true, autocomplete: "off" })),
        field("After", select({ name: "after" }, places, after ?? "delta")),
      ),
      nodeFields(await choices(), {}),
    ];
    ask("Insert a node", "Insert", fields, (values) => apply({ kind: "insert", ...values }));
  }

  async function replace(name) {
    const fields = nodeFields(await choices(), target().spec.nodes[name]);
    ask(`Replace ${name}`, "Replace", fields, (values) =>
      apply({ kind: "replace", name, ...values }),
    );
  }

  async function edge({ source, target: to, when = "" }) {
    const conditions = [["", "otherwise"], ...(await choices()).conditions];
    const fields = [
      h(
        "div.pair",
        field("From", select({ name: "source" }, ["start", ...nodeNames()], source)),
        field("When", select({ name: "when" }, conditions, when)),
      ),
      field(
        "To",
        select({ name: "target" }, [...nodeNames(), "end", ["", "nowhere: drop this edge"]], to),
        "A node takes the first of its edges whose condition holds.",
      ),
    ];
    ask("Change an edge", "Apply", fields, (values) => apply({ kind: "edge", ...values }));
  }

  async function prompt() {
    const { prompts } = await choices();
    const drafts = { ...prompts };
    const oninput = () => (drafts[name.value] = text.value);
    const text = h("textarea.mono", { name: "text", rows: 16, oninput }, prompts.planner);
    const onchange = () => (text.value = drafts[name.value]);
    const name = select({ name: "name", onchange }, Object.keys(prompts), "planner");
    const fields = [
      field("Template", name),
      field("Text", text, "Empty it to use the shipped one again."),
    ];
    ask("Change a prompt", "Apply", fields, (values) =>
      apply({ kind: "prompt", ...values }),
    ).classList.add("wide");
  }

  async function preset() {
    const name = select({ name: "name" }, (await choices()).presets, target().spec.name);
    const fields = field(
      "Preset",
      name,
      "Its nodes and edges replace these. Models and prompts stay.",
    );
    ask("Switch preset", "Switch", fields, (values) => apply({ kind: "preset", ...values }));
  }

  function model() {
    const value = target().spec.models.planner;
    const fields = h(
      "div.pair",
      field("Model", h("input", { name: "model", value, placeholder: "PROVIDER:NAME" })),
      field("Role", h("input", { name: "role", value: "planner", required: true })),
    );
    ask("Switch model", "Switch", fields, (values) => apply({ kind: "model", ...values }));
  }

  return { apply, insert, replace, edge, prompt, preset, model };
}

/** A node is a question for the model, one of the user's own functions, or a built-in. */
function nodeFields({ own, built_in }, { use = "", prompt = "" }) {
  const options = [
    ["", "A question for the model"],
    ...own.map((reference) => [reference, shortReference(reference)]),
    ...built_in.map((name) => [name, `built-in: ${name}`]),
  ];
  const text = h("textarea", { name: "prompt", rows: 5, required: true }, prompt);
  const question = field(
    "Question",
    text,
    "It is asked each turn, and the planner gets the answer.",
  );
  const onchange = () => (question.hidden = text.disabled = kind.value !== "");
  const kind = select({ name: "node", onchange }, options, use);
  onchange();
  const note = "To offer the functions of another file, bring it in with arcloom graph insert.";
  return [field("It runs", kind, note), question];
}

function verdict(answers) {
  const having = (outcome) => answers.filter((answer) => answer.outcome === outcome);
  const [accepted, queued, refused] = ["accepted", "queued", "refused"].map(having);
  if (answers.length === 1) {
    return accepted.length
      ? `Version ${accepted[0].version} is in force.`
      : `Queued. ${queued[0].reason}`;
  }
  return [
    accepted.length && `In force in ${plural(accepted.length, "game")}.`,
    queued.length && `Queued in ${plural(queued.length, "game")}.`,
    refused.length &&
      `Refused in ${refused.map(({ play }) => play).join(", ")}: ${refused[0].reason}`,
  ]
    .filter(Boolean)
    .join(" ");
}
