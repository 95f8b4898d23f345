"""Scumble's front ends: the command line and the window."""
