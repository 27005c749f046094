PYTHON ?= python$(shell cat .python-version)
BIN = .venv/bin
INSTALLED = .venv/installed
SERVERS = .servers
PLATFORMS = x86_64-manylinux_2_28 aarch64-manylinux_2_28 aarch64-apple-darwin x86_64-pc-windows-msvc
export PHOTOS PYTHON

.PHONY: demo serve test integration lint constraints platforms

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	touch $@

demo: $(INSTALLED)
ifdef PHOTOS
	$(BIN)/photoplay story "$$PHOTOS" --out demo/story
else
	$(BIN)/photoplay demo --out demo
endif

serve: $(INSTALLED)
	$(BIN)/photoplay serve

test: $(INSTALLED)
	$(BIN)/pytest

$(SERVERS)/installed: tests/integration/servers/install.sh tests/integration/servers/package.json
	$< $(SERVERS)
	touch $@

integration: $(INSTALLED) $(SERVERS)/installed
	$(BIN)/pytest tests/integration

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

constraints:
	$(BIN)/python -m pip freeze --all --exclude-editable > constraints.txt

# Needs uv. It fails if a dependency has no wheel, but for face_recognition_models, which compiles nothing.
platforms:
	for platform in $(PLATFORMS); do echo $$platform; \
	  MACOSX_DEPLOYMENT_TARGET=15.0 uv pip compile --quiet pyproject.toml --extra workers -c constraints.txt \
	    --python-version $(shell cat .python-version) --python-platform $$platform \
	    --only-binary :all: --no-binary face_recognition_models > /dev/null || exit; \
	done
