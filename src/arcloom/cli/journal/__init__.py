"""`arcloom journal`."""

from typer import Context, Typer

from arcloom.cli.journal import changing, files, reading, tidy

app = Typer(rich_markup_mode=None)

app.command("list")(reading.list_entries)
app.command()(reading.search)
app.command()(reading.show)
app.command()(changing.add)
app.command()(changing.edit)
app.command()(changing.rm)
app.command()(reading.log)
app.command()(changing.undo)
app.command()(changing.restore)
app.command()(tidy.tidy)
app.command()(files.export)
app.command("import")(files.import_entries)


@app.callback(invoke_without_command=True)
def journal(command: Context) -> None:
    """Read and edit long-term memory."""
    if not command.invoked_subcommand:
        reading.list_entries()
