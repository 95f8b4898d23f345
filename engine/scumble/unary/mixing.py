"""How much to trust each cue, judged on held-out strokes."""

import numpy as np

from scumble.arrays import Floats, Labels

PIXELS_PER_CLUE = 200  # neighbouring pixels of a stroke repeat each other
# How far a weight may stray from its usual value, as a share of that value.
SPREAD = 3.0
SPREAD_ON_ONE_IMAGE = 0.3  # pieces of the same strokes are a poor test of a cue


def fit_mixture(scores: Floats, classes: Labels, usual: Floats, spread: float = SPREAD) -> Floats:
    """Non-negative weights for (cues, N, K) log-scores that make their softmax fit `classes`.

    A few strokes are often told apart perfectly, so a prior holds the weights near `usual`.
    """
    from scipy.optimize import minimize

    if not len(classes):
        return usual
    scaled = np.ascontiguousarray((scores * usual[:, None, None].astype(np.float32)).transpose(0, 2, 1))
    right = scaled[:, classes, np.arange(len(classes))].sum(1, dtype=np.float64)
    flat = scaled.reshape(len(scaled), -1).astype(np.float64)

    def objective(shares: Floats) -> tuple[float, Floats]:
        logits = (shares @ flat).reshape(scaled.shape[1:])
        peak = logits.max(0)
        odds = np.exp(logits - peak)
        total = odds.sum(0)
        misfit = (np.log(total) + peak).sum() - shares @ right
        slope = flat @ (odds / total).ravel() - right
        drift = (shares - 1) / spread
        return misfit / PIXELS_PER_CLUE + drift @ drift / 2, slope / PIXELS_PER_CLUE + drift / spread

    bounds = [(0, None)] * len(usual)
    return np.asarray(usual * minimize(objective, np.ones(len(usual)), jac=True, bounds=bounds, tol=1e-5).x)
