"""The project: one SQLite file of images, classes, labels and runs."""
