"""Plays a grid of runs, split into shards, on Dask workers. docs/sweeps.md describes it."""
