"""Alpha-expansion with Robust P^N segments (Kohli, Ladicky and Torr 2009).

In a move towards class alpha, a segment costs `min(ceiling, slope * pixels that are not alpha)` plus
`min(ceiling, slope * pixels outside its present dominant class)`, less a constant. Each of the two
terms is one auxiliary node. In the cut, the sink's side switches to alpha.
"""

from typing import NamedTuple

import maxflow
import numpy as np

from scumble.arrays import Array, Floats, Ints, Labels
from scumble.crf.graph import Graph
from scumble.kernels import kernel


class Tally(NamedTuple):
    """Sums over the present labels, kept from move to move so that a move costs little where it changes little."""

    held: Floats  # (N,) the most that a node could save by leaving its class
    counts: Ints  # (S, K) pixels of each segment and class
    totals: Ints  # (S,)


def minimise(graph: Graph, labels: Labels, sweeps: int) -> None:
    """Improve the nodes' `labels` in place, until no move helps or each class has had `sweeps` turns."""
    classes = len(graph.costs)
    settled, tally = 0, tally_of(graph, labels)
    for turn in range(sweeps * classes):
        settled = 1 if expand(graph, labels, tally, turn % classes) else settled + 1
        if settled == classes:
            break


def tally_of(graph: Graph, labels: Labels) -> Tally:
    held, counts = np.empty(len(labels)), graph.frozen.copy()
    _enter(graph, labels, held, counts, np.arange(len(labels), dtype=np.uint32))
    return Tally(held, counts, counts.sum(1))


def expand(graph: Graph, labels: Labels, tally: Tally, alpha: int) -> bool:
    """Make the best move in which nodes switch to `alpha`, in place. Returns whether any did."""
    free = _candidates(graph, labels, tally, alpha)
    if not len(free):
        return False
    switching, tails, heads, forward, backward = _network(graph, labels, tally, alpha, free)
    cut = maxflow.GraphFloat(len(switching), len(tails))
    ids = cut.add_nodes(len(switching))
    cut.add_grid_tedges(ids, np.maximum(switching, 0), np.maximum(-switching, 0))
    if len(tails):
        cut.add_edges(tails, heads, forward, backward)
    cut.maxflow()
    switched = free[cut.get_grid_segments(ids[: len(free)])]
    _switch(graph, labels, tally, alpha, switched)
    return len(switched) > 0


@kernel
def _enter(graph: Graph, labels: Labels, held: Floats, counts: Ints, nodes: Ints) -> None:
    costs, _, _, _, degrees, pairwise, sizes, segments, _, slopes, _ = graph
    for node in nodes:
        own = labels[node]
        held[node] = costs[own, node] + degrees[node] * pairwise[own] + slopes[segments[node]] * sizes[node]
        counts[segments[node], own] += sizes[node]


@kernel
def _switch(graph: Graph, labels: Labels, tally: Tally, alpha: int, nodes: Ints) -> None:
    for node in nodes:
        tally.counts[graph.segments[node], labels[node]] -= graph.sizes[node]
        labels[node] = alpha
    _enter(graph, labels, tally.held, tally.counts, nodes)


@kernel
def _candidates(graph: Graph, labels: Labels, tally: Tally, alpha: int) -> Ints:
    """The nodes that may switch. Leaving the others out is exact, and removes most of the graph.

    A node stays if switching would not pay even when every undecided node switched with it. Each
    node that stays makes switching dearer for its neighbours and its segment, so the proof spreads.
    """
    costs, starts, neighbours, strengths, degrees, pairwise, sizes, segments, _, slopes, ceilings = graph
    count = len(labels)
    held, offered = tally.held, costs[alpha]
    price = np.zeros(count)
    state = np.empty(count, np.uint8)  # 0 stays or is alpha, 1 undecided
    staying = tally.totals - tally.counts[:, alpha]
    free = np.empty(count + 1, np.uint32)
    free_count = 0
    # No branches in these loops: the processor cannot predict them.
    for node in range(count):
        state[node] = (labels[node] != alpha) & (offered[node] - degrees[node] * pairwise[alpha] < held[node])
    for node in range(count):
        free[free_count] = node
        free_count += state[node]
    for node in free[:free_count]:
        staying[segments[node]] -= sizes[node]
        price[node] = (
            offered[node] - degrees[node] * pairwise[alpha] - held[node] + slopes[segments[node]] * sizes[node]
        )
        for slot in range(starts[node], starts[node + 1]):
            other = neighbours[slot]
            stays = (state[other] == 0) & (labels[other] != alpha)
            price[node] += stays * strengths[slot] * _tension(pairwise, labels[node], labels[other], alpha)

    pending = np.empty(free_count + len(neighbours) + 1, np.uint32)
    while True:
        for index in range(free_count):
            pending[index] = free[index]
        top = free_count
        while top:
            top -= 1
            node = pending[top]
            segment = segments[node]
            winnable = slopes[segment] * staying[segment] < ceilings[segment]
            if not state[node] or price[node] < winnable * slopes[segment] * sizes[node]:
                continue
            state[node] = 0
            staying[segment] += sizes[node]
            for slot in range(starts[node], starts[node + 1]):
                other = neighbours[slot]
                price[other] += strengths[slot] * _tension(pairwise, labels[other], labels[node], alpha)
                pending[top] = other
                top += state[other] & (price[other] >= 0)
        before, free_count = free_count, 0
        for index in range(before):
            free[free_count] = free[index]
            free_count += state[free[index]]
        if free_count >= 0.9 * before:
            return free[:free_count]


