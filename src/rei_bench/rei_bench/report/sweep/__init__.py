"""The report of a sweep: its runs side by side. docs/sweep-reports.md describes it."""
