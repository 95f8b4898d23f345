"""The truncated log-partition written from its definition, in vectorised numpy under autograd."""

import autograd.numpy as np
from autograd import value_and_grad
from autograd.tracer import getval


def logsumexp(values, axis):
    peak = np.max(getval(values), axis, keepdims=True)
    return np.log(np.sum(np.exp(values - peak), axis, keepdims=True)) + peak


def normalised(logs, axis):
    return logs - logsumexp(logs, axis)


def line_sweep(base, facing, edges, rho):
    """Log-messages along the first axis, with all lanes at once: (length, K, lanes)."""
    messages = [np.zeros(base.shape[1:])]
    for place in range(len(edges)):
        cavity = base[place] + rho * messages[-1] + (rho - 1) * facing[place]
        messages.append(normalised(logsumexp(cavity[:, None] + edges[place] / rho, 0)[0], 0))
    return np.stack(messages)


def both_ways(base, backward, edges, rho):
    forward = line_sweep(base, backward, edges, rho)
    return forward, line_sweep(base[::-1], forward[::-1], np.swapaxes(edges[::-1], 1, 2), rho)[::-1]


def log_partition(nodes, tables, kinds, rho, iterations, dual):
    def turned(array):
        return np.swapaxes(array, 0, 2)

    nodes = np.swapaxes(nodes, 1, 2)  # (H, K, W)
    chosen = np.eye(len(tables))[kinds]
    across = np.einsum("yxn,nkj->xkjy", chosen[0, :, :-1], tables)
    along = np.einsum("yxn,nkj->ykjx", chosen[1, :-1], tables)
    down = up = np.zeros(nodes.shape)
    right = left = turned(down)
    for _ in range(iterations):
        right, left = both_ways(turned(nodes + rho * (down + up)), left, across, rho)
        down, up = both_ways(nodes + rho * turned(right + left), up, along, rho)
    logs = normalised(nodes + rho * (turned(right + left) + down + up), 1)
    value = np.sum(np.exp(logs) * (nodes - logs))
    for own, forward, backward, edges in ((turned(logs), right, left, across), (logs, down, up, along)):
        joint = normalised((own - backward)[:-1, :, None] + (own - forward)[1:, None] + edges / rho, (1, 2))
        beliefs = np.exp(joint)
        value = value + np.sum(beliefs * (edges - rho * joint))
        for end, message, other in ((own[:-1], backward[:-1], 2), (own[1:], forward[1:], 1)):
            value = value + rho * np.sum(np.exp(end) * end)
            if dual:
                value = value + rho * np.sum((np.sum(beliefs, other) - np.exp(end)) * (end - message))
    return value


def value_and_slopes(potentials, rho, iterations, dual):
    function = value_and_grad(lambda pair: log_partition(*pair, potentials.kinds, rho, iterations, dual))
    return function((potentials.nodes, potentials.tables))
