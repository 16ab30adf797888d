"""Finds out by experiment why a server refuses a request.

The request is sent again, and then changed in one way after another. A change lasts only once it
has helped two requests in a row. If none helps and a tiny request passes, it was too long.
"""

from collections.abc import Callable, Iterator

from langchain_core.messages import BaseMessage

from arcloom.models.failures import Failure, Overflow
from arcloom.models.model import Lessons, Model, Request
from arcloom.models.repair import is_blank
from arcloom.models.request import PROBE, Answer, Line
from arcloom.models.size import FULL_SHARE
from arcloom.models.wire.quirks import LOSSY
from arcloom.runtime.model_options import SMALLEST_WINDOW

# A 500 is most often an outage, so it takes more of them to put the blame on the request.
TRIES = {"refusal": 2, "unclear": 4}
MOST_CHANGES = 40
LOWER_CAPS = (8_192, 4_096)

type Make = Callable[[Model], Request]
"""The request for a model, which may be one with other lessons."""


class Recovery:
    """What has passed and failed with one model, in one game."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._helped: dict[object, Lessons] = {}
        """What the last request of each kind needed."""
        self._passed: dict[object, tuple[Model, Request]] = {}
        """The longest of each kind that was answered. Nothing that it had is to blame."""
        self._most_tokens = self._most_pictures = self._most_cap = 0
        self._too_long, self._shortened = 0, False
        """The size of the last overflow, and whether a shorter request has passed since."""

    def send(self, make: Make, line: Line) -> Answer:
        """Raises Overflow if a shorter conversation might pass, and Halt if nothing would."""
        model, request = self._model, make(self._model)
        kind = (request.role, request.tool_choice)
        helped, tries = self._helped.pop(kind, None), 0
        while isinstance(got := line.attempt(model, request), Failure):
            tries += 1
            if 0 < self._too_long <= request.tokens and not self._shortened:
                raise Overflow(model.cause(got))
            if tries % TRIES[got.kind] and (line.wait(got) or tries == 1):
                continue
            if answer := self._changed(make, line, got, helped):
                self._helped[kind] = answer.model.lessons
                if answer.model.lessons == helped:
                    model.keep(helped, f"refused requests ({model.cause(got)})")
                    self._helped.clear()
                return self._noted(kind, answer)
            # A first request with tools has nothing to lose, and is more likely refused for them.
            may_shrink = not request.tools or any(m.type == "ai" for m in request.messages)
            small = model.under((helped or model.lessons).but(window=got.limit or model.window))
            if (may_shrink or got.limit) and isinstance(line.attempt(small, PROBE), Answer):
                if isinstance(got := line.attempt(model, make(model)), Answer):
                    return self._noted(kind, got)
                self.overflowed(request.tokens, self._named_window(got))
                raise Overflow(model.cause(got))
            if got.kind == "refusal" or not line.wait(got):
                raise line.give_up(got)
            request = make(model)
        return self._noted(kind, got)

    def overflowed(self, tokens: int, window: int = 0) -> None:
        """Where no window is named or stated, it is a size that has been too long twice."""
        model, last = self._model, self._too_long
        if self._shortened and tokens > FULL_SHARE * last and not model.stated_window:
            window = window or max(tokens, last, SMALLEST_WINDOW)
        if 0 < window < model.window:
            model.keep(model.lessons.but(window=window), "has less room than it seemed to")
        self._too_long, self._shortened = tokens, False

    def _changed(
        self, make: Make, line: Line, failure: Failure, helped: Lessons | None
    ) -> Answer | None:
        """A change that gets another complaint may have mended one fault of several."""
        queue, tried, heard = [(self._model, failure)], {self._model.lessons}, {failure.gist}
        for refused, complaint in queue:
            for lessons in (helped, *self._changes(refused, make(refused), complaint)):
                if not lessons or lessons in tried or len(tried) > MOST_CHANGES:
                    continue
                tried.add(lessons)
                model = refused.under(lessons)
                if isinstance(got := line.attempt(model, make(model)), Answer):
                    return got
                if got.gist not in heard or lessons == helped:
                    heard.add(got.gist)
                    queue.append((model, got))
        return None

    def _changes(self, model: Model, request: Request, failure: Failure) -> Iterator[Lessons]:
        """First what the error names, and last what the model would miss most."""
        known, window, cap = model.lessons, self._named_window(failure), model.cap(request) or 0
        if self._most_cap < failure.limit < cap:
            yield known.but(cap=failure.limit)
        if request.tokens > FULL_SHARE * window > 0:
            return
        cleared = [one.features(passed).items() for one, passed in list(self._passed.values())]
        features = model.features(request).items()
        names = [name for name, value in features if all((name, value) not in c for c in cleared)]
        quirks = {name: known.but(quirks=(*known.quirks, name)) for name in names}
        yield from (quirks[name] for name in names if name in failure.message)
        if 0 < window < model.window:
            yield known.but(window=window)
        yield from (quirks[name] for name in names if name not in LOSSY)
        yield from (known.but(cap=low) for low in LOWER_CAPS if self._most_cap < cap > low)
        most, sent = self._most_pictures, request.pictures
        fewer = sorted({most, *(sent >> halvings for halvings in range(1, 8))}, reverse=True)
        yield from (known.but(pictures=number) for number in fewer if most <= number < sent)
        if any(map(_is_sealed, request.messages)):
            yield known.but(unsealings=known.unsealings + 1)
        yield from (quirks[name] for name in LOSSY if name in quirks)

    def _named_window(self, failure: Failure) -> int:
        return failure.limit if failure.limit >= self._most_tokens else 0

    def _noted(self, kind: object, answer: Answer) -> Answer:
        model, request = answer.model, answer.request
        self._model.has_answered()
        if not is_blank(answer.reply):
            if kind not in self._passed or self._passed[kind][1].tokens <= request.tokens:
                self._passed[kind] = (model.under(model.lessons), request)
            self._most_tokens = max(self._most_tokens, answer.call.input_tokens)
            self._most_pictures = max(self._most_pictures, request.pictures)
            self._most_cap = max(self._most_cap, model.cap(request) or 0)
            self._shortened = request.tokens < self._too_long
            self._too_long *= self._shortened
        return answer


def _is_sealed(message: BaseMessage) -> bool:
    """Whether it may hold a signature, which a server can stop accepting."""
    signed = message.additional_kwargs.keys() - {"reasoning", "reasoning_content"}
    return message.type == "ai" and bool(signed or isinstance(message.content, list))
