"""The grounded resolver. docs/grounded.md describes the method."""
