"""Tries one model, in about seven small calls."""

import io
import random
from collections.abc import Iterator

from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from PIL import Image
from pydantic import BaseModel

from arcloom.arena.errors import UserError
from arcloom.chat.conversation import Conversation
from arcloom.doctor.finding import Finding
from arcloom.log.events import ModelCall, Notice
from arcloom.log.transcript import content_of
from arcloom.models.failures import Overflow
from arcloom.models.prices import check_price
from arcloom.models.repair import is_cut_off
from arcloom.models.request import DOCTOR
from arcloom.models.size import FULL_SHARE, MOST_CHARACTERS_PER_TOKEN
from arcloom.runtime.context import Context
from arcloom.runtime.signals import Halt

# Below this, the full preset's instructions and tools leave little room to play in.
ROOMY_WINDOW = 24_000
# Each common word is one token. Hosted models cache no prompt that is much shorter than theirs.
FILLER = ("red", "blue", "wall", "door", "key", "left", "right", "up", "down", "open", "move")
CACHED_WORDS = 1_200
HOSTED_CACHED_WORDS = 5_000
# The long prompt that tries an unknown window is kept quick, and cheap if it has a price.
LONG_SECONDS = 120
LEAST_LONG_WORDS = 6_000
MOST_PAID_WORDS = 20_000
SLOW_TOKENS_PER_SECOND = 15
MOST_NAMES = 8
# A shorter thought is lost among the tokens that a template puts around it.
LEAST_THOUGHT = 30

SYSTEM = "This is a test of the connection. Answer briefly, and ignore any words below."
COUNT = "Count from 1 to 20, on one line."
CALL = "Call the tool `Report` with the number 7."
PUZZLE = "How many primes lie between 50 and 80? Think it through, then call the tool `Report`."
COLOUR = "What colour is this picture? Answer in one word."
SAY_OK = "Reply with the one word OK."


class Report(BaseModel):
    """Report a number."""

    number: int


def examine(context: Context, *, is_lean: bool) -> Iterator[Finding]:
    try:
        trial = _Trial(context, is_lean)
    except UserError as error:
        yield Finding("model", "failed", str(error))
        return
    checks = (trial.tools, trial.pictures, trial.reasoning, trial.caching, trial.window)
    for check in (trial.model, *checks, trial.speed, trial.price):
        try:
            yield check()
        except (Halt, Overflow, UserError) as error:
            cause = str(error).removesuffix(DOCTOR).rpartition(" failed: ")[2].strip()
            if check == trial.model:
                yield Finding("model", "failed", trial.with_names(cause))
                return
            yield Finding(check.__name__, "failed", cause)
    for logged in context.log.events(Notice):
        yield Finding("server", "warning", logged.event.text)


