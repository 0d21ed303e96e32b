"""All that fits, calibrates, evaluates and exports the grounded resolver's model."""
