"""Whether one run is clearly ahead of all the others, and what to read that with."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from arcloom.lab import intervals
from arcloom.lab.differences import INCIDENTAL, OF_THE_JOURNAL, Differences
from arcloom.lab.judging import MEASURES, Match, Played, mean, samples
from arcloom.records.summary import Summary
from arcloom.results import GameResult
from arcloom.training.credit import counted

UNFINISHED = ("stopped", "failed", "waiting", "playing")
MOST_PLAYS = 10_000


@dataclass(frozen=True, slots=True)
class Verdict:
    """`leader` and `rival` are places among the runs. The rival is the hardest to tell from it."""

    text: str
    leader: int
    rival: int
    is_clear: bool = False
    more_plays: int | None = None


def judge(
    runs: Sequence[Summary],
    names: Sequence[str],
    matches: Sequence[Match],
    measure: str,
    differing: Differences,
) -> Verdict:
    """By one measure alone, since with six of them chance would often show something."""
    if not matches:
        return Verdict("The runs have no game in common.", 0, len(runs) - 1)
    if len(runs) == 1:
        return Verdict("There is only one arm, so add another to compare it with.", 0, 0)
    verdict = by_the_numbers(names, matches, measure)
    # A play that fails in every run is the game's fault, and favours none.
    broken = set.intersection(
        *({_key(g) for g in run.games if g.status == "failed"} for run in runs)
    )
    unfinished = [
        name
        for name, run in zip(names, runs, strict=True)
        if any(_key(game) not in broken or len(broken) == len(run.games) for game in cut_off(run))
    ]
    others = sorted(differing.keys() - OF_THE_JOURNAL - INCIDENTAL)
    if unfinished:
        text = f"No verdict: plays of {', '.join(unfinished)} are unfinished or failed."
    elif "journal" in differing and others:
        text = (
            f"No verdict: the runs read different journals, and differ in {others[0]}"
            f"{' and more' if others[1:] else ''} too. "
            "Play them as arms of `arcloom sweep`, which all read the same one."
        )
    elif "journal" in differing:
        cause = "The journal did it" if verdict.is_clear else "Only the journal differs"
        readers = _who_read(runs, names, differing["journal"])
        return replace(verdict, text=f"{verdict.text} {cause}: {readers}.")
    else:
        return verdict
    return Verdict(text, verdict.leader, verdict.rival)


def _who_read(runs: Sequence[Summary], names: Sequence[str], journals: Sequence[str]) -> str:
    last = max(range(len(runs)), key=lambda n: (journals[n] != "cold", runs[n].record["created"]))
    others = [name for name, had in zip(names, journals, strict=True) if had != journals[last]]
    return f"{names[last]} read lessons of earlier runs that {' and '.join(others)} didn't have"


def by_the_numbers(names: Sequence[str], matches: Sequence[Match], measure: str) -> Verdict:
    read, arms = MEASURES[measure], len(names)
    leader, *others = sorted(range(arms), key=lambda run: -(mean(matches, read, run) or 0))
    against = {other: samples(matches, read, other, leader) for other in others}
    clear = {other: intervals.is_ahead(games, arms) for other, games in against.items()}
    rival = min(others, key=clear.__getitem__)
    games = against[rival]
    if not any(gain for game in games for gain in game.gains):
        who = "The runs" if arms == 2 else f"None is best: {names[leader]} and {names[rival]}"
        return Verdict(f"{who} are level in {measure}, in every game.", leader, rival)
    found = intervals.lead(games, arms)
    size = f"{found.difference:.2f}" + (f" ± {found.margin:.2f}" if found.margin else "")
    of = (
        ""
        if arms == 2
        else f" of the next, {names[rival]},"
        if clear[rival]
        else f" of {names[rival]}"
    )
    lead = f"{names[leader]} is ahead{of} in {measure} by {size}"
    if not clear[rival]:
        deciding = intervals.deciding(games)
        more, advice = intervals.more_plays(deciding, arms), "Play more seeds to tell."
        if more and more > MOST_PLAYS:
            advice = "A lead so small isn't worth the plays that would settle it."
        elif more:
            plays = counted(more, "more play" if deciding is games else "more game")
            advice = f"About {plays} in each run would settle a lead of that size."
        none = "No difference is shown" if arms == 2 else "None is clearly best"
        return Verdict(f"{none}: {lead}, which may be chance. {advice}", leader, rival, False, more)
    if len(games) == 1:
        reach = ", on this game"
    elif all(intervals.is_ahead([intervals.game_means(one)], arms) for one in against.values()):
        reach = ", and the lead holds across games"
    else:
        reach = " on these games, but that may not hold for others"
    return Verdict(f"{lead}{reach}.", leader, rival, is_clear=True)


def _key(game: GameResult) -> tuple[str, int]:
    return game.game_id, game.seed


def cut_off(run: Summary) -> list[GameResult]:
    """A cap that arms share, or that nobody gave, stops games wherever they happen to be."""
    settings = run.record["settings"]
    is_chosen = not run.record["sweep"] and (settings.get("max_cost") or settings.get("max_tokens"))
    return [
        game
        for game in run.games
        if not game.damaged
        and (game.status in UNFINISHED or (game.reason.startswith("The run has") and not is_chosen))
    ]


def cautions(
    runs: Sequence[Summary],
    names: Sequence[str],
    games: Sequence[Mapping[str, Mapping[int, Played]]],
    matches: Sequence[Match],
) -> Iterator[str]:
    shared = {match.game for match in matches}
    for name, run, own in zip(names, runs, games, strict=True):
        if alone := [game for game in own if game not in shared]:
            yield f"Left out, since not all played them: {name}'s {', '.join(alone)}."
        if cut := cut_off(run):
            plays = f"{counted(len(cut), 'play')} unfinished or failed"
            yield f"{name} has {plays}, counted as far as played. {cut[0].reason}".strip()
        if wrong := [p.play for p in run.plays if p.verified and p.verified.differs_at is not None]:
            yield f"A replay of {name} differed: {', '.join(wrong)}."
        if not run.record["journal"] and run.journal == "warm" and len(run.games) > len(own):
            yield f"The seeds of {name} may have shared lessons, so margins may be too small."
    if any(len(seeds) == 1 for own in games for seeds in own.values()):
        yield "With one seed, a game's own chance is unknown. Use 5 seeds or more."
    if unpaired := [match.game for match in matches if not match.paired]:
        yield f"Not paired, since the runs' seeds differ: {', '.join(unpaired)}."
    if left_out := sum(match.left_out for match in matches):
        yield f"Left out, since another run lacks the seed: {counted(left_out, 'play')}."
    for match in matches:
        firsts = [plays[0].result for plays in match.runs]
        if len(versions := dict.fromkeys(game.game_id for game in firsts)) > 1:
            yield f"The versions of {match.game} differ: {' and '.join(versions)}."
        elif any(game.baselines != firsts[0].baselines for game in firsts):
            yield f"The baselines of {match.game} differ, so compare its levels and not its scores."
