"""The list of files. A thumbnail is made when its row is first seen, and shows the parse once there is one."""

from collections.abc import Callable

from PySide6.QtCore import QAbstractListModel, QObject, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QListView

from scumble.arrays import Array, Labels
from scumble.display import Picture, picture_of
from scumble.project.catalogue import ImageEntry, by_file
from scumble_app.window.loader import Loader
from scumble_app.window.pictures import argb_table, to_qimage
from scumble_app.window.theme import untinted
from scumble_app.window.widgets import ROOT, Index

THUMBNAIL = QSize(88, 64)


class ImageRows(QAbstractListModel):
    def __init__(self, read: Callable[[ImageEntry], Array], parent: QObject) -> None:
        super().__init__(parent)
        self.files: list[list[ImageEntry]] = []  # each file's planes
        self.loader = Loader(self)
        self._read = read
        self._marks: dict[str, set[int]] = {}
        self._ranks: dict[int, int] = {}
        self._table = argb_table({})
        self._pictures: dict[int, Picture | None] = {}
        self._parses: dict[int, Labels] = {}
        self._thumbnails: dict[int, QIcon] = {}

    def set_images(self, images: list[ImageEntry]) -> None:
        self.beginResetModel()
        self.files = by_file(images)
        self._pictures = {key: picture for key, picture in self._pictures.items() if picture is not None}
        self.endResetModel()

    def row_of(self, image: ImageEntry) -> int:
        return next((row for row, planes in enumerate(self.files) if planes[0].id <= image.id <= planes[-1].id), -1)

    def set_marks(self, marks: dict[str, set[int]], colours: dict[int, str]) -> None:
        """`marks` has, for each word, the ids of the images that it is true of."""
        if (marks, table := argb_table(colours)) != (self._marks, self._table):
            self._marks, self._table = marks, table
            self._redraw()

    def set_ranks(self, ranks: dict[int, int]) -> None:
        if ranks != self._ranks:
            self._ranks = ranks
            self._redraw()

    def set_parse(self, image_id: int, parse: Labels) -> None:
        self._parses[image_id] = parse
        self._redraw(image_id)

    def clear_parses(self) -> None:
        if self._parses:
            self._parses.clear()
            self._redraw()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.files)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        planes = self.files[index.row()]
        image = planes[0]
        if role == Qt.ItemDataRole.DisplayRole:
            size = f"{image.width} \u00d7 {image.height}" + f", {len(planes)} planes" * (len(planes) > 1)
            ids = {plane.id for plane in planes}
            words = [word for word, marked in self._marks.items() if ids & marked]
            words += [f"no. {rank} to paint" for rank in sorted(self._ranks[i] for i in ids & self._ranks.keys())[:1]]
            return f"{image.path.name}\n{size}\n{', '.join(words)}"
        if role == Qt.ItemDataRole.DecorationRole:
            if image.id not in self._thumbnails:
                self._thumbnails[image.id] = self._thumbnail(image)
            return self._thumbnails[image.id]
        return None

    def _thumbnail(self, image: ImageEntry) -> QIcon:
        def arrived(picture: Picture) -> None:
            self._pictures[image.id] = picture
            self._redraw(image.id)

        if image.id not in self._pictures:
            self._pictures[image.id] = None
            # A file that cannot be read is explained on the canvas, when it is chosen.
            self.loader.run(lambda: picture_of(_reduced(self._read(image))), arrived, lambda _: None)
        thumbnail = QPixmap(THUMBNAIL)
        thumbnail.fill(Qt.GlobalColor.transparent)
        layers = (self._pictures[image.id], None, 1.0), (self._parses.get(image.id), self._table, 0.5)
        with QPainter(thumbnail) as painter:
            for layer, table, opacity in layers:
                if layer is not None:
                    mode = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
                    small = to_qimage(layer, table).scaled(THUMBNAIL, *mode)
                    painter.setOpacity(opacity)
                    painter.drawImage(thumbnail.rect().center() - small.rect().center(), small)
        return untinted(thumbnail)

    def _redraw(self, image_id: int | None = None) -> None:
        self._thumbnails.clear() if image_id is None else self._thumbnails.pop(image_id, None)
        self.dataChanged.emit(self.index(0), self.index(len(self.files) - 1))


def image_view(rows: ImageRows) -> QListView:
    view = QListView()
    view.setModel(rows)
    view.setIconSize(THUMBNAIL)
    view.setUniformItemSizes(True)
    view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return view


def _reduced(array: Array) -> Array:
    stride = max(1, max(array.shape[:2]) // (2 * THUMBNAIL.width()))
    return array[::stride, ::stride]
