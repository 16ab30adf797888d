"""What goes into a bundle. tests/install builds a whole one, and runs its notebook."""

import json
from pathlib import Path

import pytest

from arcloom.arena.errors import UserError
from arcloom.bundle.contents import GRAPH_FILE, Contents, check_public
from arcloom.bundle.launcher import JOURNAL_FILE
from arcloom.bundle.notebook import kernel_metadata
from arcloom.bundle.target import Project, Target
from arcloom.rewiring.presets import outlined
from arcloom.settings import Settings
from tests.support.command import command

KEY = "sk-0123456789abcdefghij"


def test_settings_come_along_but_keys_and_places_do_not():
    Path(".env").write_text(
        f"OPENAI_API_KEY={KEY}\nARC_API_KEY={KEY}\nOPENAI_BASE_URL=http://127.0.0.1:8000/v1\n"
        "ARCLOOM_MODEL=openai:mine\nARCLOOM_MAX_PICTURES=4\nARCLOOM_FRESH=yes\nARCLOOM_SEEDS=5\n"
        "OPERATION_MODE=offline\nARCLOOM_JOURNAL=postgresql://me:word@127.0.0.1/db\n"
        "ARCLOOM_TEMPERATURE=0.6\n"
        f'ARCLOOM_MODEL_ARGUMENTS={{"extra_body": {{"top_k": 20}}, "api_key": "{KEY}"}}\n'
    )
    contents = Contents(Settings.load(), ())
    assert contents.variables == {
        "ARCLOOM_GRAPH": GRAPH_FILE,
        "ARCLOOM_MAX_ACTIONS": "10000000",
        "ARCLOOM_MODEL": "openai:mine",
        "ARCLOOM_MAX_PICTURES": "4",
        "ARCLOOM_FRESH": "true",
        "ARCLOOM_TEMPERATURE": "0.6",
        "ARCLOOM_MODEL_ARGUMENTS": '{"extra_body": {"top_k": 20}}',
        "OPENAI_BASE_URL": "http://127.0.0.1:8000/v1",
    }
    assert json.loads(contents.files[GRAPH_FILE])["models"] == {"planner": "openai:mine"}


def test_a_graphs_files_and_their_imports_are_packed_by_name():
    Path("mine").mkdir()
    Path("mine/nodes.py").write_text("import json, sums\ndef count(state):\n    return {}\n")
    Path("mine/sums.py").write_text("from nodes import count\n")
    Path("mine/unused.py").write_text("")
    Path("hints.md").write_text("Look first.")
    spec = outlined("explorer").model_dump()
    spec["nodes"]["compare"]["use"] = "nodes.py:count"
    Path("mine/graph.json").write_text(json.dumps(spec))
    contents = Contents(Settings.load(graph="mine/graph.json", hints_file="hints.md"), ())
    assert contents.files.keys() == {GRAPH_FILE, "nodes.py", "sums.py", "hints.md"}
    assert json.loads(contents.files[GRAPH_FILE])["nodes"]["compare"]["use"] == "nodes.py:count"


def test_the_users_packages_are_packed_whole_and_installed_ones_get_wheels(monkeypatch):
    files = {
        "mine/node.py": "from mylib.words import X\nimport afar, hypothesis.extra, tools, absent",
        "mine/mylib/__init__.py": "",
        "mine/mylib/words.py": "from . import deep\nimport bare.inner",
        "mine/mylib/deep/table.csv": "1,2",
        "mine/mylib/.env": "",
        "mine/mylib/__pycache__/words.pyc": "",
        "mine/bare/inner.py": "",
        "elsewhere/afar.py": "",
    }
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    monkeypatch.syspath_prepend("elsewhere")
    contents = Contents(Settings.load(), [Path("mine/node.py")])
    packed = {name.partition("/")[2] for name in files} - {
        "mylib/.env",
        "mylib/__pycache__/words.pyc",
    }
    assert contents.files.keys() == {GRAPH_FILE, *packed}
    assert "hypothesis" in contents.packages and [*contents.missing] == ["absent"]


