"""The forms in which parses and labels can be written. It imports nothing, for the sake of `scumble --help`."""

FORMATS = {
    "png": "Class ids as palette PNG (a stack as TIFF)",
    "tiff": "Class ids as TIFF, with the pixel size and map position",
    "masks": "One black and white mask for each class",
    "overlay": "Pictures of the classes over the image",
    "probabilities": "Each class's probability, as TIFF",
    "areas": "A table of each class's area",
    "objects": "A table of connected objects",
    "coco": "COCO JSON",
    "geojson": "GeoJSON for QuPath",
}
USUAL = ("png",)
LABEL_SUFFIXES = (".json", ".geojson", ".ilp")  # of annotations that can be imported
