"""observe and delete_observation: the planner's way into the journal."""

from arcloom import Context, Refusal, UserError
from arcloom.kit import MAX_TEXT, OBSERVATION, Belief, Entry, read_rule, statement

AUTHOR = "planner"


def observe(
    context: Context,
    observation: str,
    status: Belief = "assumed",
    shared: bool = False,
    step: int | None = None,
    replaces: str | None = None,
    claim: str | None = None,
    disputes: str | None = None,
) -> str:
    journal, cited = context.journal, _cited(context, step, status)
    journal.percept = context.history.latest
    try:
        if disputes:
            return _dispute(context, _entry(context, disputes), observation, cited)
        old = _agents(_entry(context, replaces)) if replaces else None
        if claim and (old.game is None if old else shared):
            raise Refusal("A claim is about one game, so a shared entry can't carry one.")
        claim = _checked(context, claim, cited, status) if claim else ""
        if old:
            entry = journal.revise(
                old, observation, author=AUTHOR, step=cited, status=status, claim=claim
            )
        else:
            entry = journal.write(
                observation, author=AUTHOR, step=cited, status=status, shared=shared, claim=claim
            )
    except UserError as error:
        raise Refusal(str(error)) from error
    if entry.removed:
        return "Not kept: a person removed that from the journal."
    if entry.decided:
        return f"Kept only as evidence, since a person has decided on that: {statement(entry)}"
    return f"Kept as {entry.id}{f' ({entry.tally})' if entry.tally else ''}."


def delete_observation(context: Context, id: str) -> str:
    entry = _agents(_entry(context, id))
    context.journal.remove(entry, author=AUTHOR, step=len(context.history) - 1)
    return "Deleted."


def _cited(context: Context, step: int | None, status: str) -> int:
    newest = len(context.history) - 1
    step = newest if step is None else step
    if not 0 <= step <= newest:
        raise Refusal(f"There is no step {step}: the steps are 0 to {newest}.")
    verified = status.strip().lower() == "verified"
    if verified and not (step and context.log.records(step, step + 1)[0].known):
        raise Refusal(
            f"`verified` needs a step that shows it, and step {step} shows no action's outcome. "
            "Cite another, or keep it as `assumed`."
        )
    return step


def _checked(context: Context, claim: str, step: int, status: Belief) -> str:
    rule = read_rule(claim)
    if status == "verified":
        before, after = context.history.percept(step - 1), context.history.percept(step)
        if not rule.applies(before, after):
            raise Refusal(f"Step {step} isn't one that the claim is about, so it can't verify it.")
        if misses := rule.misses(before, after):
            raise Refusal(f"Step {step} contradicts the claim: {misses}.")
    return rule.text


def _dispute(context: Context, entry: Entry, why: str, step: int) -> str:
    if not step or not 0 < len(why.strip()) <= MAX_TEXT:
        raise Refusal("To dispute an entry, say briefly why, and cite a step that you played.")
    holds = entry.status == "refuted"
    context.journal.testify(entry, holds=holds, author=AUTHOR, step=step, note=why.strip())
    return f"Your dispute of {entry.id} is kept."


def _entry(context: Context, id_: str) -> Entry:
    for entry in context.journal.get([id_.strip(" []").lower()]).values():
        if entry.kind == OBSERVATION:
            return entry
    raise Refusal(f"The journal has no entry {id_!r}.")


def _agents(entry: Entry) -> Entry:
    if entry.decided:
        raise Refusal(
            f"{entry.id} is a person's word, which only a person can change. If a step "
            f'contradicts it, `observe` what you saw with disputes="{entry.id}".'
        )
    return entry
