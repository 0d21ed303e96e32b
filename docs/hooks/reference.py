"""A MkDocs hook that adds the reference, which is generated from the source at each build."""

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

from reference_pages import commands, interfaces, parameters, python


def on_files(files: Files, config: MkDocsConfig) -> Files:
    pages = {
        "commands": commands.page(),
        "interfaces": interfaces.page(),
        "parameters": parameters.page(),
        "internal": python.internal_page(),
        **python.public_pages(),
    }
    for name, content in pages.items():
        files.append(File.generated(config, f"reference/{name}.md", content=content))
    return files
