"""The local web page: it reads the logs, and writes only to the inboxes and the journal."""
