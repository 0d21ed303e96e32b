"""Reads users' text and YAML files with clear errors, and writes files atomically."""

from rei_core.files.reading import MAX_FILE_BYTES, read_text
from rei_core.files.writing import atomic_write, new_file
from rei_core.files.yaml_file import Block, normalize_key, read_yaml

__all__ = [
    "MAX_FILE_BYTES",
    "Block",
    "atomic_write",
    "new_file",
    "normalize_key",
    "read_text",
    "read_yaml",
]
