"""What a run shows, from its bag alone. Nothing here needs ROS."""

from rei_bench.report.comparison import compare
from rei_bench.report.run import episodes_frame
from rei_bench.report.summary import summarise
from rei_bench.report.text import render

__all__ = ["compare", "episodes_frame", "render", "summarise"]
