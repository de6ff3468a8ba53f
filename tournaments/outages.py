"""Say so plainly when a page fails because nothing can be stored."""

import errno
import logging

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from greenlands.redaction import describe

logger = logging.getLogger(__name__)

_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES)


class OutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        disk_failed = isinstance(error, OSError) and error.errno in _CANNOT_WRITE
        if not (disk_failed or isinstance(error, OperationalError | InterfaceError)):
            return None
        logger.error("The database or the data folder cannot be used: %s", describe(error))
        page = render_to_string("503.html")
        return HttpResponse(page, status=503, headers={"Retry-After": "5"})
