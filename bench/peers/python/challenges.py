"""The shrinking challenges for Hypothesis. ../challenges.cpp has the same conditions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from hypothesis import assume
from hypothesis import strategies as st

Term = int | tuple[str, "Term", "Term"]
Heap = tuple[int, "Heap", "Heap"] | None
#: The input as text, if it fails.
Counterexample = str | None

HIGHEST = 2**31 - 1
LONGEST = 100
INTEGERS = st.integers(-HIGHEST - 1, HIGHEST)


def shown_if(fails: bool, value: object) -> Counterexample:
    return str(value) if fails else None


def sum_in_16_bits(items: list[int]) -> int:
    return (sum(items) + 2**15) % 2**16 - 2**15


def bound5(lists: tuple[list[int], ...]) -> Counterexample:
    return shown_if(sum_in_16_bits([sum(items) for items in lists]) >= 1280, sorted(lists))


def has_literal_zero_divisor(term: Term) -> bool:
    if isinstance(term, int):
        return False
    return (term[0] == "/" and term[2] == 0) or any(map(has_literal_zero_divisor, term[1:]))


def value_of(term: Term) -> int:
    if isinstance(term, int):
        return term
    left, right = value_of(term[1]), value_of(term[2])
    return left + right if term[0] == "+" else left // right


def text_of(term: Term) -> str:
    return (
        str(term) if isinstance(term, int) else f"({text_of(term[1])}{term[0]}{text_of(term[2])})"
    )


def calculator(term: Term) -> Counterexample:
    assume(not has_literal_zero_divisor(term))
    try:
        value_of(term)
    except ZeroDivisionError:
        return text_of(term)
    return None


def coupling(items: list[int]) -> Counterexample:
    assume(all(item < len(items) for item in items))
    return shown_if(any(j != i and items[j] == i for i, j in enumerate(items)), items)


def deletion(pair: tuple[list[int], int]) -> Counterexample:
    items, index = pair
    assume(index < len(items))
    return shown_if(items.count(items[index]) > 1, pair)


@st.composite
def heaps(draw: st.DrawFn, least: int, room: int) -> Heap:
    if room == 0 or not draw(st.booleans()):
        return None
    value = draw(st.integers(least, HIGHEST))
    return value, draw(heaps(value, room // 2)), draw(heaps(value, room // 2))


def merged(a: Heap, b: Heap) -> Heap:
    if a is None or b is None:
        return a or b
    return merged(b, a) if b[0] < a[0] else (a[0], merged(a[2], b), a[1])


def right_first(heap: Heap) -> Iterator[int]:
    if heap is not None:
        yield from (heap[0], *right_first(heap[2]), *right_first(heap[1]))


def binheap(heap: Heap) -> Counterexample:
    if heap is None:
        return None
    values = [heap[0], *right_first(merged(heap[1], heap[2]))]
    return shown_if(values != sorted(values), sorted(values))


def lists(of: st.SearchStrategy[Any], most: int = LONGEST) -> st.SearchStrategy[list[Any]]:
    return st.lists(of, max_size=most)


Challenge = tuple[st.SearchStrategy[Any], Callable[[Any], Counterexample]]


def difference(least: int, most: int) -> Challenge:
    return (
        st.tuples(st.integers(1, HIGHEST), st.integers(1, HIGHEST)),
        lambda pair: shown_if(pair[0] >= 10 and least <= abs(pair[0] - pair[1]) <= most, pair),
    )


TERMS: st.SearchStrategy[Term] = st.deferred(
    lambda: INTEGERS | st.tuples(st.just("+"), TERMS, TERMS) | st.tuples(st.just("/"), TERMS, TERMS)
)
BOUNDED = lists(st.integers(-(2**15), 2**15 - 1), 10).filter(lambda x: sum_in_16_bits(x) < 256)

CHALLENGES: dict[str, Challenge] = {
    "reverse": (lists(INTEGERS), lambda x: shown_if(x != x[::-1], x)),
    "bound5": (st.tuples(*[BOUNDED] * 5), bound5),
    "large_union": (lists(lists(INTEGERS)), lambda x: shown_if(len(set().union(*x)) >= 5, x)),
    "calculator": (TERMS, calculator),
    "length_list": (
        st.integers(1, LONGEST).flatmap(
            lambda n: st.lists(st.integers(0, 1000), min_size=n, max_size=n)
        ),
        lambda x: shown_if(max(x) >= 900, x),
    ),
    "coupling": (lists(st.integers(0, 10)), coupling),
    "deletion": (st.tuples(lists(INTEGERS), st.integers(0, 10)), deletion),
    "distinct": (lists(INTEGERS), lambda x: shown_if(len(set(x)) >= 3, x)),
    "nested_lists": (
        lists(lists(st.just(0))),
        lambda x: shown_if(sum(map(len, x)) > 10, list(map(len, x))),
    ),
    "binheap": (heaps(0, 20), binheap),
    "difference_0": difference(0, 0),
    "difference_small": difference(1, 4),
    "difference_1": difference(1, 1),
}
