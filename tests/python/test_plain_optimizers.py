import pytest
from torch import optim

import shapefuzz as sf


@pytest.mark.parametrize(
    "kind", [optim.SGD, optim.Adam, optim.AdamW, optim.RMSprop, optim.Adagrad, optim.NAdam]
)
def test_a_plain_optimizer_matches_itself(kind):
    sf.check(sf.optimizer(kind, ref=kind))
