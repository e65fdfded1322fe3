import functools

import pytest
import torch
from torch import optim

import shapefuzz as sf


def causes(contract, **options):
    return {finding.cause for finding in sf.find(contract, explain_time=0, **options).findings}


def pad(samples, value=0):
    if len({sample.shape[1:] for sample in samples}) != 1 or min(one.dim() for one in samples) == 0:
        raise ValueError("only the first axis may vary")
    if len({sample.dtype for sample in samples}) != 1:
        raise ValueError("the samples differ in dtype")
    longest = max(map(len, samples))
    batch = samples[0].new_full((len(samples), longest, *samples[0].shape[1:]), value)
    for row, sample in enumerate(samples):
        batch[row, : len(sample)] = sample
    return batch


def test_a_correct_padder_passes():
    sf.check(sf.collate(pad))


def test_a_padder_that_casts_to_the_first_dtype_has_to_say_so():
    def casting(samples):
        return pad([sample.to(samples[0].dtype) for sample in samples])

    assert causes(sf.collate(casting).only("refuses_invalid"), cases=300) == {"lossless"}
    sf.check(sf.collate(casting, mixed_dtypes=False).only("refuses_invalid"), cases=300)


def test_pad_values_lengths_and_masks():
    def pad_and_measure(samples, value, mask_from_values=False):
        batch = pad(samples, value)
        lengths = torch.tensor([len(sample) for sample in samples])
        mask = torch.arange(batch.shape[1]) < lengths[:, None]
        if mask_from_values and batch.dim() == 2:
            mask = batch != value
        return batch, lengths, mask

    options = {"pad_values": True, "lengths": True, "mask": True, "dtypes": [torch.int64]}
    sf.check(sf.collate(pad_and_measure, **options), cases=300)
    faulty = functools.partial(pad_and_measure, mask_from_values=True)
    assert "mask" in causes(sf.collate(faulty, **options), cases=300)


def test_an_undeclared_result_gets_a_hint():
    contract = sf.collate(lambda samples: (pad(samples), 0)).only("round_trip")
    (finding,) = sf.find(contract, explain_time=0).findings
    assert "lengths=True" in finding.message


def iou(pred, target, classes):
    if pred.shape != target.shape:
        raise ValueError("the masks differ in shape")
    both = torch.bincount(target[pred == target], minlength=classes)
    count = functools.partial(torch.bincount, minlength=classes)
    return both / (count(pred.flatten()) + count(target.flatten()) - both)


def test_a_correct_iou_passes_and_another_convention_does_not():
    sf.check(sf.segmentation(iou))
    assert causes(sf.segmentation(iou, absent=1), cases=100)
    sf.check(sf.segmentation(lambda *masks: iou(*masks).nanmean(), reduction="macro"), cases=200)


def test_a_score_may_be_rounded_to_the_dtype_of_its_mask():
    def contract(dtype):
        def rounded(scores, target, classes):
            return iou(scores.argmax(1), target, classes).half().float()

        return sf.segmentation(rounded, pred="probabilities", score_dtypes=dtype)

    sf.check(contract("f16").only("matches_reference"), cases=300)
    assert causes(contract("f32").only("matches_reference"), cases=300) == {"iou"}


def test_the_first_class_wins_a_tie_unless_any_may():
    def last_wins(logits, target, classes):
        return iou(classes - 1 - logits.flip(1).argmax(1), target, classes)

    def contract(**options):
        return sf.segmentation(last_wins, pred="logits", **options).only("matches_reference")

    assert causes(contract(), cases=300) == {"iou"}
    sf.check(contract(ties="any"), cases=300)


def positions(parents, rest, rotations, *, chains=True):
    places, turns = [], []
    for joint, parent in enumerate(parents):
        if parent < 0:
            places.append(rest[:, joint])
            turns.append(rotations[:, joint])
            continue
        bone = rest[:, joint] - rest[:, parent]
        places.append(places[parent] + (turns[parent] @ bone[..., None])[..., 0])
        turns.append(turns[parent] @ rotations[:, joint] if chains else rotations[:, joint])
    return torch.stack(places, 1)


def test_forward_kinematics():
    names = [name for name in sf.kinematics(fk=positions).properties if "refuses" not in name]
    sf.check(sf.kinematics(fk=positions).only(*names), cases=100)
    assert causes(
        sf.kinematics(fk=functools.partial(positions, chains=False)).only(*names), cases=100
    )
    assert causes(sf.kinematics(fk=positions, trees="any_numbering").only(*names), cases=100)


