"""Training, live updates, and the hint of what to do next."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from scumble.arrays import Floats
from scumble.history import Iteration, Run
from scumble.project.runs import KEPT_IN_VIEW
from scumble.settings import Settings
from scumble_app.window.settings_dialog import SettingsDialog

if TYPE_CHECKING:
    from scumble.model import Model
    from scumble.training import Step
    from scumble_app.window.workspace import Commands, Workspace

PAUSE = 60  # milliseconds without a stroke before a live update starts


class Learning(QObject):
    changed = Signal()  # the model, or the iteration that is shown
    adopted = Signal()  # in the same event in which `model` is replaced, so that nothing sees the two out of step

    def __init__(self, space: "Workspace") -> None:
        super().__init__(space)
        self._space, self._document, self._panels, self._engine = space, space.document, space.panels, space.engine
        self.settings = space.document.project.settings()
        self.training = self.is_live = False
        self.model: Model | None = None  # that the overlay comes from
        self.runs: list[Run] = []
        self._chosen: Iteration | None = None
        self._followed: tuple[int, Settings] | None = None  # the revision and settings of the last live update
        self._pause = QTimer(self, singleShot=True, interval=PAUSE)
        self._pause.timeout.connect(self._follow)
        self._engine.progressed.connect(self._progressed)
        self._engine.stepped.connect(self._stepped)
        self._engine.adopted.connect(self._adopted)
        self._engine.training_ended.connect(self._training_ended)
        self._engine.idle.connect(self.rest)
        self._panels.plots.clicked.connect(self._choose_iteration)
        space.painting.began.connect(self._pause.stop)
        space.changed.connect(self._refresh)
        self._read_runs()

    def commands(self) -> "Commands":
        return {"train": self._train, "stop": self._stop, "live": self._refresh, "settings": self._edit_settings}

    def close(self) -> None:
        self._pause.stop()
        self._space.action["live"].setChecked(False)

    def iteration(self) -> Iteration | None:
        """The one whose parse is shown. A live model belongs to none."""
        return self._chosen or (self.runs[0].iterations[self.runs[0].best] if self.runs and not self.is_live else None)

    def chosen_weights(self) -> Floats | None:
        return self._chosen.weights if self._chosen else None

    def out_of_date(self) -> bool:
        """Whether the stored model is older than the labels or the settings."""
        return bool(self.runs) and (self.runs[0].revision, self.runs[0].settings) != self._state()

    def rest(self) -> None:
        if not self.training:
            self._panels.progress.hide()
        self._show_state()

    def _state(self) -> tuple[int, Settings]:
        return self._document.project.labels.revision(), self.settings

    def _train(self) -> None:
        if self._space.all_saved():
            self.training, self._chosen, self._followed = True, None, self._state()
            self._panels.show_notice("")
            self._engine.train(self.settings)
            self._space.browsing.look_ahead()
            self._show_state()

    def _stop(self) -> None:
        self._pause.stop()
        self._engine.stop()

    def _follow(self) -> None:
        if not self._document.unsaved:
            self._followed = self._state()
            self._panels.show_notice("")
            self._engine.refit(self.settings)

    def _edit_settings(self) -> None:
        def accepted() -> None:
            self.settings = dialog.settings()
            self._space.edit(self._document.project.put_settings, self.settings)

        channels = max((image.channels for image in self._document.images), default=1)
        dialog = SettingsDialog(self._panels, self.settings, channels)
        dialog.accepted.connect(accepted)
        dialog.open()

    def _choose_iteration(self, number: int) -> None:
        if self.runs and not self.training:
            run = self.runs[0]
            number = max(0, min(number, len(run.iterations) - 1))
            if self.is_live:
                self._space.action["live"].setChecked(False)
                self._followed = None
                self._engine.return_to_trained()
            self._chosen = None if number == run.best else run.iterations[number]
            self.changed.emit()
            self._show_state()

    def _progressed(self, stage: str, done: int, total: int) -> None:
        self._panels.show_progress(stage, done, total)
        self._space.enable(stop=True)

    def _stepped(self, step: "Step") -> None:
        if not step.latest.iteration:
            self._read_runs()
            return
        # Reading the runs again at every step would take ever longer.
        earlier = self.runs[0].iterations[: step.latest.iteration]
        self.runs[0] = self.runs[0]._replace(best=step.best, iterations=[*earlier, step.latest])
        self._panels.plots.show_runs(self.runs)

    def _read_runs(self) -> None:
        self.runs = self._document.project.runs.recent(KEPT_IN_VIEW)
        self._panels.plots.show_runs(self.runs)

    def _adopted(self, model: "Model", live: bool) -> None:
        self.model, self.is_live = model, live
        if live:
            self._chosen = None
        self.adopted.emit()
        self.changed.emit()
        self._show_state()

    def _training_ended(self) -> None:
        self.training = False
        self._read_runs()  # another program may have trained meanwhile
        self.rest()
        self._refresh()

    def _refresh(self) -> None:
        current = self._followed == self._state() or (self.runs and not self.is_live and not self.out_of_date())
        if self._space.action["live"].isChecked() and not (current or self.training or self._space.painting.drawing):
            self._pause.start()
        self._show_state()

    def _show_state(self) -> None:
        iteration = self.iteration()
        self._panels.plots.mark(iteration.iteration if iteration else None)
        self._panels.status.setText(self._hint())
        self._space.enable(train=not self.training, stop=self.training or not self._panels.progress.isHidden())

    def _hint(self) -> str:
        document, tests = self._document, self._space.browsing.tests
        if document.unsaved:
            return "Not saved. Keep your strokes with File > Save project as."
        if self.training:
            return "Training. You can go on painting: new strokes count the next time."
        if len(document.classes) < 2:
            return "Add a class (N) for each kind of thing in the images, the background too."
        if not document.project.labels.painted() - tests:
            return "Choose a class and paint a stroke on it. Do that for each class, then press Train."
        if self.is_live and (self._followed == self._state() or self._space.action["live"].isChecked()):
            return "Live preview. Press Train to score it and to keep it for export."
        if not self.runs:
            return "Press Train when each class has a stroke. Strokes are saved as you paint."
        if self._chosen:
            return f"Showing iteration {self._chosen.iteration}. The model keeps iteration {self.runs[0].best}."
        if self.out_of_date() or self.is_live:
            return "The labels or settings have changed, so the parse and plots are out of date. Press Train."
        if self._space.viewing.layers and not self._space.viewing.complete:
            return "The overlay is not yet that of the present model."
        accuracy = self.runs[0].iterations[self.runs[0].best].accuracy
        if accuracy is None:
            return "Trained. The strokes are too small to hold any out, so there is no accuracy to plot."
        scored_on = self.runs[0].settings.scored_on
        return f"Trained: {accuracy:.1%} right on {scored_on} strokes. Paint over mistakes and train again."