class _Trial:
    def __init__(self, context: Context, is_lean: bool) -> None:
        self._context, self._is_lean = context, is_lean
        self._conversation = Conversation(context, "planner")
        self._model = self._conversation.partner
        self._reading_speed = 0.0
        png = io.BytesIO()
        Image.new("RGB", (128, 128), "orange").save(png, "PNG")
        self._picture = context.log.keep_picture(png.getvalue())

    def model(self) -> Finding:
        self._ask(COUNT)
        server = self._model.served.server
        where = f" on {server}" if server else ""
        return Finding("model", "ok", f"{self._model.name} answers{where}.")

    def with_names(self, cause: str) -> str:
        names = self._model.served.names
        cause = f"{self._model.name}: {cause.partition(' `arcloom graph')[0]}"
        return f"{cause} The server has: {', '.join(names[:MOST_NAMES])}." if names else cause

    def tools(self) -> Finding:
        tools, conversation = [convert_to_openai_tool(Report)], self._conversation
        self._begin(CALL)
        reply = conversation.ask(tools, patient=False)
        if reply.tool_calls:
            return Finding("tools", "ok", "It calls a tool when asked to.")
        if is_cut_off(reply):
            advice = "Raise --max-reply-tokens, or lower --effort."
            return Finding("tools", "warning", f"It ran out of room before the call. {advice}")
        for schema in (None, Report.model_json_schema()):
            self._begin(CALL)
            if conversation.ask(tools, Report.__name__, schema=schema, patient=False).tool_calls:
                advice = "" if self._is_lean else " Use --graph lean."
                return Finding("tools", "warning", f"It calls a tool only when forced to.{advice}")
        advice = "vLLM needs --enable-auto-tool-choice and a --tool-call-parser, llama.cpp --jinja."
        return Finding("tools", "failed", f"It calls no tool, even when forced to. {advice}")

    def pictures(self) -> Finding:
        if self._conversation.max_pictures:
            answer = self._ask(COLOUR, self._picture)
            if "orange" in answer.lower():
                return Finding("pictures", "ok", "It sees them.")
        if self._conversation.max_pictures:
            advice = "Set ARCLOOM_MAX_PICTURES=0 to send the board as text."
            return Finding("pictures", "warning", f"It misread a picture of one colour. {advice}")
        text = "It takes none, and gets the board as text where that fits."
        if self._context.options.max_pictures:
            return Finding("pictures", "warning", f"{text} ARCLOOM_MAX_PICTURES=0 says so.")
        return Finding("pictures", "ok", text)

    def reasoning(self) -> Finding:
        """The next turn is sent with the thought and without, and the server counts both."""
        tools, conversation = [convert_to_openai_tool(Report)], self._conversation
        self._begin(PUZZLE)
        reply = conversation.ask(tools, patient=False)
        usage = reply.usage_metadata
        hidden = usage.get("output_token_details", {}).get("reasoning") if usage else 0
        thought = hidden or len(conversation.plain[-1].reasoning) // MOST_CHARACTERS_PER_TOKEN
        if thought < LEAST_THOUGHT or is_cut_off(reply) or self._calls()[-1].estimated:
            return Finding("reasoning", "ok", "It gave no thought that can be counted.")
        for sent in (reply, AIMessage(reply.text, tool_calls=reply.tool_calls)):
            self._begin(PUZZLE)
            conversation.add(sent)
            content = content_of(SAY_OK, [self._picture])
            for call in reply.tool_calls:
                conversation.add(ToolMessage(content, tool_call_id=call["id"]))
            if not reply.tool_calls:
                conversation.tell(SAY_OK)
            conversation.ask(tools, patient=False)
        kept, bare = (call.input_tokens for call in self._calls()[-2:])
        if kept - bare > thought / 2:
            return Finding("reasoning", "ok", "Its earlier reasoning reaches its next prompt.")
        text = "The server drops its earlier reasoning, so it must work everything out again."
        advice = "" if self._model.is_hosted else " Check the chat template and reasoning parser."
        return Finding("reasoning", "warning", text + advice)

    def caching(self) -> Finding:
        words = HOSTED_CACHED_WORDS if self._model.is_hosted else CACHED_WORDS
        tools = [convert_to_openai_tool(Report)]
        self._begin(SAY_OK, words=min(words, self._model.window // 3))
        self._conversation.ask(tools, patient=False)
        self._conversation.retract(2, f"Once more. {SAY_OK}")
        self._conversation.ask(tools, patient=False)
        first, second = self._calls()[-2:]
        waits = [call.first_token_seconds or call.seconds for call in (first, second)]
        self._reading_speed = first.input_tokens / max(waits[0], 0.001)
        if second.cached_tokens:
            share = second.cached_tokens / second.input_tokens
            return Finding(
                "caching", "ok", f"{share:.0%} of a repeated prompt came from the cache."
            )
        if waits[0] > max(3 * waits[1], 1):
            took = f"{waits[1]:.1f} s to read, against {waits[0]:.1f} s"
            return Finding("caching", "ok", f"A repeated prompt took {took}.")
        advice = "vLLM needs --enable-prefix-caching, and --enable-prompt-tokens-details to say so."
        advice = "" if self._model.is_hosted else advice
        text = f"No sign of it, so each turn may pay for the whole conversation. {advice}"
        return Finding("caching", "warning", text.strip())

    def window(self) -> Finding:
        model, allowed = self._model, self._context.options.context_window
        if not model.known_window and (found := self._tried_window()):
            return found
        text = f"{model.known_window:,} tokens"
        is_held_back = allowed < (model.known_window or 0)
        text += f", of which --context-window allows {allowed:,}." if is_held_back else "."
        if model.window < ROOMY_WINDOW:
            lean = "To give it more," if self._is_lean else "Use --graph lean, or"
            return Finding(
                "window", "warning", f"{text} That is small. {lean} {model.more_window}."
            )
        return Finding("window", "ok", text)

    def speed(self) -> Finding:
        call = self._calls()[0]
        writing = call.output_tokens / max(call.seconds - (call.first_token_seconds or 0), 0.001)
        text = f"It writes about {writing:,.0f} tokens a second"
        text += f", and reads {self._reading_speed:,.0f}." if self._reading_speed else "."
        if writing < SLOW_TOKENS_PER_SECOND:
            return Finding("speed", "warning", f"{text} --max-reply-tokens keeps its turns short.")
        return Finding("speed", "ok", text)

    def price(self) -> Finding:
        model, context = self._model, self._context
        check_price(model.name, model.chat, context.options, context.budget.max_cost)
        costs = [call.cost for call in self._calls() if call.cost is not None]
        if costs:
            return Finding("price", "ok", f"These {len(costs)} calls cost ${sum(costs):.4f}.")
        advice = "--max-cost needs ARCLOOM_PRICE_INPUT and ARCLOOM_PRICE_OUTPUT."
        return Finding("price", "warning" if model.is_hosted else "ok", f"None is known. {advice}")

    def _tried_window(self) -> Finding | None:
        """None if the server has now named its window."""
        quick = max(LONG_SECONDS * self._reading_speed, LEAST_LONG_WORDS)
        cheap = MOST_PAID_WORDS if self._calls()[0].cost else quick
        words = int(min(FULL_SHARE * self._model.window, quick, cheap))
        advice = "Set --context-window to the true window"
        try:
            self._ask(SAY_OK, words=words)
        except Overflow:
            text = f"It is under {words:,} tokens. {advice}."
            return None if self._model.known_window else Finding("window", "warning", text)
        call = self._calls()[-1]
        if call.input_tokens < 0.9 * words:
            cut = (
                f"The server cut a prompt of {words:,} tokens to {call.input_tokens:,}, in silence."
            )
            return Finding("window", "failed", f"{cut} {advice}, or {self._model.more_window}.")
        if self._model.known_window:
            return None
        text = f"The server doesn't say, and took a prompt of {words:,} tokens."
        assumed = f"{self._model.window:,} is assumed: see --context-window."
        return Finding("window", "ok", f"{text} {assumed}")

    def _begin(self, prompt: str, *pictures: str, words: int = 0) -> None:
        """The filler is new each time, so that no earlier check's cache can hold it."""
        filler = " ".join(random.choices(FILLER, k=words))
        self._conversation.restart(f"{SYSTEM}\n{filler}")
        self._conversation.tell(prompt, pictures)

    def _ask(self, prompt: str, *pictures: str, words: int = 0) -> str:
        self._begin(prompt, *pictures, words=words)
        return self._conversation.ask(patient=False).text

    def _calls(self) -> list[ModelCall]:
        return [logged.event for logged in self._context.log.events(ModelCall)]
