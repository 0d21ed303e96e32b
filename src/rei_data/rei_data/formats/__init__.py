"""rei's file formats for episodes and seeds, and JSON readers whose errors name the place."""

from rei_data.formats.json_files import located, read_json, read_records

__all__ = ["located", "read_json", "read_records"]
