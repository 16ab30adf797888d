"""World models in the rule language. They are data, so they run in the harness, with no sandbox."""
