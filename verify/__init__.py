"""lemmacheck: prove or refute the claims in theory papers.

>>> import verify
>>> verify.check("sqrt(a*b) <= (a + b)/2", assume=["a >= 0", "b >= 0"]).verdict
'proved'
"""

TYPE_CHECKING = False  # importing `typing` would double the time that `verify --help` takes
if TYPE_CHECKING:
    from verify.api import (
        Checked,
        Claim,
        ClaimWarning,
        ClosedForm,
        Explained,
        InputError,
        Results,
        Review,
        audit,
        check,
        check_all,
        closed_form,
        explain,
        grid,
        load,
        report,
        review,
        values,
    )

__all__ = [
    "Checked",
    "Claim",
    "ClaimWarning",
    "ClosedForm",
    "Explained",
    "InputError",
    "Results",
    "Review",
    "audit",
    "check",
    "check_all",
    "closed_form",
    "explain",
    "grid",
    "load",
    "report",
    "review",
    "values",
]


def __getattr__(name: str) -> object:
    """The API loads when it is first used, so that the command and the workers do not pay for it."""
    if name not in __all__:
        raise AttributeError(f"module 'verify' has no attribute {name!r}")
    from verify import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
