"""Each requirement of some documents against each run of a test campaign."""

from __future__ import annotations

from clarifystl.verification.campaign import Campaign, find_logs
from clarifystl.verification.outcomes import VERDICTS, Outcome, Report, verify_campaign, verify_log

__all__ = [
    "VERDICTS",
    "Campaign",
    "Outcome",
    "Report",
    "find_logs",
    "verify_campaign",
    "verify_log",
]
