"""ClarifySTL: English requirements to Signal Temporal Logic, asking instead of guessing."""

# Not typing's own, which would cost every command its import. Type checkers know the name.
TYPE_CHECKING = False

if TYPE_CHECKING:
    from clarifystl.api import (
        Example,
        Examples,
        Finding,
        Requirement,
        Result,
        UserError,
        Verification,
        check,
        examples,
        export,
        translate,
        verify,
    )
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from clarifystl import api

        return getattr(api, name)

    def __dir__():
        return __all__


__all__ = [
    "Example",
    "Examples",
    "Finding",
    "Requirement",
    "Result",
    "UserError",
    "Verification",
    "check",
    "examples",
    "export",
    "translate",
    "verify",
]
