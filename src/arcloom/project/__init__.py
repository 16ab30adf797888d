"""Makes a project of the user's own from the installed arcloom, however that was installed."""
