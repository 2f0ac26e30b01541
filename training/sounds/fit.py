"""Fitting the sound network."""

from collections.abc import Iterator, Mapping

import numpy as np
import torch
from torch.nn import functional

from organizer.engine.runs import runs
from organizer.engine.sounds import network
from organizer.engine.sounds.network import CLASS_COLUMNS, NAME_COLUMNS, REACHES, SOUND_COLUMNS
from training.sounds.answers import EITHER

WIDTH, NARROW = 256, 96
BATCH_CELLS = 384
DROPOUT = 0.2
LEARNING_RATE, WEIGHT_DECAY = 2e-3, 0.1
LABEL_SMOOTHING = 0.05
EVENNESS = 0.7
"""How much of its head start a name loses that is common in the lessons."""


def batches(recordings: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Rows of whole recordings, in a random order."""
    starts, stops = runs(recordings)
    rows = np.concatenate([np.arange(starts[index], stops[index]) for index in rng.permutation(len(starts))])
    yield from rows[: len(rows) // BATCH_CELLS * BATCH_CELLS].reshape(-1, BATCH_CELLS)


def _untrained(inputs: int, levels: int, outputs: int) -> dict[str, torch.Tensor]:
    def matrix(*shape: int) -> torch.Tensor:
        return torch.randn(shape) * (0.5 / shape[-2] ** 0.5)

    model = {"in": matrix(inputs, WIDTH), "levels": matrix(levels, WIDTH) / 4, "in bias": torch.zeros(WIDTH)}
    for layer in range(len(REACHES)):
        model |= {f"down {layer}": matrix(WIDTH, NARROW), f"down bias {layer}": torch.zeros(NARROW)}
        model[f"up {layer}"] = matrix(3, NARROW, WIDTH)
    model |= {"out": matrix(WIDTH, outputs), "out bias": torch.zeros(outputs)}
    return {name: tensor.requires_grad_() for name, tensor in model.items()}


def _any_of(logits: torch.Tensor, right: np.ndarray, smoothing: float) -> torch.Tensor:
    """Cross-entropy when any of several answers is right."""
    chances = logits.log_softmax(dim=1)
    wanted = chances.masked_fill(~torch.from_numpy(right), -1e4).logsumexp(dim=1)
    return -((1 - smoothing) * wanted + smoothing * chances.mean(dim=1)).mean()


def _loss(logits: torch.Tensor, lessons: Mapping[str, np.ndarray], rows: np.ndarray) -> torch.Tensor:
    heard = torch.from_numpy(lessons["sounds"][rows]).float()
    sounds = functional.binary_cross_entropy_with_logits(logits[:, SOUND_COLUMNS], heard.clip(0), heard != EITHER)
    classes = _any_of(logits[:, CLASS_COLUMNS], lessons["classes"][rows], 0.005)
    return classes + 4 * sounds + _any_of(logits[:, NAME_COLUMNS], lessons["names"][rows], LABEL_SMOOTHING)


def _prior(names: np.ndarray) -> torch.Tensor:
    """Logit adjustment: added in training alone, so that the network need not learn which names are common."""
    counts = names[~names[:, 0], 1:].sum(axis=0)
    ahead = EVENNESS * np.log(counts / np.median(counts), where=counts > 0, out=np.zeros(len(counts)))
    return torch.tensor(np.pad(ahead, (NAME_COLUMNS.start + 1, 0)), dtype=torch.float32)


def fit(lessons: Mapping[str, np.ndarray], epochs: int) -> dict[str, np.ndarray]:
    """`lessons` holds cues that are already standardised."""
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    grain = lessons["grain"].astype(np.float32)
    scales = {"grain centre": grain.mean(axis=0), "grain spread": grain.std(axis=0)}
    grain = (grain - scales["grain centre"]) / scales["grain spread"]
    cues = torch.hstack([torch.from_numpy(part).bfloat16() for part in (lessons["cues"], grain)])
    prior = _prior(lessons["names"])
    model = _untrained(cues.shape[1], lessons["standing"].shape[1], NAME_COLUMNS.start + lessons["names"].shape[1])
    optimiser = torch.optim.AdamW(model.values(), weight_decay=WEIGHT_DECAY, fused=True)
    steps = epochs * (len(cues) // BATCH_CELLS)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, steps, pct_start=0.1)
    # Drawing a fresh mask for every value would cost as much as the products.
    masks = (torch.rand(8 * BATCH_CELLS, cues.shape[1]) > DROPOUT).bfloat16() / (1 - DROPOUT)

    def drop(x: torch.Tensor) -> torch.Tensor:
        first = rng.integers(len(masks) - len(x))
        return x * masks[first : first + len(x), : x.shape[1]]

    for epoch in range(epochs):
        losses = []
        for rows in batches(lessons["recording"], rng):
            levels = torch.from_numpy(lessons["standing"][rows]).float()
            around = torch.from_numpy(network.surroundings(lessons["recording"][rows]))
            with torch.autocast("cpu"):
                logits = network.forward(model, cues[rows], levels, around, drop)
            loss = _loss(logits.float() + prior, lessons, rows)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
        print(f"epoch {epoch + 1}: loss {np.mean(losses):.3f}")
    return scales | {name: tensor.detach().numpy().astype(np.float16) for name, tensor in model.items()}
