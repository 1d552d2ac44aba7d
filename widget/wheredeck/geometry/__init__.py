"""Geometry columns: how they are recognised, converted and tested."""
