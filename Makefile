# A thin front to CMake. docs/development.md describes the targets.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
ONLY ?=
BENCH_FLAGS ?=

# Ninja for a new build folder, where it is installed. Expanded only after the set-up has run.
GENERATOR = $$(test ! -e $(BUILD)/CMakeCache.txt && command -v ninja >/dev/null && echo -GNinja)
CONFIGURE = cmake -S . -B $(BUILD) $(GENERATOR) --log-level=WARNING $(CMAKE_FLAGS)
COMPILE = cmake --build $(BUILD) --parallel $(JOBS) --target

export PYTHONDONTWRITEBYTECODE = 1

.PHONY: all demo test lint format bench install clean
.NOTPARALLEL:

all:
	@scripts/setup.sh build
	$(CONFIGURE)
	$(COMPILE) all

demo: all
	$(BUILD)/bin/ranksight report examples/eztrace_allreduce

test:
	@scripts/setup.sh build test
	$(CONFIGURE)
	$(COMPILE) all tests
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error

lint:
	@scripts/setup.sh build test lint
	python3 -m scripts.lint --build $(BUILD)/lint --jobs $(JOBS) $(ONLY)

format:
	@scripts/setup.sh lint
	python3 -m scripts.lint --format $(ONLY)

bench:
	@scripts/setup.sh build bench
	$(CONFIGURE)
	$(COMPILE) all benchmarks
	python3 -m bench.run --build $(BUILD) $(BENCH_FLAGS) $(ONLY)

install: all
	cmake --install $(BUILD) --prefix "$(PREFIX)"

clean:
	rm -rf $(BUILD)
