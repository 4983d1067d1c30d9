"""The array format that every library's trees are read into."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from audit.arrays import Bools, Floats, Ints
from audit.models.links import Link, Refused
from audit.parallel import thread_map

Codes = NDArray[np.uint32]

# A value's code is one more than the number of its feature's thresholds below it, or its category.
# A gap's code is the largest, and a split that sends gaps left adds one, which wraps that code to zero.
GAP = 0xFFFFFFFF
GAPS_LEFT, CATEGORICAL, FLAG_BITS = 1, 2, 2
TEST, LIMIT, LEFT, RIGHT = range(4)  # a split's fields; TEST is its feature, shifted past the flags


@dataclass(frozen=True)
class Nodes:
    """What a reader collects: all trees' nodes in a row, each tree's root first.

    A row goes left if its value is at most the threshold, or is among the node's `categories`.
    """

    sizes: Sequence[int]  # of each tree
    left: NDArray[np.integer[Any]]  # counted within the tree; negative at a leaf
    right: NDArray[np.integer[Any]]
    feature: NDArray[np.integer[Any]]
    threshold: Floats
    gaps_left: Bools
    value: Floats  # (nodes, width): what a leaf adds to `width` raw scores in a row
    first_output: Sequence[int] | Ints | None = None  # of each tree; by default zero
    categories: dict[int, Sequence[int]] = field(default_factory=dict)


class Arrays(NamedTuple):
    """What a kernel reads. Nodes are numbered with all splits first, so `node - len(splits)` is a leaf."""

    splits: Codes  # (splits, 4). At a categorical one, LIMIT is where its set starts in `sets`
    sets: Codes  # each is its number of 32-bit words, then those words
    leaves: Floats  # (leaves, width)
    roots: Ints
    sizes: Ints  # each tree's number of splits, which follow its root
    first_output: Ints
    depth: int

    def only(self, trees: Ints) -> "Arrays":
        return self._replace(
            roots=self.roots[trees], sizes=self.sizes[trees], first_output=self.first_output[trees]
        )


class Ensemble:
    """Raw scores are `offset` plus one leaf of each tree, and `link` turns them into predictions.

    `numbers(inputs, features)` gives those features of the estimator's inputs as the library compares
    them: (rows, features), with NaN for a gap and a whole number for a category. Feature f comes from
    input column `columns[f]`, by default f. `precision` is the type in which the library adds leaves.
    """

    def __init__(
        self,
        nodes: Nodes,
        offset: Floats,
        link: Link,
        numbers: Callable[[Any, Ints], Floats],
        *,
        precision: type[np.floating[Any]] = np.float64,
        columns: Ints | None = None,
    ) -> None:
        self.offset, self.link, self._numbers = offset, link, numbers
        self.epsilon = float(np.finfo(precision).eps)
        sizes = np.asarray(nodes.sizes, dtype=np.intp)
        starts, inner = sizes.cumsum() - sizes, nodes.left >= 0
        at = np.flatnonzero(inner)
        counts = np.diff(np.searchsorted(at, starts), append=len(at))
        tree = np.repeat(np.arange(len(sizes)), counts)
        children = np.stack([nodes.left[at], nodes.right[at]], axis=1)
        first_output = np.zeros_like(sizes) if nodes.first_output is None else np.array(nodes.first_output)
        # The kernels check no bounds, so nothing that a file says is taken on trust.
        if not (
            len(sizes)
            and sizes.min() > 0
            and sizes.sum() == len(inner) == len(nodes.value)
            and ((children > 0) & (children < sizes[tree, None])).all()
            and np.bincount((children := children + starts[tree, None]).ravel(), minlength=1).max() <= 1
            and (nodes.feature[at] >= 0).all()
            and first_output.shape == sizes.shape
            and 0 <= first_output.min() <= first_output.max() <= len(offset) - nodes.value.shape[1]
        ):
            raise Refused("its trees are not in a form that we know")

        number = np.where(inner, inner.cumsum() - 1, len(at) + (~inner).cumsum() - 1)
        splits = np.empty((len(at), 4), dtype=np.uint32)
        splits[:, LEFT:] = number[children]
        gaps_left = nodes.gaps_left[at].astype(np.uint32)
        self._rank(splits, nodes.feature[at], nodes.threshold[at])
        splits[:, TEST] |= gaps_left * GAPS_LEFT
        splits[:, LIMIT] += gaps_left
        sets = self._pack(splits, {int(number[node]): held for node, held in nodes.categories.items()})
        roots = number[starts]
        leaves = np.ascontiguousarray(nodes.value[~inner], dtype=float)
        self.arrays = Arrays(
            splits, sets, leaves, roots, counts, first_output.astype(np.intp), _depth(splits, roots)
        )
        self.columns = self.features if columns is None else columns[self.features]

    def _rank(self, splits: Codes, feature: NDArray[Any], threshold: Floats) -> None:
        """Number the features in use, and replace each threshold by its rank within its feature."""
        order = np.argsort(feature.astype(np.min_scalar_type(feature.max(initial=0))), kind="stable")
        self.features, firsts = np.unique(feature[order].astype(np.intp), return_index=True)
        self._thresholds: list[Floats] = []
        for index, group in enumerate(np.split(order, firsts)[1:]):
            thresholds, ranks = np.unique(threshold[group], return_inverse=True)
            self._thresholds.append(thresholds)
            splits[group, TEST], splits[group, LIMIT] = index << FLAG_BITS, ranks + 1

    def _pack(self, splits: Codes, categories: dict[int, Sequence[int]]) -> Codes:
        self._categorical = np.zeros(len(self.features), dtype=bool)
        words: list[int] = []
        for split, held in categories.items():
            bits = [0] * (max(held, default=0) // 32 + 1)
            for category in held:
                bits[category // 32] |= 1 << category % 32
            splits[split, TEST] |= CATEGORICAL
            splits[split, LIMIT] = len(words)
            words += [len(bits), *bits]
            self._categorical[splits[split, TEST] >> FLAG_BITS] = True
        return np.array(words, dtype=np.uint32)

    def encode(self, inputs: Any) -> Codes:
        """(rows, features in use): the codes of the estimator's inputs."""
        numbers = self._numbers(inputs, self.features)
        codes = np.empty(numbers.shape, dtype=np.uint32, order="F")

        def fill(index: int) -> None:
            values = numbers[:, index]
            if self._categorical[index]:
                codes[:, index] = np.where((values >= 0) & (values < GAP - 1), values, GAP - 1)
            else:
                codes[:, index] = np.searchsorted(self._thresholds[index], values) + 1
            codes[np.isnan(values), index] = GAP

        thread_map(fill, range(len(self.features)))
        return np.ascontiguousarray(codes)


def _depth(splits: Codes, roots: Ints) -> int:
    depth, level = 0, roots
    while len(level := level[level < len(splits)]):
        depth, level = depth + 1, splits[level, LEFT:].ravel().astype(np.intp)
    return depth


def members_of(words: ArrayLike) -> list[int]:
    """The categories in a set that is held as the bits of 32-bit words."""
    bits = np.unpackbits(np.array(words, dtype="<u4").view(np.uint8), bitorder="little")
    return np.flatnonzero(bits).tolist()
