"""The sandboxed Python kernel. `inside/` runs in the sandbox; the rest is the harness's side."""
