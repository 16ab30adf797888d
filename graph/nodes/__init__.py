"""One file for each node. A node takes the state, calls on the layers below, and returns news."""

# Each built-in node, and its module here. Names alone, so that a spec is checked without LangGraph.
BUILT_IN = {
    "vision": "vision",
    "delta": "delta",
    "narrated_delta": "delta",
    "compare": "compare",
    "judged_compare": "compare",
    "plan": "plan",
    "tools": "tools",
    "explore": "explore",
    "reflect": "reflect",
    "supervise": "supervise",
}
