"""Trains a small language model whose every size is odd.

With `padded`, zeros pad each product to multiples of 64. The mathematics is the same, but cuBLAS
takes other kernels: this shows how far a mere change of algorithm moves the loss.
"""

import torch
from torch.nn import functional

STEPS, TOKENS, VOCABULARY, WIDTH, INNER, BLOCKS = 200, 4096, 5003, 517, 1365, 2


def linear(x: torch.Tensor, layer: torch.nn.Linear, padded: bool) -> torch.Tensor:
    if not padded:
        return layer(x)
    more_out, more_in = (-size % 64 for size in layer.weight.shape)
    weight = functional.pad(layer.weight, (0, more_in, 0, more_out))
    bias = functional.pad(layer.bias, (0, more_out))
    return functional.linear(functional.pad(x, (0, more_in)), weight, bias)[:, : layer.out_features]


def train(padded: bool) -> list[float]:
    torch.manual_seed(0)
    embedding = torch.nn.Embedding(VOCABULARY, WIDTH)
    ups = [torch.nn.Linear(WIDTH, INNER) for _ in range(BLOCKS)]
    downs = [torch.nn.Linear(INNER, WIDTH) for _ in range(BLOCKS)]
    head = torch.nn.Linear(WIDTH, VOCABULARY)
    model = torch.nn.ModuleList([embedding, *ups, *downs, head]).to("cuda")
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-4)
    # Each token has four, equally likely.
    successors = torch.randint(VOCABULARY, (VOCABULARY, 4), device="cuda")
    history = []
    for _ in range(STEPS):
        tokens = torch.randint(VOCABULARY, (TOKENS,), device="cuda")
        targets = successors[tokens, torch.randint(4, (TOKENS,), device="cuda")]
        with torch.autocast("cuda", torch.bfloat16):
            x = embedding(tokens)
            for up, down in zip(ups, downs, strict=True):
                inner = linear(functional.layer_norm(x, (WIDTH,)), up, padded)
                x = x + linear(functional.gelu(inner), down, padded)
            logits = linear(functional.layer_norm(x, (WIDTH,)), head, padded).float()
        loss = -logits.log_softmax(1).gather(1, targets[:, None]).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        history.append(loss.detach())
    return [float(loss) for loss in history]


def losses(padded: bool = False) -> list[float]:
    # Older releases would refuse cuBLAS without a variable that is read when the process starts.
    torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        return train(padded)
    finally:
        torch.use_deterministic_algorithms(False)
