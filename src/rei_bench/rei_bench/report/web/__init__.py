"""The parts of the HTML report, which report/page.py puts together."""
