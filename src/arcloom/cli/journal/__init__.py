"""`arcloom journal`."""

from typer import Context, Typer

from arcloom.cli.journal import changing, reading, tidy

app = Typer()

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
app.command()(reading.export)
app.command("import")(changing.import_entries)


@app.callback(invoke_without_command=True)
def journal(command: Context) -> None:
    if not command.invoked_subcommand:
        reading.list_entries()
