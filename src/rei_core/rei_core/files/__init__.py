"""Reading users' files with clear errors, and writing files whole or not at all."""

from rei_core.files.reading import MAX_FILE_BYTES, read_text
from rei_core.files.writing import new_file
from rei_core.files.yaml_file import Block, key_of, read_yaml

__all__ = ["MAX_FILE_BYTES", "Block", "key_of", "new_file", "read_text", "read_yaml"]
