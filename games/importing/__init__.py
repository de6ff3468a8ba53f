"""Load a copy of upstream's storage."""
