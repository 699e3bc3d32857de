"""HQ's errors. Each message is a sentence that names the cause and says what to do next."""


class HQError(Exception):
    """The root. Its text is shown to a person or an agent as it is, with no traceback."""


class Refused(HQError):
    """A rule forbids this, or the input is wrong. Nothing was changed."""


class Superseded(Refused):
    """The caller's lease has ended, so it may no longer write."""


class Unavailable(HQError):
    """Something that HQ stands on failed. No agent is to blame, and a later try may work."""
