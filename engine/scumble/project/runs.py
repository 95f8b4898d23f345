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
                rows("REPLACE INTO facts VALUES ('settings', ?)", facts[0])
            figures = step.latest[:-1]
            weight_list = json.dumps(step.latest.weights.tolist())
            rows("INSERT INTO iterations VALUES (?, ?, ?, ?, ?, ?, ?, ?)", run, *figures, weight_list)
            rows("UPDATE runs SET best = ? WHERE id = ?", step.best, run)
        return int(run)

    def latest(self) -> Run | None:
        """The run that the model came from."""
        for run, revision, best in self._database.rows(
            "SELECT runs.id, revision, best FROM runs JOIN model ON run = runs.id"
        ):
            rows = self._database.rows("SELECT * FROM iterations WHERE run = ? ORDER BY iteration", run)
            return Run(revision, best, [Iteration._make([*r[1:-1], np.array(json.loads(r[-1]))]) for r in rows])
        return None

    def model(self) -> "Model | None":
        """The stored cues, with the CRF weights of their run's best iteration."""
        for data, weights in self._database.rows(
            "SELECT data, weights FROM model JOIN runs ON model.run = runs.id "
            "JOIN iterations ON iterations.run = runs.id AND iteration = best"
        ):
            from scumble.files.model import decode_model

            model = decode_model(data, str(self._database.path))
            return replace(model, weights=np.array(json.loads(weights), float).reshape(model.weights.shape))
        return None
