"""Trains, calibrates, evaluates and exports the grounded resolver's model.

`make train` runs `__main__`, which calls the stages in `pipeline`.

- `download`, `people` and `alfred` read sentences that people wrote, and `markup` reads labels.
- `corpus` gathers and splits them. `augment`, `tasks` and `follow_on` generate more examples.
- `networks` defines the networks, `fit_parser` and `fit_ranker` train them, and `export` saves
  them.
"""
