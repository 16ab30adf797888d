"""Three dials, each of which scales a few thresholds from a half to one and a half."""

from dataclasses import dataclass

from arcloom.explorer.thresholds import ADAPTATION_RATE


@dataclass
class Dispositions:
    trust: float = 1.0
    """In its rules: how far it plans through forecasts, and how many may miss."""
    alertness: float = 1.0
    """To surprise: how much it makes the like of its action worth."""
    curiosity: float = 1.0
    """The appetite for exploring, against pursuing a goal."""
    adapt: bool = False
    """Whether they follow recent experience."""

    def note_forecast(self, *, held: bool) -> None:
        self.trust = self._towards(self.trust, up=held)
        self.alertness = self._towards(self.alertness, up=not held)

    def note_experiment(self, *, taught: bool) -> None:
        self.curiosity = self._towards(self.curiosity, up=taught)

    def _towards(self, value: float, *, up: bool) -> float:
        if not self.adapt:
            return value
        return value + ADAPTATION_RATE * ((1.5 if up else 0.5) - value)
