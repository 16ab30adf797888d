"""Lets imports go on in a process whose root folder holds no Python."""

import ctypes
from contextlib import suppress
from importlib.abc import SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from zipfile import ZipFile


class Shelf(SourceLoader):
    """Made before the root changes, from the archive that `view.shelf` wrote."""

    def __init__(self, archive: str) -> None:
        self._archive = ZipFile(archive)
        self._files = {entry.filename: entry.comment.decode() for entry in self._archive.filelist}
        self._names = {file: name for name, file in self._files.items()}
        # Asked for a library that it has loaded, the system doesn't look for the file again.
        for file in self._names:
            if not file.endswith(".py"):
                with suppress(OSError):
                    ctypes.CDLL(file)

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if (file := self._files.get(name)) is None:
            return None
        return spec_from_file_location(name, file, loader=self if file.endswith(".py") else None)

    def get_filename(self, fullname: str) -> str:
        return self._files[fullname]

    def get_data(self, path: str) -> bytes:
        if path not in self._names:
            raise FileNotFoundError(path)
        return self._archive.read(self._names[path])
