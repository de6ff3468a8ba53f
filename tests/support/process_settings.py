"""For processes that tests start: the product's settings, with the tests' quick password hash."""

from greenlands.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
