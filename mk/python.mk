# The Python that envgen ships, generates and tests with. These need Python 3.11 or later.

PYTHON ?= python3
PYTHON_PINS := internal/testing/pythontest/testdata/requirements.txt
PYTHON_ENV := bin/python
PYTHON_SAMPLES := bin/python-samples
# A package is generated from each of these, since only a whole package can be type-checked.
PYTHON_SPECS := $(wildcard gen/*/envgen.yaml) $(addprefix testdata/,$(addsuffix /envgen.yaml,types golden/features golden/hostile golden/tour)) \
	generator/internal/python/testdata/traps.yaml

.PHONY: python-install python-samples python-lint python-types python-check

python-install: $(PYTHON_ENV)/installed.txt ## Install the pinned Python packages

# The contracts are renamed, since "code" and "types" are modules of the standard library.
python-samples: build
	rm -rf $(PYTHON_SAMPLES)
	bin/envgen generate --spec examples/clients/envgen.yaml --target python --out $(PYTHON_SAMPLES)/example
	for spec in $(PYTHON_SPECS); do \
		dir=$(PYTHON_SAMPLES)/$$(echo $$spec | tr / -) && mkdir $$dir && sed 's/^contract: /&sample-/' $$spec >$$dir/envgen.yaml && \
		bin/envgen generate --spec $$dir/envgen.yaml --target python || exit 1; \
	done

python-lint: python-install python-samples ## Lint all Python, and check the format of what is not generated
	$(PYTHON_ENV)/bin/ruff check .
	$(PYTHON_ENV)/bin/ruff check --isolated --no-cache --no-respect-gitignore $(PYTHON_SAMPLES)
	$(PYTHON_ENV)/bin/ruff format --check clients examples/clients templates/python bench

python-types: python-install python-samples ## Type-check the Python that is shipped or generated, and the example
	$(PYTHON_ENV)/bin/mypy --strict --cache-dir bin/mypy clients/python/envgen examples/clients/loop.py \
		internal/suite/testcopy/sitecustomize.py $(PYTHON_SAMPLES)/*/python/src/*

python-check: python-lint python-types ## Lint and type-check the Python

# pip installs only uv, which installs the rest in a fraction of the time.
$(PYTHON_ENV)/installed.txt: $(PYTHON_PINS)
	$(PYTHON) -m venv --clear $(PYTHON_ENV)
	$(PYTHON_ENV)/bin/pip install --quiet --constraint $< uv
	$(PYTHON_ENV)/bin/uv pip install --quiet --python $(PYTHON_ENV) --requirement $<
	cp $< $@
