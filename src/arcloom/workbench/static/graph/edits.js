// The forms for each kind of edit. What may be named in them comes from the server.

import { Refused, get, path, send } from "../api.js";
import { field, h, select } from "../dom.js";
import { plural } from "../format.js";
import { ask, toast } from "../shell.js";
import { inOrder, shortReference } from "./drawing.js";
import { promptFields } from "./prompts.js";

const MOST_NAMED = 4;

/** `target()` gives `{spec, everywhere}`: the graph in force, and whether to edit all games. */
export function editor(run, play, target, onchange) {
  const choices = () => get(path("runs", run, play, "choices"));
  const nodeNames = () => inOrder(target().spec).slice(1, -1);

  /** Throws the reason if no game took the edit. */
  async function apply(edit) {
    const letter = { edit, play: target().everywhere ? null : play };
    const answers = await send("POST", path("runs", run, "edit"), letter);
    await onchange();
    if (answers.every(({ outcome }) => outcome === "refused")) throw new Refused(answers[0].reason);
    toast(verdict(answers), { bad: answers.some(({ outcome }) => outcome === "refused") });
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

  /** Given a whole edge, the form replaces it. Given a source alone, it may add one. */
  async function edge({ source, target: to, when = "" }) {
    const conditions = [["", "otherwise"], ...(await choices()).conditions];
    if (when && !conditions.includes(when)) conditions.push([when, shortReference(when)]);
    const fields = [
      h(
        "div.pair",
        field(
          "From",
          select({ name: "source" }, to ? [source] : ["start", ...nodeNames()], source),
        ),
        field("When", select({ name: "when" }, conditions, when)),
      ),
      field(
        "To",
        select({ name: "target" }, [...nodeNames(), "end", ["", "nowhere: drop this edge"]], to),
        "A node takes the first of its edges whose condition holds.",
      ),
    ];
    const replaced = to ? { was: when } : {};
    ask("Change an edge", "Apply", fields, (values) =>
      apply({ kind: "edge", ...replaced, ...values }),
    );
  }

  /** Each changed template is an edit of its own. One that is refused keeps its draft. */
  async function prompt() {
    const drafts = promptFields(path("runs", run, play), (await choices()).prompts);
    ask("Change prompts", "Apply", drafts.fields, async () => {
      const changed = Object.entries(drafts.changed());
      if (!changed.length) throw new Refused("No template has been changed.");
      const refusals = [];
      for (const [name, text] of changed) {
        await apply({ kind: "prompt", name, text }).then(
          () => drafts.applied(name),
          (error) => refusals.push(`${name}: ${error.message}`),
        );
      }
      if (refusals.length) throw new Refused(refusals.join("\n"));
    }).classList.add("wide");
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

/** A line for each thing that was said, with the games that said it. */
function verdict(answers) {
  const said = ({ outcome, version, reason }) => {
    const inForce =
      answers.length > 1 || !version ? "In force." : `Version ${version} is in force.`;
    const others = { queued: "Queued.", refused: "Refused.", cancelled: "Cancelled." };
    return `${others[outcome] ?? inForce} ${reason}`.trim();
  };
  if (answers.length === 1) return said(answers[0]);
  const whose = (same) =>
    same.length > MOST_NAMED
      ? plural(same.length, "game")
      : same.map(({ play }) => play).join(", ");
  return [...Map.groupBy(answers, said)]
    .map(([text, same]) => `${whose(same)}: ${text}`)
    .join("\n");
}
