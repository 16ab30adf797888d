"""Train a model by playing, from the starts of levels. It needs the extra `train`.

Begin with a model that already calls `act`, such as the one that train_sft.py leaves:

python examples/train_grpo.py games --model tuned --graph lean --out played
"""

import argparse
from functools import partial

import torch
from datasets import Dataset
from peft import LoraConfig
from transformers import AutoProcessor
from trl import GRPOConfig, GRPOTrainer
from trl.chat_template_utils import qwen2_5_chat_template, supports_tool_calling

from arcloom import Episode

parser = argparse.ArgumentParser(description="Train a model by playing.")
parser.add_argument("games", help="A folder of games.")
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--out", default="played")
parser.add_argument("--graph", default="lean")
parser.add_argument("--lora", type=int, metavar="RANK", help="Train adapters, and merge them.")
parser.add_argument("--steps", type=int, default=100)
parser.add_argument("--rate", type=float, default=1e-6)
parser.add_argument("--group", type=int, default=4, help="Episodes from each start.")
parser.add_argument("--length", type=int, default=2048, help="Tokens after the first briefing.")
args = parser.parse_args()
has_gpu = torch.accelerator.is_available()

processor = AutoProcessor.from_pretrained(args.model)
if not supports_tool_calling(processor):  # SmolLM2's own template has no place for tools.
    processor.chat_template = qwen2_5_chat_template

options = {"games_dir": args.games, "graph": args.graph}
if not hasattr(processor, "image_processor"):
    options["max_pictures"] = 0
rows, held_out = Episode.rows(**options)
print("Set aside for evaluation:", *sorted({row["game"] for row in held_out}))

trainer = GRPOTrainer(
    model=args.model,
    processing_class=processor,
    train_dataset=Dataset.from_list(rows),
    environment_factory=partial(Episode, **options),
    peft_config=LoraConfig(r=args.lora, target_modules="all-linear") if args.lora else None,
    args=GRPOConfig(
        output_dir=args.out,
        max_completion_length=args.length,
        num_generations=args.group,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=args.group,
        learning_rate=args.rate,
        max_steps=args.steps,
        logging_steps=1,
        use_cpu=not has_gpu,
        bf16=has_gpu,  # Most CPUs emulate it, at a ninth of the speed.
        activation_checkpointing=has_gpu,  # It saves memory, and takes a third longer.
        save_strategy="no",
    ),
)
trainer.train()

trainer.save_state()
model = trainer.model.merge_and_unload() if args.lora else trainer.model
model.generation_config.do_sample = True  # Served without it, a model repeats one action for ever.
model.save_pretrained(args.out)
processor.save_pretrained(args.out)
