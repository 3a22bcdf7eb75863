"""Each requirement of a document against a log."""

from __future__ import annotations

from clarifystl.verification.outcomes import VERDICTS, Outcome, Report, verify_review

__all__ = ["VERDICTS", "Outcome", "Report", "verify_review"]
