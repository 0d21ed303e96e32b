"""Downloads and reads the data sets of others: REI-Bench and ALFRED."""

from rei_data.sources.alfred import Trial, parse_id, read_trial
from rei_data.sources.checkout import Checkout
from rei_data.sources.rei_bench import benchmark_trials

__all__ = ["Checkout", "Trial", "benchmark_trials", "parse_id", "read_trial"]
