VENV ?= .venv
BIN := $(VENV)/bin
# libtpu must not reach a network, so where we may, we take it away.
OFFLINE := TPU_SKIP_MDS_QUERY=1 JAX_PLATFORMS=cpu $(shell unshare -n true 2>/dev/null && echo unshare -n)

.PHONY: demo test test-llvm test-kernels test-tpu test-notebooks rules lint soak bench notebook

demo: $(VENV)/has-jax
	@$(BIN)/python examples/demo.py

test: $(VENV)/has-jax $(VENV)/has-test
	$(BIN)/python -m pytest -n auto --maxprocesses 8

# Every comparison with LLVM, the slow ones too. A missing tool is a failure here, and not a reason to skip.
test-llvm: $(VENV)/has-jax $(VENV)/has-test
	EQSAT_REQUIRE_LLVM=1 $(BIN)/python -m pytest -m 'not libtpu' -n auto --maxprocesses 8 tests/oracles/test_llvm*.py

test-kernels: $(VENV)/has-jax
	$(OFFLINE) $(BIN)/python benchmarks/tpu/guard.py --lower -j $$(getconf _NPROCESSORS_ONLN) $(GUARD_ARGS)
	$(OFFLINE) $(BIN)/python benchmarks/tpu/equal.py benchmarks/tpu/kernels.py

test-tpu: $(VENV)/has-test $(VENV)/has-tpu
	$(OFFLINE) $(BIN)/python -m pytest -m libtpu

test-notebooks: $(VENV)/has-jax $(VENV)/has-notebook
	$(OFFLINE) $(BIN)/python notebooks/run.py $(NOTEBOOK_ARGS)

rules: $(VENV)/has-jax
	$(BIN)/eqsat rules --markdown > docs/rules.md

lint: $(VENV)/has-lint $(VENV)/has-notebook
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PYTHON=$(abspath $(BIN)/python) .ci/typecheck

soak: $(VENV)/has-jax $(VENV)/has-test $(VENV)/tosa-tools/bin/tosa_reference_model
	PATH="$$PATH:$(abspath $(VENV))/tosa-tools/bin" $(BIN)/python -m pytest -m soak -rs -n auto --maxprocesses 8
	$(BIN)/eqsat check-rules --instances 100 -j $$(getconf _NPROCESSORS_ONLN)
	$(BIN)/python benchmarks/soak_guards.py
	$(BIN)/python benchmarks/random_memory.py
	$(BIN)/python benchmarks/soak.py $(SOAK_ARGS)

# Arm's reference model needs an older NumPy, so it has an environment of its own.
$(VENV)/tosa-tools/bin/tosa_reference_model: | $(BIN)/python
	$(BIN)/python -m venv $(VENV)/tosa-tools
	$(VENV)/tosa-tools/bin/pip install --quiet --disable-pip-version-check 'tosa-tools==2026.11.*'

bench: $(VENV)/has-jax
	$(OFFLINE) $(BIN)/python benchmarks/speed.py $(BENCH_ARGS)

notebook: $(VENV)/has-jax $(VENV)/has-notebook
	$(BIN)/jupyter trust notebooks/*.ipynb
	$(BIN)/jupyter lab notebooks

# One stamp for each extra of pyproject.toml.
.PRECIOUS: $(VENV)/has-%
$(VENV)/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	$(BIN)/python -m compileall -q eqsat rulesets extract
	@touch $@

$(BIN)/python:
	@for python in $(PYTHON) python3.12 python3.13 python3.14 python3 \
			"$${PYENV_ROOT:-$$HOME/.pyenv}"/versions/3.*/bin/python; do \
		if "$$python" -c 'import sys; sys.exit(sys.version_info < (3, 12))' 2>/dev/null; then \
			echo "Making $(VENV) with $$python"; \
			"$$python" -m venv $(VENV) || { rm -f $@; exit 1; }; \
			exit; \
		fi; \
	done; \
	echo "eqsat needs Python 3.12 or later, and found none. Install one, or name it: make PYTHON=/path/to/python" >&2; \
	exit 1
