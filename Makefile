VENV ?= .venv
BIN := $(VENV)/bin
# These see all that $(VENV) has, but with another JAX: that of the extra `triton`, and the oldest that we support.
PINNED := $(VENV)/pinned
OLDEST := $(VENV)/oldest
SITE := -c 'import sysconfig; print(sysconfig.get_path("purelib"))'
QUICK := not libtpu and not soak
# libtpu must not reach a network, so where we may, we take it away.
OFFLINE := TPU_SKIP_MDS_QUERY=1 JAX_PLATFORMS=cpu $(shell unshare -n true 2>/dev/null && echo unshare -n)

.PHONY: demo test test-oldest-jax test-llvm test-kernels test-tpu test-notebooks prove verdicts rules lint soak bench notebook

demo: $(VENV)/has-jax
	@$(BIN)/python examples/demo.py

test: $(VENV)/has-jax $(VENV)/has-test $(VENV)/has-prove $(PINNED)/has-triton
	$(BIN)/python -m pytest -n auto --maxprocesses 8 -m '$(QUICK) and not pinned'
	$(PINNED)/bin/python -m pytest -n auto --maxprocesses 8 -m '$(QUICK) and pinned'

# `make test` runs the same on the newest.
test-oldest-jax: $(VENV)/has-test $(OLDEST)/ready
	$(OFFLINE) $(OLDEST)/bin/python -m pytest tests/pallas tests/hlo/test_jax.py

# Every comparison with LLVM, the slow ones too. A missing tool is a failure here, and not a reason to skip.
test-llvm: $(VENV)/has-jax $(VENV)/has-test
	EQSAT_REQUIRE_LLVM=1 $(BIN)/python -m pytest -m 'not libtpu' -n auto --maxprocesses 8 tests/oracles/test_llvm*.py

test-kernels: $(PINNED)/has-triton
	$(OFFLINE) $(PINNED)/bin/python benchmarks/tpu/guard.py --lower -j $$(getconf _NPROCESSORS_ONLN) $(GUARD_ARGS)
	$(OFFLINE) $(PINNED)/bin/python benchmarks/tpu/equal.py benchmarks/tpu/kernels.py

test-tpu: $(VENV)/has-test $(PINNED)/has-tpu
	$(OFFLINE) $(PINNED)/bin/python -m pytest -m libtpu

test-notebooks: $(VENV)/has-notebook $(PINNED)/has-triton
	$(OFFLINE) $(PINNED)/bin/python notebooks/run.py $(NOTEBOOK_ARGS)

prove: $(VENV)/has-prove
	$(BIN)/eqsat check-rules --prove -j $$(getconf _NPROCESSORS_ONLN) $(PROVE_ARGS)
	$(if $(findstring --only,$(PROVE_ARGS)),,$(BIN)/python benchmarks/check_contracts.py -j $$(getconf _NPROCESSORS_ONLN))

verdicts:
	$(MAKE) prove PROVE_ARGS='--store $(PROVE_ARGS)'
	$(MAKE) rules

rules: $(VENV)/has-jax
	$(BIN)/eqsat rules --markdown > docs/rules.md

lint: $(VENV)/has-lint $(VENV)/has-notebook
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PYTHON=$(abspath $(BIN)/python) .ci/typecheck

soak: $(PINNED)/has-triton $(VENV)/has-test $(VENV)/has-prove $(VENV)/tosa-tools/bin/tosa_reference_model
	PATH="$$PATH:$(abspath $(VENV))/tosa-tools/bin" $(PINNED)/bin/python -m pytest -m soak -rs -n auto --maxprocesses 8
	$(PINNED)/bin/eqsat check-rules --instances 100 -j $$(getconf _NPROCESSORS_ONLN)
	$(PINNED)/bin/python benchmarks/random_memory.py
	$(PINNED)/bin/python benchmarks/soak.py $(SOAK_ARGS)
	$(PINNED)/bin/python benchmarks/soak_guards.py

# Arm's reference model needs an older NumPy, so it has an environment of its own.
$(VENV)/tosa-tools/bin/tosa_reference_model: | $(BIN)/python
	$(BIN)/python -m venv $(VENV)/tosa-tools
	$(VENV)/tosa-tools/bin/pip install --quiet --disable-pip-version-check 'tosa-tools==2026.11.*'

bench: $(PINNED)/has-triton
	$(OFFLINE) $(PINNED)/bin/python benchmarks/speed.py $(BENCH_ARGS)

notebook: $(VENV)/has-notebook $(PINNED)/has-triton
	$(BIN)/jupyter trust notebooks/*.ipynb
	PYTHONPATH="$$($(PINNED)/bin/python $(SITE))" $(BIN)/jupyter lab notebooks

# One stamp for each extra of pyproject.toml.
.PRECIOUS: $(VENV)/has-%
$(VENV)/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	$(BIN)/python -m compileall -q eqsat rulesets extract
	@touch $@

.PRECIOUS: $(PINNED)/has-%
$(PINNED)/has-%: pyproject.toml | $(PINNED)/layered
	$(PINNED)/bin/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@

$(OLDEST)/ready: Makefile | $(OLDEST)/layered
	$(OLDEST)/bin/python -m pip install --quiet --disable-pip-version-check jax==0.9.0 jaxlib==0.9.0
	@touch $@

$(PINNED)/layered $(OLDEST)/layered: | $(VENV)/has-jax
	$(BIN)/python -m venv --without-pip $(@D)
	echo "import site; site.addsitedir(r'$$($(BIN)/python $(SITE))')" > "$$($(@D)/bin/python $(SITE))/outer.pth"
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
