"""Datasets that are fit to publish."""
