"""A 135M model tests the formats and the loop. It says nothing about skill."""

import json
import re
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

import arcloom
from tests.support.playing import arcloom as command
from tests.support.playing import log_of, wait_until
from tests.training.conftest import EXAMPLES, python

BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
REPLY_TOKENS = 120


def is_legal(reply, episode):
    """One whole call of `act`, which plays as it is written."""
    try:
        call = json.loads(re.fullmatch(r"<tool_call>\n(.*)\n</tool_call>", reply)[1])
        steps = call["arguments"]["steps"]
    except (TypeError, ValueError, KeyError):
        return False
    kinds = {"action": str, "x": int, "y": int, "expect": str}
    is_exact = isinstance(steps, list) and all(
        isinstance(step, dict) and all(type(step[key]) is kinds.get(key) for key in step)
        for step in steps
    )
    return (
        call.get("name") == "act" and is_exact and episode.act(**call["arguments"])[:6] == "Played"
    )


def legal_share(store, name):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer
    from trl.chat_template_utils import qwen2_5_chat_template

    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    options = {"games_dir": store / "unseen", "graph": store / "short.json", "max_pictures": 0}
    rows, _ = arcloom.Episode.rows(held_out=0, **options)
    legal = []
    with arcloom.Episode(**options) as episode:
        for row in (row for row in rows if row["level"] == 1):
            messages = [row["prompt"][0], {"role": "user", "content": episode.reset(**row)}]
            how = {"chat_template": qwen2_5_chat_template, "add_generation_prompt": True}
            given = tokenizer.apply_chat_template(
                messages, [episode.act], return_tensors="pt", **how
            )
            written = model.generate(**given, max_new_tokens=REPLY_TOKENS, do_sample=False)
            reply = tokenizer.decode(written[0, given["input_ids"].shape[1] :], True)
            legal.append(is_legal(reply, episode))
            print(row["game"], legal[-1], repr(reply[:160]))
    print(f"{name}: {sum(legal)} of {len(legal)} first replies are legal")
    assert len(legal) == 20
    return sum(legal) / len(legal)


def test_the_base_model_seldom_replies_with_a_legal_act(store):
    assert legal_share(store, BASE) < 0.9


def test_after_sft_nine_first_replies_in_ten_are_a_legal_act(store, tuned):
    assert legal_share(store, tuned) >= 0.9


@pytest.fixture
def served(tuned):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    program = Path(sys.executable).with_name("transformers")
    serve = [program, "serve", tuned, "--host", "127.0.0.1", "--port", str(port)]

    def is_ready():
        assert server.poll() is None
        try:
            return httpx.get(f"http://127.0.0.1:{port}/health").is_success
        except httpx.TransportError:
            return False

    # It keeps the prompts' beginnings, which a CPU would otherwise read again for each reply.
    serve += ["--continuous-batching", "--cb-block-size", "32", "--cb-num-blocks", "256"]
    with subprocess.Popen([*serve, "--cb-max-batch-tokens", "512"]) as server:
        try:
            wait_until(is_ready, 600)
            yield {"OPENAI_BASE_URL": f"http://127.0.0.1:{port}/v1", "ARCLOOM_MAX_PICTURES": "0"}
        finally:
            server.terminate()


def test_served_it_plays_30_actions(store, tuned, served):
    flags = ["--model", f"openai:{tuned}", "--graph", store / "short.json", "--name", "tuned"]
    flags += ["--max-actions", 30, "--context-window", 4_000, "--max-reply-tokens", 200]
    played = command("play", "keys", *flags, "--json", env=served)
    (game,) = json.loads(played.stdout)["games"]
    print(game["status"], game["reason"], game["model_calls"], "replies")
    with log_of("tuned") as log:
        assert [record.by for record in log.records(1)] == ["planner"] * 30


def test_grpo_takes_two_steps_with_calls_and_rewards(store, tuned):
    flags = ["--graph", store / "short.json", "--steps", 2, "--group", 2, "--length", 512]
    python(EXAMPLES / "train_grpo.py", store / "train", "--model", tuned, "--lora", 8, *flags)
    steps = json.loads(Path("played/trainer_state.json").read_text())["log_history"][:2]
    assert [step["step"] for step in steps] == [1, 2]
    assert all(
        step["tools/call_frequency"] > step["tools/failure_frequency"] == 0 for step in steps
    )
    assert all(0 <= step["rewards/Episode/mean"] <= 1.15 for step in steps)
    assert Path("played/model.safetensors").exists()
