# The first of these that runs: the ROS wheels exist for Python 3.11 and 3.12 only.
PYTHON ?= $(shell for p in python3 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(sys.version_info[:2] not in [(3, 11), (3, 12)])' 2>/dev/null \
	&& echo $$p && break; done)
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
# An editable install copies these, so a change to one installs again.
COPIED := $(shell find src/rei_interfaces src/*/launch src/*/config -type f -not -name '*.pyc')

# Another ROS on these paths would be mixed with the venv's own, which corrupts messages.
unexport AMENT_PREFIX_PATH CMAKE_PREFIX_PATH LD_LIBRARY_PATH PYTHONPATH _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: setup eval test lint docs fidelity thor-check train

setup: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt $(COPIED)
	@test "$$(uname -m)" = x86_64 || { echo "The ROS wheels exist for x86-64 only, not $$(uname -m): install ROS 2 Jazzy and build with colcon, as docs/robot.md shows."; exit 1; }
	@test -n "$(PYTHON)" || { echo "rei needs Python 3.11 or 3.12; name one with PYTHON=..."; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --constraint constraints.txt --editable '.[analysis,dev,docs,fetch,sweep,thor,train]'
	touch $@

eval: setup
	$(BIN)/rei eval $(ARGS)

# The tests often wait for other processes, so three workers keep two cores busy.
test: setup
	$(BIN)/pytest -n 3 --dist loadfile $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Builds the manual into site/. A broken link, anchor or docstring fails it.
docs: setup
	$(BIN)/mkdocs build --strict $(ARGS)

fidelity: setup
	@test -n "$(DATA)" -a -n "$(RECORDINGS)" || { echo "usage: make fidelity DATA=DIR RECORDINGS=DIR"; exit 2; }
	$(BIN)/python -m rei_bench.fidelity "$(DATA)" "$(RECORDINGS)" $(ARGS)

# Needs real Unity. Without THOR_BUILD, it takes the build under ~/.ai2thor.
thor-check: setup
	@test -n "$(DATA)" || { echo "usage: make thor-check DATA=DIR [THOR_BUILD=PROGRAM]"; exit 2; }
	status=0; \
	$(BIN)/pytest tests/rei_sim/test_simulator_contract.py --unity-data="$(DATA)" --unity-build="$(THOR_BUILD)" || status=1; \
	$(BIN)/rei eval --dataset "$(DATA)" --sim thor --thor-build "$(THOR_BUILD)" --planner oracle \
		--conditions standard-explicit --limit 30 $(ARGS) || status=1; \
	exit $$status

# With these settings malloc keeps its memory between steps, which makes training a fifth faster.
train: export MALLOC_MMAP_THRESHOLD_ = 4000000000
train: export MALLOC_TRIM_THRESHOLD_ = 4000000000
train: export MALLOC_TOP_PAD_ = 268435456
train: setup
	@test -n "$(DATA)" || { echo "usage: make train DATA=DIR"; exit 2; }
	$(BIN)/python -m rei_training "$(DATA)" $(ARGS)
