def count(state):
    turns = state["scratch"].get("count", 0) + 1
    return {"briefing": [f"Count {turns}."], "scratch": {"count": turns}}
