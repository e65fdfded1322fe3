"""What an optimizer's options promise, for every class of a library.

`sf.optimizer` holds one class, as it is made by default, to the laws of all optimizers. Here a case
draws the class and some of its options too. A failure is labelled with the class, so that a known
fault of one hides none of another, and each option that a case sets is a dim for `when`.
"""

import copy
import inspect
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import torch

import shapefuzz as sf

#: Switches that have laws of their own, or need a GPU.
NOT_DRAWN = {"foreach", "maximize", "capturable", "differentiable", "fused", "verbose"}
#: Of the largest move. Some rules work in bf16, whatever the parameter's dtype.
SAME_MOVE = 0.05
PAGE = 12


def reseed(seed):
    torch.default_generator.manual_seed(seed)  # `torch.manual_seed` costs more than a step.
    np.random.seed(seed)


@dataclass(frozen=True)
class Kind:
    """A class, with what its docs require and allow."""

    make: object
    #: Values of options other than switches.
    values: dict = field(default_factory=dict)
    ranks: tuple = (0, 4)

    @property
    def defaults(self):
        return {name: one.default for name, one in inspect.signature(self.make).parameters.items()}

    def settings(self):
        switches = {name: [not on] for name, on in self.defaults.items() if isinstance(on, bool)}
        return {
            f"{name}={value}": (name, value)
            for name, values in (switches | self.values).items()
            if name not in NOT_DRAWN
            for value in values
        }


@dataclass(frozen=True)
class Run:
    name: str
    options: dict
    shapes: list
    #: For each parameter, the first step with a gradient.
    first_steps: list
    steps: int
    own_groups: bool
    seed: int
    make: object = field(repr=False)
    channels_last: bool = False
    #: The last group comes by `add_param_group`.
    added: bool = False

    def having(self, **options):
        return replace(self, options=self.options | options)

    def values(self, stream):
        chance = torch.Generator().manual_seed(1000 * self.seed + stream)
        drawn = [torch.randn(one, generator=chance, dtype=torch.float64) for one in self.shapes]
        drawn = [(one + one.sign()) / 2 for one in drawn]
        layout = torch.channels_last if self.channels_last else torch.contiguous_format
        return [one.to(memory_format=layout) if one.dim() == 4 else one for one in drawn]

    def gradients(self, step):
        return self.values(1 + step)

    def optimizer(self, parameters):
        groups = [[one] for one in parameters] if self.own_groups else [parameters]
        groups = [{"params": group} for group in groups]
        try:
            optimizer = self.make(groups[:-1] if self.added else groups, **self.options)
        except ValueError:
            return sf.assume(False)  # It refuses these options together.
        if self.added:
            optimizer.add_param_group(groups[-1])
        return optimizer

    def moves(self, gradients=None, *, dtype=torch.float64, prepare=None, saved_at=None):
        """How far each parameter gets, with gradients that do not depend on where it is."""
        reseed(self.seed)
        starts = [one.to(dtype) for one in self.values(0)]
        parameters = [one.clone().requires_grad_() for one in starts]
        optimizer = self.optimizer(parameters)
        if prepare:
            prepare(optimizer)
        for step in range(self.steps):
            if step == saved_at:
                state = copy.deepcopy(optimizer.state_dict())
                optimizer = self.optimizer(parameters)
                optimizer.load_state_dict(state)
            given = (gradients or self.gradients)(step)
            for one, gradient, first in zip(parameters, given, self.first_steps, strict=True):
                one.grad = gradient.to(dtype) if step >= first else None
            reseed(step)
            optimizer.step()
        return [(one.detach() - at).double() for one, at in zip(parameters, starts, strict=True)]

    def move(self, *args, **keywords):
        """Of all parameters. What goes wrong in a single run is for `steps` to report."""
        try:
            move = torch.cat([one.flatten() for one in self.moves(*args, **keywords)])
        except Exception:
            return sf.assume(False)
        sf.assume(move.isfinite().all())
        return move

    def expect(self, holds, message):
        if not holds:
            sf.fail(self.name, message)

    def expect_same(self, got, want, why, share=SAME_MOVE):
        at = (got - want).abs().argmax()
        close = (got - want)[at].abs() <= share * want.abs().max()
        self.expect(close, f"element {at} moves by {got[at]:.6g}, and by {want[at]:.6g} {why}")


def draw_class(kinds, source):
    """From a long list in two draws, since shrinking tries every earlier option of a choice."""
    names = list(kinds)
    if len(names) > 2 * PAGE:
        first = names.index(source.choice("page", names[::PAGE]))
        names = names[first : first + PAGE]
    return source.choice("class", names)


def runs(kinds, source, *, most_options=2, min_rank=0, min_size=1):
    name = draw_class(kinds, source)
    kind = kinds[name]
    settings = kind.settings()
    most = most_options if settings else 0
    chosen = source.list("options", 0, most, lambda one: one.choice("set", list(settings)))
    options = dict(settings[one] for one in chosen)
    ranks = max(kind.ranks[0], min_rank), kind.ranks[1]
    shapes = source.list("parameters", 1, 3, lambda one: one.shape("shape", *ranks, min_size, 5))
    steps = source.integer("steps", 1, 8)
    late = source.integer("last_starts_at", 0, steps - 1) if len(shapes) > 1 else 0
    own_groups = source.flag("own_groups")
    dims = {"count": len(shapes), "late": late, "groups": len(shapes) if own_groups else 1}
    dims |= {"least_rank": min(map(len, shapes)), "most_rank": max(map(len, shapes))}
    for dim, value in (dims | {f"sets_{option}": 1 for option in options}).items():
        source.note(dim, value)
    first_steps = [0] * (len(shapes) - 1) + [late]
    seed = source.integer("seed", 0, 999)
    return Run(name, options, shapes, first_steps, steps, own_groups, seed, kind.make)


