"""Measures how far the embedded simulator can stand in for AI2-THOR. Run by `make fidelity`."""
