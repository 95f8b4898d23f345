"""The project's runs of training, and the model of the latest one."""

import json
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

import numpy as np

from scumble.history import Iteration, Run
from scumble.project.database import Database
from scumble.settings import Settings

if TYPE_CHECKING:
    from scumble.model import Model
    from scumble.training import Step

KEPT_IN_VIEW = 4  # runs that the plots show together


class RunStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(self, run: int | None, step: "Step", settings: Settings, revision: int) -> int:
        """Save a step, so that a stopped run keeps its best model. The first step has no `run` yet."""
        from scumble.files.model import encode_model

        rows = self._database.rows
        data = encode_model(step.model) if run is None else None
        with self._database.transaction():
            if run is None:
                facts = json.dumps(asdict(settings)), revision, json.dumps(step.model.class_ids.tolist())
                run = rows("INSERT INTO runs VALUES (NULL, datetime(), ?, ?, ?, 0) RETURNING id", *facts)[0][0]
                rows("REPLACE INTO model VALUES (1, ?, ?)", run, data)
            latest = step.latest._replace(confusion=step.latest.confusion.round(1), roc=step.latest.roc.round(4))
            values = [json.dumps(value.tolist()) if isinstance(value, np.ndarray) else value for value in latest]
            rows(f"INSERT INTO iterations VALUES (?{', ?' * len(values)})", run, *values)
            rows("UPDATE runs SET best = ? WHERE id = ?", step.best, run)
        return int(run)

    def recent(self, count: int) -> list[Run]:
        """The run that the model came from, then those before it."""
        query = "SELECT id, settings, class_ids, revision, best FROM runs WHERE id <= (SELECT run FROM model)"
        runs = []
        for run, settings, class_ids, revision, best in self._database.rows(f"{query} ORDER BY id DESC LIMIT ?", count):
            rows = self._database.rows("SELECT * FROM iterations WHERE run = ? ORDER BY iteration", run)
            with self._database.decoding():
                fields = (
                    [np.array(json.loads(v), float) if isinstance(v, str) else v for v in row[1:]] for row in rows
                )
                ids = list(bytes(json.loads(class_ids)[:255]))
                runs.append(
                    Run(Settings(**json.loads(settings)), ids, revision, best, list(map(Iteration._make, fields)))
                )
                _check(runs[-1])
        return runs

    def model(self) -> "Model | None":
        """The stored cues, with the CRF weights of their run's best iteration."""
        for data, weights in self._database.rows(
            "SELECT data, weights FROM model JOIN runs ON model.run = runs.id "
            "JOIN iterations ON iterations.run = runs.id AND iteration = best"
        ):
            from scumble.files.model import decode_model

            model = decode_model(data, str(self._database.path))
            with self._database.decoding():
                return replace(model, weights=np.array(json.loads(weights), float).reshape(model.weights.shape))
        return None


def _check(run: Run) -> None:
    for number, each in enumerate(run.iterations):
        fits = each.iteration == number and each.confusion.shape in ((1, 0), (len(run.class_ids),) * 2)
        weights = np.isfinite(each.weights).all() and (run.settings.marginal or (each.weights >= 0).all())
        if not (fits and weights and (not each.roc.size or each.roc.shape[:2] == (len(run.class_ids), 2))):
            raise ValueError("an iteration does not fit its run")