def varied_runs(kinds, source):
    """With what only `steps` needs to vary, since it changes no move."""
    run = runs(kinds, source)
    if source.flag("channels_last"):
        kernel = source.shape("kernel", 4, 4, 2, 3)
        run = replace(run, shapes=[kernel, *run.shapes[1:]], channels_last=True)
    if len(run.shapes) > 1 and source.flag("added"):
        run = replace(run, own_groups=True, added=True)
    return run


def steps(run):
    try:
        moves = run.moves(dtype=torch.float32)
    except Exception as error:
        return sf.fail(f"{run.name}_{type(error).__name__}", str(error))
    return run.expect(all(one.isfinite().all() for one in moves), "writes NaN or an infinity")


def foreach(run):
    batched, plain = run.having(foreach=True).move(), run.having(foreach=False).move()
    run.expect_same(batched, plain, "with foreach=False")


def maximize(run):
    mirrored = run.move(lambda step: [-one for one in run.gradients(step)])
    run.expect_same(run.having(maximize=True).move(), mirrored, "if minimizing the negated loss")


def resumes(run):
    for dtype in (torch.float32, torch.bfloat16):
        resumed = run.move(dtype=dtype, saved_at=run.steps // 2)
        run.expect_same(resumed, run.move(dtype=dtype), f"in an unbroken run in {dtype}", share=0)


def rate(run):
    """The last group follows its own rate, which a schedule has set to next to nothing."""

    def slow_down(optimizer):
        optimizer.param_groups[-1]["lr"] *= 1e-12

    # These say that the decay, or the step, is not scaled by the rate.
    sf.assume(not (run.options.get("fixed_decay") or run.options.get("unscaled_wd")))
    last = slice(-run.values(0)[-1].numel(), None)
    usual, slow = run.move()[last].norm(), run.move(prepare=slow_down)[last].norm()
    sf.assume(usual > 0)
    run.expect(slow < usual / 10, f"moves by {usual:.3g}, and by {slow:.3g} at 1e-12 of the rate")


def decay(run, option="weight_decay"):
    """A penalty on the weights pulls them in, against gradients that push them out gently."""
    sf.assume("fixed_decay" not in run.options)  # With no rate to scale it, this much overshoots.
    sf.assume("constraint" not in run.options)  # SCION's takes the place of the decay.
    run = replace(run, steps=8, first_steps=[0] * len(run.shapes))
    starts = run.values(0)

    def outwards(step):
        return [-at * one.abs() / 100 for at, one in zip(starts, run.gradients(step), strict=True)]

    change = run.having(**{option: 0.5}).move(outwards) - run.having(**{option: 0.0}).move(outwards)
    pull = change @ torch.cat([one.flatten() for one in starts])
    run.expect(pull < 0, f"{option}=0.5 {'changes nothing' if pull == 0 else 'grows the weights'}")


def amsgrad(run, option):
    """Keeping the largest second moment changes no first step, and those after a large gradient."""
    run = replace(run, first_steps=[0] * len(run.shapes))
    sf.assume("mars_type" not in run.options)  # The others have no second moment.
    on, off = run.having(**{option: True}), run.having(**{option: False})
    first = [replace(one, steps=1).move() for one in (on, off)]
    run.expect_same(*first, f"in a first step without {option}")

    def fading(step):
        return [one / (100 if step else 1) for one in run.gradients(step)]

    later = [replace(one, steps=30).move(fading) for one in (on, off)]
    run.expect(not torch.equal(*later), f"{option} changes nothing in 30 steps")


def scale(run):
    """For a rule that divides by the size of the gradient, the loss may have any scale."""
    run = replace(run, steps=min(run.steps, 2), first_steps=[0] * len(run.shapes))
    small, large = (
        run.move(lambda step, by=by: [by * one for one in run.gradients(step)])
        for by in (1 / 16, 1 / 4)
    )
    run.expect_same(large, small, "for a quarter of the loss")


def check(law, kinds, *, taking=None, cases_each=15, **bounds):
    """Searches the classes, or those that have the option `taking`."""
    kinds = {name: one for name, one in kinds.items() if taking is None or taking in one.defaults}
    draw = partial(varied_runs if law is steps else runs, kinds, **bounds)
    sf.check(law, draw, cases=cases_each * len(kinds))


def check_empty_parameter(kinds):
    """As the weight of `Linear(0, n)`, or of a layer that was pruned to nothing."""

    def draw(source):
        name = draw_class(kinds, source)
        shape = list(
            source.shape("shape", max(1, kinds[name].ranks[0]), kinds[name].ranks[1], 1, 3)
        )
        shape[source.integer("empty_axis", 0, len(shape) - 1)] = 0
        source.note("rank", len(shape))
        return name, shape

    def step_twice(name, shape):
        run = Run(name, {}, [(2, 2), (2, 2)], [0, 0], 2, False, 0, kinds[name].make)
        run.moves()
        try:
            replace(run, shapes=[shape, (2, 2)]).moves()
        except Exception as error:
            # One label, since each class that reduces over the parameter fails in its own words.
            sf.fail("empty", f"{type(error).__name__}: {error}")

    sf.check(step_twice, draw, cases=5 * len(kinds))
