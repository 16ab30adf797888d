"""Fine-tune a model on demonstrations, or on exported runs. It needs the extra `train`.

arcloom games make --out games --count 30
arcloom games demonstrate games --out demonstrations --graph lean --max-length 2500
python examples/train_sft.py demonstrations --out tuned
"""

import argparse

import torch
from datasets import load_dataset
from peft import LoraConfig
from transformers import AutoProcessor
from trl import SFTConfig, SFTTrainer
from trl.chat_template_utils import qwen2_5_chat_template, supports_tool_calling

parser = argparse.ArgumentParser(description="Fine-tune a model on conversations.")
parser.add_argument("data", help="A folder that holds sft.jsonl.")
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--out", default="tuned")
parser.add_argument("--lora", type=int, metavar="RANK", help="Train adapters, and merge them.")
parser.add_argument("--steps", type=int, default=-1, help="One pass over the rows by default.")
parser.add_argument("--rate", type=float, default=3e-4, help="For a large model, try 1e-5.")
args = parser.parse_args()
has_gpu = torch.accelerator.is_available()

processor = AutoProcessor.from_pretrained(args.model)
if not supports_tool_calling(processor):  # SmolLM2's own template has no place for tools.
    processor.chat_template = qwen2_5_chat_template

# The cache of `datasets` doesn't notice when you edit or filter the rows.
afresh = {"download_mode": "force_redownload", "verification_mode": "no_checks"}
trainer = SFTTrainer(
    model=args.model,
    processing_class=processor,
    train_dataset=load_dataset(args.data, "sft", split="train", **afresh),
    peft_config=LoraConfig(r=args.lora, target_modules="all-linear") if args.lora else None,
    args=SFTConfig(
        output_dir=args.out,
        max_length=None,  # The default would end a row before its first reply.
        assistant_only_loss=True,
        pad_to_multiple_of=64,  # PyTorch holds on to memory for each length that it meets.
        per_device_train_batch_size=1,
        learning_rate=args.rate,
        num_train_epochs=1,
        max_steps=args.steps,
        use_cpu=not has_gpu,
        bf16=has_gpu,  # Most CPUs emulate it, at a ninth of the speed.
        activation_checkpointing=has_gpu,  # It saves memory, and takes a third longer.
        save_strategy="no",
    ),
)
trainer.train()

model = trainer.model.merge_and_unload() if args.lora else trainer.model
model.generation_config.do_sample = True  # Served without it, a model repeats one action for ever.
model.save_pretrained(args.out)
processor.save_pretrained(args.out)
