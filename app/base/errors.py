"""Errors that are told to the user: one line from a command, a status and a `detail` by REST."""


class UserError(Exception):
    status = 400


class NotSignedIn(UserError):
    status = 401


class Forbidden(UserError):
    status = 403


class NotFound(UserError):
    status = 404


class Conflict(UserError):
    status = 409


class NotEnoughData(Conflict):
    """The message says how much is missing and how to get it."""


class TooLarge(UserError):
    status = 413


class BadInput(UserError):
    status = 422


class TooManyRequests(UserError):
    status = 429


class Unavailable(UserError):
    status = 503
