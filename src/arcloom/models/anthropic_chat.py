"""ChatAnthropic, made to send long conversations cheaply. It needs the extra `anthropic`."""

from typing import Any

from langchain_anthropic import ChatAnthropic


class AnthropicChat(ChatAnthropic):
    def _create(self, payload: dict[str, Any]) -> Any:
        """The SDK walks its typed arguments at great cost, and sends `extra_body` as it is."""
        bulky = {name: payload[name] for name in ("messages", "tools") if name in payload}
        extra = (payload.get("extra_body") or {}) | bulky
        return super()._create(payload | {name: [] for name in bulky} | {"extra_body": extra})