def test_a_player_in_a_package_keeps_it_and_the_users_own_tools():
    files = {
        "agents/mine/play.py": "from ..base import X\nimport tools.sums\ndef player(seen): ...",
        "agents/base.py": "X = 1",
        "tools/__init__.py": "",
        "tools/sums.py": "",
    }
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    contents = Contents(Settings.load(player="agents/mine/play.py:player"), ())
    assert contents.files.keys() == {GRAPH_FILE, *files}
    assert b'"agents/mine/play.py:player"' in contents.files[GRAPH_FILE]


def test_the_journal_comes_along_only_if_asked():
    assert command("journal", "add", "Doors open to keys.").code == 0
    assert JOURNAL_FILE not in Contents(Settings.load(), ()).files
    assert b"Doors open" in Contents(Settings.load(), (), journal=True).files[JOURNAL_FILE]


@pytest.mark.parametrize(("accelerator", "shape"), [("rtx6000", "NvidiaRtxPro6000"), ("cpu", None)])
def test_the_gpu_is_named_where_kaggles_command_line_reads_it(accelerator, shape):
    metadata = kernel_metadata(Target(accelerator=accelerator))
    assert (metadata.get("machine_shape"), metadata["enable_gpu"]) == (shape, bool(shape))


def test_all_the_metadata_comes_from_the_project_or_from_flags():
    Path("pyproject.toml").write_text(
        '[tool.arcloom.bundle]\nuser = "me"\nimage = "old"\ndataset = ["me/wheels"]\n'
        'kaggle-model = "org/qwen/transformers/27b/1"\naccelerator = " RTX6000"'
    )
    about = kernel_metadata(Target.load(Project.find(), image="pinned", user=None))
    assert about["dataset_sources"] == ["me/arcloom-bundle", "me/wheels"]
    assert about["model_sources"] == ["org/qwen/transformers/27b/1"]
    assert (about["docker_image"], about["machine_shape"]) == ("pinned", "NvidiaRtxPro6000")
    Path("pyproject.toml").write_text('[tool.arcloom.bundle]\ndatasets = ["me/wheels"]')
    with pytest.raises(UserError, match="datasets is none of"):
        Target.load(Project.find())


@pytest.mark.parametrize("name", ["agents/.env", "arcloom/kaggle.json", "tools/runs/a/log.db"])
def test_files_of_keys_and_runs_are_refused(name):
    with pytest.raises(UserError, match="no keys and no runs"):
        check_public({name: b""}, Path())


def test_a_pasted_key_is_refused_and_not_repeated():
    Path(".env").write_text(f"OTHER_API_KEY={KEY}\nOPENAI_API_KEY=not-needed\n")
    check_public({"agents/planner/planner.py": b"# A key is not-needed."}, Path())
    with pytest.raises(UserError, match=r"planner\.py holds the value of OTHER_API_KEY") as refused:
        check_public({"agents/planner/planner.py": f"key = {KEY!r}".encode()}, Path())
    assert KEY not in str(refused.value)


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        (("--model", "openai:hosted"), "no internet"),
        (("--graph", "planner"), "needs a model"),
        (("--gateway", "nowhere"), "--gateway"),
        (("--accelerator", "abacus"), "--accelerator"),
        (("--python", "3.9"), "--python"),
        (("--kaggle-model", "org/qwen"), "VARIATION/VERSION"),
        (("--extra", "absent"), "no extra"),
        (("--journal",), "journal is empty"),
        (("--max-time", "0"), "--max-time"),
        (("--include", ".env"), "no keys"),
        (("--include", "absent.npy"), "Can't pack"),
        (("--out", "."), "another --out"),
    ],
)
def test_a_bundle_that_could_not_work_is_refused_at_once(flags, advice):
    Path("dataset").mkdir()
    said = command("bundle", *flags)
    assert said.code == 2 and advice in said.err and not Path("dist").exists()
