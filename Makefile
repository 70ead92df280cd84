# Each target sets up what it needs, in a virtual environment of its own.
# .python-version names the newest Python that rclpy, onnxruntime and scikit-image are built for.
PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
ROS ?= kilted
VENV ?= .venv-$(ROS)
# Gaze data and footage, laid out as in docs/evaluation.md.
DATA ?= ../shared/data

# A sourced ROS, or another environment's ROS wheels, must not leak in.
unexport PYTHONPATH LD_LIBRARY_PATH AMENT_PREFIX_PATH _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: demo test test-environment lint bench papers scores reference clean

demo: $(VENV)/demo
	$(VENV)/bin/saliency demo $(if $(SOURCE),--source "$(SOURCE)") $(if $(HEAD),--head) $(ARGS)

test: $(VENV)/test
	$(VENV)/bin/python -m pytest $(ARGS)

test-environment: $(VENV)/test

lint: $(VENV)/lint
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

bench: .venv-bench/ready
	.venv-bench/bin/python -m tools.benchmarks --data "$(DATA)" $(ARGS)

scores: .venv-bench/ready
	.venv-bench/bin/python -m tools.experiments.defaults "$(DATA)" $(ARGS)

papers: $(VENV)/test
	$(VENV)/bin/python -m tools.experiments.papers "$(DATA)" $(ARGS)

reference: $(VENV)/test
	$(VENV)/bin/python -m tools.reference

clean:
	rm -rf .venv-* build *.egg-info

EXTRAS_demo = demo
EXTRAS_test = demo,evaluate,test
EXTRAS_lint = demo,evaluate,test,dev

$(VENV)/demo $(VENV)/test $(VENV)/lint: setup.py $(filter %.txt,$(PINS))
	test -x $(VENV)/bin/pip || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet -e ".[$(ROS),$(EXTRAS_$(@F))]" $(PINS)
	touch $@

# The reference needs OpenCV's contrib build, and every build overwrites the others.
.venv-bench/ready: setup.py
	$(PYTHON) -m venv --clear .venv-bench
	.venv-bench/bin/pip install --quiet -e ".[$(ROS),demo,evaluate,test]"
	.venv-bench/bin/pip uninstall --quiet --yes opencv-python-headless
	.venv-bench/bin/pip install --quiet --no-deps opencv-contrib-python-headless
	touch $@
