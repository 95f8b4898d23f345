"""Small files of other programs, for the scenes."""

import json

import h5py
import numpy as np

from scenes import scene

LABELME = {
    "imagePath": "..\\images\\s0.png",
    "imageHeight": 96,
    "imageWidth": 128,
    "shapes": [
        {"label": "forêt", "shape_type": "circle", "points": [[40, 40], [50.5, 40]]},
        {"label": "bar", "shape_type": "rectangle", "points": [[110, 80], [90, 10]]},
        {"label": "bar", "shape_type": "linestrip", "points": [[0, 90], [30, 90], [30, 70]]},
        {"label": "__ignore__", "points": [[80, 15], [140, 15], [100, 25]]},
    ],
}
COCO = {
    "images": [{"id": 1, "file_name": "train/s1.png", "height": 96, "width": 128}],
    "categories": [{"id": 7, "name": "cell"}, {"id": 900, "name": "large id"}],
    "annotations": [
        {"image_id": 1, "category_id": 7, "segmentation": [[10, 10, 30, 10, 30, 20, 10, 20]]},
        {"image_id": 1, "category_id": 900, "segmentation": {"size": [96, 128], "counts": [4, 9, 96 * 128 - 13]}},
    ],
}


def square(low, high):
    return [[low, low], [high, low], [high, high], [low, high], [low, low]]


def feature(kind, coordinates, **properties):
    return {"type": "Feature", "geometry": {"type": kind, "coordinates": coordinates}, "properties": properties}


GEOJSON = {
    "type": "FeatureCollection",
    "features": [
        feature("Polygon", [square(10, 30), square(14, 18)], classification={"name": "Tumor", "color": [200, 0, 0]}),
        feature("LineString", [[5, 70], [60, 70]], classification={"name": "Stroma", "colorRGB": -6895466}),
        feature("Polygon", [square(0, 90)], objectType="annotation"),
    ],
}


def tags(axes):
    return json.dumps({"axes": [{"key": axis} for axis in axes]})


def write_ilp(path):
    """With its image inside, and with x before y, as older versions had it."""
    image, strokes, _ = scene(0)
    with h5py.File(path, "w") as file:
        file["workflowName"] = "Counting"
        file["Input Data/local_data/7"] = image.swapaxes(0, 1)
        info = {
            "axistags": tags("xyc"),
            "nickname": "scene",
            "filePath": "",
            "location": "ProjectInternal",
            "datasetId": "7",
        }
        file.create_group("Input Data/infos/lane0000/Raw Data").update(info)
        applet = file.create_group("PixelClassification")
        applet["LabelNames"], applet["LabelColors"] = np.array([b"ground", b"disc", b"bar"]), 255 * np.eye(3, dtype=int)
        applet["Bookmarks"] = np.void(b"(lp0\n.")
        values = ((np.searchsorted([2, 3, 6], strokes) + 1) % 4).astype(np.uint8)
        applet["LabelSets/labels000/block0000"] = values.T[4:, 8:, None]
        applet["LabelSets/labels000/block0000"].attrs["blockSlice"] = "[4:128,8:96,0:1]"
