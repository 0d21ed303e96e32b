# The manual as a site. `make docs` builds it into site/.
site_name: rei
site_description: ROS 2 packages that resolve vague household requests and benchmark planners on them
# With plain file names in the links, the pages also open straight from the folder.
use_directory_urls: false

strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

exclude_docs: /hooks/
not_in_nav: /repository/
watch: [README.md, CONTRIBUTING.md]
extra_css: [site.css]

theme:
  name: material
  font: false  # Otherwise each visit would fetch fonts from another site.
  icon:
    logo: material/robot-outline
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
    - navigation.tabs
    - navigation.top
    - search.highlight
    - toc.follow
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

markdown_extensions:
  - admonition
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

hooks:
  - docs/hooks/reference.py
  - docs/hooks/repository_files.py

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src/*]
          options:
            docstring_section_style: list
            filters: public
            heading_level: 2
            inherited_members: true
            line_length: 88
            members_order: [__all__, source]
            merge_init_into_class: true
            separate_signature: true
            show_if_no_docstring: true
            show_labels: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            show_symbol_type_heading: true
            signature_crossrefs: true

nav:
  - Start:
      - Overview: index.md
      - install.md
      - glossary.md
  - Researchers:
      - Run:
          - evaluate.md
          - rei-bench.md
          - planners.md
          - models.md
          - runs.md
          - sweeps.md
          - answers.md
      - Report:
          - reports.md
          - report-page.md
          - sweep-reports.md
          - results.md
      - Data and simulators:
          - episodes.md
          - generate.md
          - simulator.md
          - ai2-thor.md
  - Integrators:
      - On a robot:
          - robot.md
          - assistant.md
          - operations.md
          - bridges.md
          - replay.md
      - The resolver:
          - resolve.md
          - instances.md
          - grounded.md
          - second-opinion.md
          - Model card: model-card.md
  - Developers:
      - architecture.md
      - extending.md
      - contributing.md
  - Reference:
      - About the reference: reference.md
      - reference/commands.md
      - reference/interfaces.md
      - reference/parameters.md
      - Python:
          - reference/rei_core.md
          - reference/rei_tocc.md
          - reference/rei_planner.md
          - reference/rei_lm.md
          - reference/rei_sim.md
          - reference/rei_data.md
          - reference/rei_bench.md
      - reference/internal.md
