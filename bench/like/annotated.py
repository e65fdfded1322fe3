"""Functions with the real jaxtyping's annotations, each with a mistake and without it."""

# ruff: noqa: F722
import torch
from beartype import beartype
from jaxtyping import Bool, Float, Int, Shaped, jaxtyped
from reported import Fault
from torch import Tensor, nn


def scores(is_faulty):
    @jaxtyped(typechecker=beartype)
    def function(
        q: Float[Tensor, "*batch n d"], k: Float[Tensor, "*batch m d"]
    ) -> Float[Tensor, "*batch n m"]:
        return k @ q.mT if is_faulty else q @ k.mT

    return function, None, None


def differences(is_faulty):
    def function(x: Shaped[Tensor, "batch length"]) -> Shaped[Tensor, "batch length-1"]:
        return x.diff().squeeze(0) if is_faulty else x.diff()

    return function, None, None


def tagger(is_faulty):
    class Tagger(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.tags, self.words, self.head = 5, nn.Embedding(30, 12), nn.Linear(12 + 7, 5)

        def forward(
            self,
            ids: Int[Tensor, "batch seq"],
            features: Float[Tensor, "batch seq width"],
            hidden: Bool[Tensor, "#batch seq"] | None = None,
        ) -> Float[Tensor, "batch seq {self.tags}"]:
            logits = self.head(torch.cat([self.words(ids), features], -1))
            if hidden is None:
                return logits
            return logits.masked_fill(hidden if is_faulty else hidden[..., None], 0)

    return Tagger(), None, None


ANNOTATED = [Fault(one.__name__, one) for one in (scores, differences, tagger)]
