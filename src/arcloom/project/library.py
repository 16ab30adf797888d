"""The installed arcloom as a wheel. No index has it, and its clone or URL may be gone tomorrow."""

from base64 import urlsafe_b64encode
from collections.abc import Iterator
from hashlib import sha256
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from arcloom.starter import FOLDERS

PACKAGE = Path(__file__).parents[1]
# pyproject.toml has the wheel carry these under `arcloom/starter/`, beside the five folders.
CARRIED = ("tests/agent", ".env.example")
TAG = "py3-none-any"


def files_under(path: Path) -> Iterator[Path]:
    """A file itself, or all in a folder but for hidden ones and Python's caches."""
    if not path.is_dir():
        yield path
        return
    for child in sorted(path.iterdir()):
        if not child.name.startswith(".") and child.name != "__pycache__":
            yield from files_under(child)


def starter_files(agent: Path | None = None) -> dict[str, bytes]:
    """The five folders, by default ours, their tests and the list of settings, as in a project."""
    root = PACKAGE / "starter" if (PACKAGE / "starter/graph").is_dir() else PACKAGE.parents[1]
    return _read(agent or root, *FOLDERS) | _read(root, *CARRIED)


def library_files(agent: Path | None = None) -> dict[str, bytes]:
    """As they are now, committed or not, with the five folders in `agent` as the default agent."""
    carried = tuple(f"arcloom/starter/{name}/" for name in FOLDERS)
    ours = {
        n: it for n, it in _read(PACKAGE.parent, "arcloom").items() if not n.startswith(carried)
    }
    return ours | {f"arcloom/starter/{name}": it for name, it in starter_files(agent).items()}


def write_wheel(folder: Path, files: dict[str, bytes]) -> Path:
    installed, files = distribution("arcloom"), dict(files)
    name = f"arcloom-{installed.version}"
    for part in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
        files[f"{name}.dist-info/{part}"] = (installed.read_text(part) or "").encode()
    record = [f"{path},sha256={_digest(held)},{len(held)}" for path, held in files.items()]
    listing = f"{name}.dist-info/RECORD"
    files[listing] = "\n".join([*record, f"{listing},,\n"]).encode()
    folder.mkdir(parents=True, exist_ok=True)
    with ZipFile(wheel := folder / f"{name}-{TAG}.whl", "w") as archive:
        for path, content in files.items():
            archive.writestr(ZipInfo(path), content, ZIP_DEFLATED)
    return wheel


def _read(root: Path, *names: str) -> dict[str, bytes]:
    files = (file for name in names if (root / name).exists() for file in files_under(root / name))
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}


def _digest(content: bytes) -> str:
    return urlsafe_b64encode(sha256(content).digest()).decode().rstrip("=")