@kernel
def _tension(pairwise: Floats, first: int, second: int, alpha: int) -> float:
    """V(first, alpha) + V(alpha, second) - V(first, second) for two classes other than alpha."""
    return 2 * (pairwise[alpha] + pairwise[first] * (first == second))  # type: ignore[no-any-return]


@kernel
def _network(
    graph: Graph, labels: Labels, tally: Tally, alpha: int, free: Ints
) -> tuple[Array, Array, Array, Array, Array]:
    """The cut for a move of the `free` nodes: each node's cost of switching, then the edges."""
    costs, starts, neighbours, strengths, _, pairwise, sizes, segments, frozen, slopes, ceilings = graph
    place = np.full(len(labels), -1, np.int32)
    room = 2 * len(free)
    for index in range(len(free)):
        place[free[index]] = index
        room += starts[free[index] + 1] - starts[free[index]]
    counts, movable = tally.counts, np.zeros(len(frozen))
    for node in free:
        movable[segments[node]] += sizes[node]

    switching = np.zeros(len(free) + 2 * len(frozen))
    # Each segment's two terms: the auxiliary node, or absent if constant, or linear if never truncated.
    absent, linear = -1, -2
    joining = np.full(len(frozen), absent, np.int32)
    leaving = np.full(len(frozen), absent, np.int32)
    dominant = np.zeros(len(frozen), np.int32)
    used = len(free)
    for segment in range(len(frozen)):
        if not movable[segment] or not slopes[segment]:
            continue
        total = tally.totals[segment]
        for k in range(len(pairwise)):
            if counts[segment, k] > counts[segment, dominant[segment]]:
                dominant[segment] = k
        reach = slopes[segment] * movable[segment]
        spare = ceilings[segment] - slopes[segment] * (total - counts[segment, alpha] - movable[segment])
        if spare >= reach:
            joining[segment] = linear
        elif spare > 0:
            joining[segment], switching[used] = used, -spare
            used += 1
        spare = ceilings[segment] - slopes[segment] * (total - counts[segment, dominant[segment]])
        if spare >= reach:
            leaving[segment] = linear
        elif spare > 0 and dominant[segment] != alpha:
            leaving[segment], switching[used] = used, spare
            used += 1

    tails, heads = np.empty(room, np.int32), np.empty(room, np.int32)
    forward, backward = np.empty(room), np.empty(room)
    edges = 0
    for index in range(len(free)):
        node = free[index]
        own = labels[node]
        change = costs[alpha, node] - costs[own, node]
        for slot in range(starts[node], starts[node + 1]):
            other = neighbours[slot]
            change -= strengths[slot] * (pairwise[own] + pairwise[alpha])
            if labels[other] == alpha:
                continue
            tension = strengths[slot] * _tension(pairwise, own, labels[other], alpha)
            change += tension if place[other] < 0 else tension / 2
            if place[other] > index:
                tails[edges], heads[edges] = index, place[other]
                forward[edges] = backward[edges] = tension / 2
                edges += 1
        segment = segments[node]
        share = slopes[segment] * sizes[node]
        if joining[segment] == linear:
            change -= share
        elif joining[segment] != absent:
            tails[edges], heads[edges], forward[edges], backward[edges] = index, joining[segment], share, 0.0
            edges += 1
        if own == dominant[segment] and leaving[segment] == linear:
            change += share
        elif own == dominant[segment] and leaving[segment] != absent:
            tails[edges], heads[edges], forward[edges], backward[edges] = leaving[segment], index, share, 0.0
            edges += 1
        switching[index] = change
    return switching[:used], tails[:edges], heads[:edges], forward[:edges], backward[:edges]
