"""Every word that a model reads, as Markdown templates."""
