"""Read a setting from the environment."""

import os

from django.core.exceptions import ImproperlyConfigured


def number(name: str, default: float) -> float:
    try:
        value = float(os.environ.get(name) or default)
    except ValueError:
        value = 0
    if not 0 < value < 1e9:
        raise ImproperlyConfigured(f"{name} must be a number above 0.")
    return value
