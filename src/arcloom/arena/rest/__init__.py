"""The ARC REST API on the wire: the client, its rate limit, frames as JSON, and downloads."""
