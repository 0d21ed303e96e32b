"""`rei data check`: counts what a data set holds, and lists everything that is wrong with it."""

from rei_data.check.examine import check_data
from rei_data.check.result import CheckResult, format_json, format_text

__all__ = ["CheckResult", "check_data", "format_json", "format_text"]
