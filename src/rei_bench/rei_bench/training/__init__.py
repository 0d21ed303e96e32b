"""Fits the grounded resolver. Nothing here reads a benchmark dialogue. Run by `make train`."""
