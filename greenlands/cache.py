"""Redis as a cache that is merely empty while Redis is down."""

import functools
from collections.abc import Callable
from typing import Any

import redis
from django.core.cache.backends.redis import RedisCache


def _or_else(method: Callable[..., Any], fallback: Callable[..., Any]) -> Any:
    @functools.wraps(method)
    def forgiving(cache: RedisCache, *args: Any, **kwargs: Any) -> Any:
        try:
            return method(cache, *args, **kwargs)
        except redis.RedisError:
            return fallback(*args, **kwargs)

    return forgiving


def _default(key: str, default: Any = None, version: int | None = None) -> Any:
    return default


def _not_done(*args: Any, **kwargs: Any) -> bool:
    return False


def _no_such_key(key: str, *args: Any, **kwargs: Any) -> int:
    raise ValueError(f"Key '{key}' not found.")


class ForgivingRedisCache(RedisCache):
    get = _or_else(RedisCache.get, _default)
    set = _or_else(RedisCache.set, _not_done)
    add = _or_else(RedisCache.add, _not_done)
    touch = _or_else(RedisCache.touch, _not_done)
    delete = _or_else(RedisCache.delete, _not_done)
    has_key = _or_else(RedisCache.has_key, _not_done)
    incr = _or_else(RedisCache.incr, _no_such_key)
