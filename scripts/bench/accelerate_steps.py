"""Training steps of Hugging Face models with random weights. A job is MODEL:DTYPE."""

import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

import torch
import transformers
from common import gemmsweep, timed

LLAMA = {"hidden_size": 2048, "num_hidden_layers": 4, "num_attention_heads": 16}
# The class, its settings, and enough tokens to keep the GPU busier than the host.
MODELS: dict[str, tuple[str, dict[str, int], tuple[int, int]]] = {
    "gpt2": ("GPT2LMHeadModel", {}, (24, 1024)),
    "gpt2-padded": ("GPT2LMHeadModel", {"vocab_size": 50304}, (24, 1024)),
    "bert": ("BertForMaskedLM", {}, (96, 512)),
    "bert-padded": ("BertForMaskedLM", {"vocab_size": 30528}, (96, 512)),
    "llama-odd": (
        "LlamaForCausalLM",
        LLAMA | {"intermediate_size": 5461, "vocab_size": 32001},
        (4, 2048),
    ),
    "llama-padded": (
        "LlamaForCausalLM",
        LLAMA | {"intermediate_size": 5504, "vocab_size": 32064},
        (4, 2048),
    ),
}
DTYPES = {"bf16": torch.bfloat16, "float32": torch.float32}
WARM_STEPS, TIMED_STEPS = 3, 7


def training_step(job: str) -> Callable[[], None]:
    name, dtype = job.split(":")
    class_name, settings, token_shape = MODELS[name]
    kind = getattr(transformers, class_name)
    torch.cuda.empty_cache()
    torch.manual_seed(0)
    with torch.device("cuda"):
        model = kind(kind.config_class(**settings)).to(DTYPES[dtype]).eval()
        tokens = torch.randint(model.config.vocab_size, token_shape)

    def step() -> None:
        model.zero_grad()
        model(input_ids=tokens, labels=tokens).loss.backward()
        torch.cuda.synchronize()

    return step


def step_ms(job: str) -> float:
    step = training_step(job)
    seconds = [timed(step) for _ in range(WARM_STEPS + TIMED_STEPS)]
    return round(1000 * statistics.median(seconds[WARM_STEPS:]), 2)


def list_gemms(job: str, table: Path) -> str:
    """Saves what gemmsweep reads in the trace of a step: the trace itself has megabytes."""
    step = training_step(job)
    activities = [torch.profiler.ProfilerActivity.CPU]
    with torch.profiler.profile(activities=activities, record_shapes=True) as profile:
        step()
    with tempfile.TemporaryDirectory() as scratch:
        profile.export_chrome_trace(trace := f"{scratch}/trace.json")
        gemmsweep("--shapes", trace, "--dry-run", "-o", table)
    return table.name
