"""The one optimiser and schedule that every adapter is trained with."""

import logging
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import TypeVar

import torch

from training.adapted import Adapted

WARM_UP_STEPS = 15
STEPS_PER_REPORT = 10

Batch = TypeVar("Batch")
log = logging.getLogger(__name__)


def descend(
    network: Adapted,
    batches: Sequence[Batch],
    loss_of: Callable[[Batch], torch.Tensor],
    *,
    rate: float,
) -> None:
    parameters = list(network.adapter.values())
    optimiser = torch.optim.AdamW(parameters, lr=rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / WARM_UP_STEPS, 1 - step / len(batches))
    )
    losses = []
    for step, batch in enumerate(batches, 1):
        loss = loss_of(batch)
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        losses.append(loss.item())
        if step % STEPS_PER_REPORT == 0:
            recent = fmean(losses[-STEPS_PER_REPORT:])
            log.info("step %d of %d, loss %.3f", step, len(batches), recent)
