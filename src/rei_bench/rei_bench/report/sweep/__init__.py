"""The report of a sweep, which compares its runs. docs/sweep-reports.md describes it."""
