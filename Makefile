# A thin front to CMake. docs/development.md describes the targets.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
ONLY ?=
BENCH_FLAGS ?=
FUZZ_FLAGS ?=

# Ninja for a new build folder, where it is installed. Expanded only after the set-up has run.
GENERATOR = $$(test ! -e $(BUILD)/CMakeCache.txt && command -v ninja >/dev/null && echo -GNinja)
# With the tools of conda-forge, if the set-up has had to turn to it.
RUN = scripts/conda.sh run
CONFIGURE = $(RUN) cmake -S . -B $(BUILD) $(GENERATOR) --log-level=WARNING $(CMAKE_FLAGS)
COMPILE = $(RUN) cmake --build $(BUILD) --parallel $(JOBS) --target

FOUND = $$(sed -n 's/^$(1):[A-Z]*=//p' $(BUILD)/CMakeCache.txt)

export BUILD
export PYTHONDONTWRITEBYTECODE = 1

.PHONY: all demo test page test-page lint format fuzz bench install package test-packages test-slurm clean
.NOTPARALLEL:

all:
	@scripts/setup.sh build
	$(CONFIGURE)
	$(COMPILE) all

demo:
	@scripts/setup.sh build
	$(CONFIGURE)
	$(COMPILE) demo_parts
	@MPICC=$(call FOUND,MPI_C_COMPILER) MPIEXEC=$(call FOUND,MPIEXEC_EXECUTABLE) PATH="$(abspath $(BUILD))/bin:$$PATH" \
	  $(RUN) examples/demo/demo.sh $(BUILD)/demo

test:
	@scripts/setup.sh build test
	$(CONFIGURE)
	$(COMPILE) all tests
	$(RUN) ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error

# Only these two need Node.
page:
	npm ci --prefix web
	npm run --prefix web build

test-page: all
	@scripts/setup.sh test
	npm ci --prefix web
	npm run --prefix web check
	npm run --prefix web build -- --outDir "$(abspath $(BUILD))/page" --emptyOutDir
	diff -rq web/dist $(BUILD)/page || { echo "web/dist is not what web/src gives. Run: make page"; exit 1; }
	RANKSIGHT_BUILD="$(abspath $(BUILD))" npm test --prefix web

lint:
	@scripts/setup.sh build test lint
	python3 -m scripts.lint --build $(BUILD)/lint --jobs $(JOBS) $(ONLY)

format:
	@scripts/setup.sh lint
	python3 -m scripts.lint --format $(ONLY)

fuzz:
	@scripts/setup.sh build fuzz
	cmake -S . -B $(BUILD)/fuzz -GNinja --log-level=WARNING -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 \
	  -DRANKSIGHT_FUZZ=ON -DRANKSIGHT_SANITIZE=ON -DCMAKE_BUILD_TYPE=None
	cmake --build $(BUILD)/fuzz --parallel $(JOBS) --target fuzzers
	python3 -m scripts.fuzz --build $(BUILD)/fuzz $(FUZZ_FLAGS) $(ONLY)

bench:
	@scripts/setup.sh build bench
	$(CONFIGURE)
	$(COMPILE) all benchmarks
	python3 -m bench.run --build $(BUILD) $(BENCH_FLAGS) $(ONLY)

install: all
	$(RUN) cmake --install $(BUILD) --prefix "$(PREFIX)"

package: all
	@scripts/setup.sh package
	$(CONFIGURE)
	$(RUN) cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)/packages
	PYTHONPATH=packaging python3 -m portable --build $(BUILD) --jobs $(JOBS)

test-packages: all
	@scripts/setup.sh test package
	RANKSIGHT_BUILD="$(abspath $(BUILD))" scripts/test_packages.sh

test-slurm: all
	@scripts/setup.sh test slurm
	RANKSIGHT_BUILD="$(abspath $(BUILD))" pytest-3 -q -p no:cacheprovider tests/slurm

clean:
	rm -rf $(BUILD)
