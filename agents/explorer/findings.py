"""The explorer's hypotheses in words."""

from dataclasses import dataclass

from agents.explorer.brain import Explorer

SOUND = 3


@dataclass(frozen=True, slots=True)
class Finding:
    claim: str
    held: int
    missed: int
    step: int

    @property
    def sound(self) -> bool:
        return self.held >= SOUND * (1 + self.missed)

    def __str__(self) -> str:
        return f"{self.claim} Held {self.held} of {self.held + self.missed} times."


def findings(brain: Explorer) -> list[Finding]:
    return [
        Finding(
            f"ACTION{key} moves a thing of colour {s.build[0]} by {s.dx},{s.dy}.",
            s.held,
            s.missed,
            s.step,
        )
        for key in brain.mechanics.keys
        for s in brain.mechanics.motion.shifts.get(key, ())
        if s.held > s.missed
    ]


def untried(brain: Explorer) -> list[str]:
    keys = [
        f"ACTION{key}" for key in brain.mechanics.keys if not brain.mechanics.tallies[key].tries
    ]
    return [f"Not tried: {', '.join(keys)}."] if keys else []
