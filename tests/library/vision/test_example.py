from pathlib import Path

from arcloom.records.story import told
from tests.library.vision.test_look import play
from tests.support.playing import game_context
from tests.support.solutions import SOLUTIONS

PAGE = Path(__file__).parents[3] / "docs" / "perception.md"


def test_the_example_in_the_docs_is_what_perception_says(tmp_path):
    with game_context(tmp_path, "keys") as context:
        play(context, SOLUTIONS["keys"][0])
        story = "\n".join(told(p, {}, details=False) for p in context.history.since(0))
    example = PAGE.read_text(encoding="utf-8").split("```text\n")[1].split("```")[0].splitlines()
    assert len(example) > 10
    assert [line for line in example if line not in [*story.splitlines(), "    ..."]] == []
