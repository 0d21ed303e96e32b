"""The parts of the HTML report, which report/page.py puts together.

The page does not reuse the tables of report/sweep, whose cells are strings. Each count here is a
link, so it is built from the `Selection` of episodes that the link opens.
"""
