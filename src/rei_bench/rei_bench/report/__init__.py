"""What a run or a sweep shows, from its bags alone. Nothing here needs ROS."""

from rei_bench.report.comparison import compare
from rei_bench.report.summary import summarise
from rei_bench.report.sweep.episodes import episodes_frame
from rei_bench.report.sweep.figures import sweep_figure
from rei_bench.report.sweep.summary import summarise_sweep
from rei_bench.report.text import render

__all__ = ["compare", "episodes_frame", "render", "summarise", "summarise_sweep", "sweep_figure"]
