"""The ways in that must work where `verify` or `strategies` names a user's own module. The API is in `verify`."""


class ClaimWarning(UserWarning):
    """A claim may not say what its author meant, or a path holds none."""
