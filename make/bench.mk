# Benchmarks; docs/performance.md has the method. `make bench BENCH=snapshots ROUNDS=3` runs a part.
# A part prints Markdown tables. It is tests/bench/PART.js unless BENCH_RUN_PART says otherwise.
.PHONY: bench bench-build bench-report bench-scalar

BENCH_PARTS := frames engine workloads formulas air threads fairness snapshots tiers joins fanout players solvers viewer latency control editor pressure memory
BENCH ?= $(BENCH_PARTS)
ROUNDS ?= 5
BENCH_RESULTS := $(BUILD)/bench
# A part that hangs is ended after this many seconds.
BENCH_LIMIT ?= 600

CONTESTANTS := $(BUILD)/tests/bench/engine
SOCKET_PROGRAMS := $(addprefix $(BUILD)/tests/bench/network/,audience epoll)
# Bun is large, so peers that no test needs have a lockfile of their own.
PEER_PACKAGES := tests/bench/peers/node_modules/.package-lock.json
BENCH_NEEDS_engine = $(addprefix $(CONTESTANTS)/,native memory ogre) bench-scalar
BENCH_NEEDS_workloads = $(CONTESTANTS)/native $(CONTESTANTS)/memory
BENCH_NEEDS_formulas = $(CONTESTANTS)/native
BENCH_NEEDS_air = $(CONTESTANTS)/native
BENCH_NEEDS_threads = $(SOCKET_PROGRAMS)
BENCH_NEEDS_snapshots = $(CONTESTANTS)/native $(PEER_PACKAGES)
BENCH_NEEDS_fanout = $(SOCKET_PROGRAMS) $(PEER_PACKAGES)
BENCH_NEEDS_players = $(SOCKET_PROGRAMS)
BENCH_NEEDS_solvers = $(CONTESTANTS)/native
BENCH_NEEDS_viewer = $(BUILD)/tests/bench/viewer
BENCH_RUN_viewer = $(BENCH_NEEDS_viewer) $(ROUNDS)
BENCH_UNKNOWN = $(filter-out $(BENCH_PARTS),$(BENCH))

$(CONTESTANTS)/ogre: tests/bench/engine/ogre.cpp tests/bench/engine/rounds.h
	@mkdir -p $(@D)
	@echo "  c++ $<" >&2
	@$(CXX) -O2 -Wall -Wextra $(FATAL_WARNINGS) -I. $$(pkg-config --cflags OGRE | sed 's/-I/-isystem /g') \
		-DPLUGIN_DIRECTORY=\"$$(pkg-config --variable=plugindir OGRE)\" $< $$(pkg-config --libs OGRE) -o $@

$(SOCKET_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o
	@mkdir -p $(@D)
	@$(CC) $(NATIVE_FLAGS) $< -o $@

$(PEER_PACKAGES): tests/bench/peers/package-lock.json
	cd $(<D) && npm ci --no-audit --no-fund >&2
	@touch $@

bench-scalar:
	@$(MAKE) --no-print-directory BUILD=build/scalar LANES=1 OPTIMIZE='-O2 -fno-tree-vectorize' \
		build/scalar/tests/bench/engine/native

bench-build: all $(foreach part,$(BENCH),$(BENCH_NEEDS_$(part)))

# A part that does not build, fails or misses a target fails the run, but only after every part has had its turn.
bench:
	$(if $(BENCH_UNKNOWN),$(error BENCH takes any of "$(BENCH_PARTS)", not $(BENCH_UNKNOWN)))
	@scripts/setup.sh bench
	@mkdir -p $(BENCH_RESULTS)
	@status=0; $(MAKE) --no-print-directory -k bench-build >&2 || status=1; \
	export BUILD=$(BUILD) MOTE=$(BUILD)/mote ROUNDS=$(ROUNDS); \
	$(foreach part,$(BENCH),began=$$(date +%s); \
		timeout --foreground $(BENCH_LIMIT) $(or $(BENCH_RUN_$(part)),node tests/bench/$(part).js) \
			> $(BENCH_RESULTS)/$(part).md || status=1; \
		printf '\n## $(part), in %d s\n\n' $$(($$(date +%s) - began)); cat $(BENCH_RESULTS)/$(part).md;) \
	exit $$status

bench-report:
	@node tests/bench/report.js $(BENCH_RESULTS) docs/performance.md $(BENCH_PARTS)
