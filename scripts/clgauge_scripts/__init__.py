"""Presents clgauge result files. Nothing here measures or decides."""
