"""The ways in which GitHub says no."""


class Refused(Exception):
    """Raised to a person, or sent to a client as an error response."""

    def __init__(self, status, message, errors=None):
        super().__init__(f"{message}: {errors}" if errors else message)
        self.status, self.message, self.errors = status, message, errors


class Violation(Refused):
    """A refusal that no race can excuse, so it is also recorded as a fault."""


class MergeRefused(Refused):
    def __init__(self, reason):
        super().__init__(405, reason)
        self.reason = reason


def not_found():
    return Refused(404, "Not Found")


def invalid(resource, message, *, kind=Refused):
    errors = [{"resource": resource, "code": "custom", "message": message}]
    return kind(422, "Validation Failed", errors)


def limit(resource, name, value, most):
    if value is not None and len(value) > most:
        raise invalid(resource, f"{name} is too long (maximum is {most})", kind=Violation)


def require_body(resource, body):
    if not body.strip():
        raise invalid(resource, "body cannot be blank", kind=Violation)
    limit(resource, "body", body, 65_536)
