# Benchmarks; docs/performance.md has the method. `make bench BENCH=snapshots ROUNDS=3` runs a part.
.PHONY: bench bench-scalar

BENCH ?= engine peers snapshots solvers viewer $(if $(wildcard tests/bench/control.js),control)
ROUNDS ?= 7

CONTESTANTS := $(BUILD)/tests/bench/engine
BENCH_NEEDS_engine = $(addprefix $(CONTESTANTS)/,native memory fountain.cbor) $(WASM) bench-scalar
BENCH_NEEDS_peers = $(CONTESTANTS)/ogre node_modules/.package-lock.json
BENCH_NEEDS_snapshots = $(CONTESTANTS)/native
BENCH_NEEDS_solvers = $(CONTESTANTS)/native $(SCENE_COMPILER) $(WASM)
BENCH_NEEDS_viewer = $(BUILD)/tests/bench/viewer
BENCH_NEEDS_control = $(BUILD)/mote
BENCH_UNKNOWN = $(strip $(foreach part,$(BENCH),$(if $(BENCH_NEEDS_$(part)),,$(part))))

$(CONTESTANTS)/ogre: tests/bench/engine/ogre.cpp tests/bench/engine/rounds.h
	@mkdir -p $(@D)
	@echo "  c++ $<" >&2
	@$(CXX) -O2 -Wall -Wextra -Werror -I. $$(pkg-config --cflags OGRE | sed 's/-I/-isystem /g') \
		-DPLUGIN_DIRECTORY=\"$$(pkg-config --variable=plugindir OGRE)\" $< $$(pkg-config --libs OGRE) -o $@

$(CONTESTANTS)/fountain.cbor: $(SCENE_COMPILER) tests/bench/engine/fountain.json
	@$^ tests/bench/engine > $@

bench-scalar:
	@$(MAKE) --no-print-directory BUILD=build/scalar LANES=1 OPTIMIZE='-O2 -fno-tree-vectorize' \
		build/scalar/tests/bench/engine/native

# A missed target fails the run, but only after every part has reported.
bench:
	$(if $(BENCH_UNKNOWN),$(error BENCH takes engine, peers, snapshots, solvers, viewer and control, not $(BENCH_UNKNOWN)))
	@scripts/setup.sh bench
	@$(MAKE) --no-print-directory $(foreach part,$(BENCH),$(BENCH_NEEDS_$(part))) >&2
	@status=0; \
	$(if $(filter-out control viewer,$(BENCH)),BUILD=$(BUILD) ROUNDS=$(ROUNDS) node tests/bench/engine.js $(BENCH) || status=1;) \
	$(if $(filter viewer,$(BENCH)),$(BENCH_NEEDS_viewer) $(ROUNDS) || status=1;) \
	$(if $(filter control,$(BENCH)),MOTE=$(BUILD)/mote node tests/bench/control.js || status=1;) \
	exit $$status
