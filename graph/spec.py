"""A graph as data. This is also the format of the files that `--graph` takes."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

START = "start"
END = "end"


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)


class NodeSpec(_Strict):
    """`use` names a built-in node or `FILE.py:function`. A `prompt` node asks the model instead."""

    use: str = ""
    prompt: str = ""
    disabled: bool = False


class Edge(_Strict):
    """Of a node's edges, the first is taken whose condition holds. No `when` always holds."""

    source: str
    target: str
    when: str = ""


class GraphSpec(_Strict):
    version: Literal[1] = 1
    name: str = "custom"
    nodes: dict[str, NodeSpec]
    edges: tuple[Edge, ...]
    tools: tuple[str, ...] = ()
    """The planner's tools: built-in names, or `FILE.py:function`."""
    models: dict[str, str] = {}
    """`PROVIDER:NAME` by role. A role that isn't listed uses the planner's."""
    prompts: dict[str, str] = {}
    """Text in place of the templates in `prompts/`, by name."""

    def runs(self, built_in: str) -> bool:
        return any(node.use == built_in and not node.disabled for node in self.nodes.values())
