"""The graph in force in one game, and its versions."""

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.sqlite import SqliteSaver

from graph.builder import build
from graph.loading import load_function
from graph.spec import GraphSpec
from graph.state import State
from graph.toolset import TOOLS
from memory.events import GraphVersion
from prompts.library import Prompts
from tools.context import Context
from tools.tool import Tool

THREAD: RunnableConfig = {"configurable": {"thread_id": "game"}}
FALLBACK = "fallback"


class LiveGraph:
    def __init__(self, context: Context, first: GraphSpec) -> None:
        """Go on with the log's newest version, or else begin with `first`."""
        self._context = context
        self._saver = SqliteSaver(context.log.connection)
        self.version = 0
        versions = [logged.event for logged in context.log.events(GraphVersion)]
        if not versions:
            self.switch(first, "The run's first graph.")
        elif versions[-1].by == FALLBACK:
            self.version = versions[-1].version
            spec = GraphSpec(**versions[-2].spec)
            self.switch(spec, "The model is tried again.", "resume", versions[-2].sources)
        else:
            self.version = versions[-1].version
            self._install(GraphSpec(**versions[-1].spec), dict(versions[-1].sources))

    def switch(
        self, spec: GraphSpec, reason: str, by: str = "user", sources: dict[str, str] | None = None
    ) -> None:
        """Put `spec` in force, and log it as the next version."""
        sources = dict(sources or {})
        self._install(spec, sources)
        self.version += 1
        logged = spec.model_dump(mode="json")
        self._context.log.add(
            GraphVersion(version=self.version, spec=logged, reason=reason, by=by, sources=sources)
        )

    def invoke(self, state: State) -> None:
        """Run one turn. Only its checkpoint is kept, for the saver never prunes."""
        self._compiled.invoke(state, THREAD, context=self._context, durability="exit")
        with self._saver.cursor() as cursor:
            for table in ("writes", "checkpoints"):
                cursor.execute(
                    f"DELETE FROM {table}"
                    " WHERE checkpoint_id < (SELECT max(checkpoint_id) FROM checkpoints)"
                )

    def _install(self, spec: GraphSpec, sources: dict[str, str]) -> None:
        context = self._context
        prompts = Prompts(spec.prompts)
        tools = [
            Tool.of(TOOLS[name], name) if name in TOOLS else Tool.of(load_function(name, sources))
            for name in spec.tools
        ]
        graph = build(spec, sources)
        self._compiled = graph.compile(self._saver, store=context.journal.whole.store)
        self.spec = spec
        context.prompts, context.models = prompts, dict(spec.models)
        context.tools = {tool.name: tool for tool in tools}
