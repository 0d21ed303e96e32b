"""Language models that wrap another one, to cap its cost or to cache its replies."""
