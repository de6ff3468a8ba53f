"""Bring tasks in from JSON files, zips, upstream's storage and the IGLU dataset."""
