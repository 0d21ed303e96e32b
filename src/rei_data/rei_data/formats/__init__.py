"""rei's own file formats for episodes and for the generator's seeds."""

from rei_data.formats.json_files import located, read_json, read_records

__all__ = ["located", "read_json", "read_records"]