@pytest.mark.parametrize(
    "spoil",
    [lambda g: g * (1.001 if g.dtype == torch.float32 else 1), lambda g: g * g.is_contiguous()],
    ids=["float32", "strided"],
)
def test_a_backward_pass_of_kinematics_is_checked_in_every_dtype_and_layout(spoil):
    def spoilt(*arguments):
        places = positions(*arguments)
        if places.requires_grad:
            places.register_hook(spoil)
        return places

    findings = sf.find(sf.kinematics(fk=spoilt), cases=60, explain_time=0).findings
    failing = {finding.property for finding in findings if finding.cause == "gradient"}
    assert failing == {"kinematics/spoilt/fk_backward_matches"}


@pytest.mark.parametrize(("dtype", "factor"), [("f32", 1.0001), ("bf16", 1.08)])
def test_a_ref_that_follows_an_algorithm_allows_only_rounding(dtype, factor):
    class Hasty(optim.SGD):
        def step(self):
            rates = [group["lr"] for group in self.param_groups]
            for group in self.param_groups:
                group["lr"] *= factor
            super().step()
            for group, rate in zip(self.param_groups, rates, strict=True):
                group["lr"] = rate

    contract = sf.optimizer(Hasty, ref=optim.SGD, dtypes=dtype).only("matches_ref")
    assert causes(contract, cases=100) == {"step"}


def test_an_optimizer_that_ignores_a_new_rate_fails():
    class FirstRate(optim.SGD):
        def step(self):
            for group in self.param_groups:
                group["lr"] = group.setdefault("first_lr", group["lr"])
            super().step()

    assert causes(sf.optimizer(FirstRate).only("matches_reference"), cases=200) == {"step"}


@pytest.mark.parametrize(
    ("direction", "cause"),
    [(lambda g: g / g.norm(), "finite"), (lambda g: g.sign() * g.shape[0], "IndexError")],
)
def test_an_optimizer_that_breaks_does_not_pass_against_itself(direction, cause):
    class Mine(optim.Optimizer):
        def __init__(self, groups):
            super().__init__(groups, {"lr": 0.1})

        @torch.no_grad()
        def step(self):
            for group in self.param_groups:
                for parameter in group["params"]:
                    if parameter.grad is not None:
                        parameter -= group["lr"] * direction(parameter.grad)

    assert causes(sf.optimizer(Mine, ref=Mine), cases=100) == {cause}


def test_an_optimizer_is_held_to_its_algorithm_or_its_ref():
    sf.check(sf.optimizer(lambda groups: optim.Adam(groups, lr=0.1, amsgrad=True)), cases=200)
    assert "step" in causes(
        sf.optimizer(lambda groups: optim.Adam(groups), algorithm="adamw"), cases=200
    )
    momentum = functools.partial(optim.SGD, lr=0.1, momentum=0.9)
    assert causes(sf.optimizer(momentum, ref=functools.partial(optim.SGD, lr=0.1)), cases=100) == {
        "step"
    }
    assert "matches_reference" not in sf.optimizer(optim.NAdam).properties


def test_state_that_is_not_saved_shows_on_resuming():
    class Forgetful(optim.Adam):
        def state_dict(self):
            return {**super().state_dict(), "state": {}}

    findings = sf.find(sf.optimizer(Forgetful, ref=optim.Adam), cases=100).findings
    assert {finding.property for finding in findings} == {"optimizer/Forgetful/matches_ref_resumed"}


def training(*, clears=True, holds_all=True, detaches=False):
    def make():
        model = torch.nn.Sequential(
            torch.nn.Linear(3, 4), torch.nn.BatchNorm1d(4), torch.nn.Linear(4, 1)
        )
        sgd = optim.SGD((model if holds_all else model[2]).parameters(), lr=0.1)

        def step():
            hidden = model[:2](torch.randn(8, 3))
            loss = (model[2](hidden.detach() if detaches else hidden) - 1).square().mean()
            loss.backward()
            sgd.step()
            if clears:
                sgd.zero_grad()
            return loss.item()

        return model, step

    return sf.train_step(make)


def test_training_steps():
    sf.check(training())
    assert causes(training(clears=False)) == {"stale_gradient"}
    assert causes(training(holds_all=False)) == {"no_move"}
    assert causes(training(detaches=True)) == {"no_gradient"}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sf.collate(pad, dtypes=["f33"]), "f32"),
        (lambda: sf.segmentation(iou, reduction="macor"), 'did you mean "macro"'),
        (lambda: sf.optimizer(optim.Adam, events=["resum"]), 'did you mean "resume"'),
        (lambda: sf.collate(pad).only("roundtrip"), 'did you mean "round_trip"'),
    ],
)
def test_a_wrong_keyword_gets_a_suggestion(make, message):
    with pytest.raises(ValueError, match=message):
        make()
