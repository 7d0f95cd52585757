# The replica as wasm, and the pages that are built into the program. Every native variant shares them.
WEB ?= build/web
WASM := build/wasm/replica.wasm
WASM_FLAGS := --target=wasm32 -O2 -msimd128 -mbulk-memory -mnontrapping-fptoint -ffreestanding -fvisibility=hidden
WASM_OBJECTS := $(patsubst %.c,build/wasm/%.o,$(FREESTANDING_SOURCES) $(call sources,host/wasm))

build/wasm/%.o: %.c
	@mkdir -p $(@D)
	@clang $(COMMON_FLAGS) $(WASM_FLAGS) -MMD -MP -c $< -o $@

$(WASM): $(WASM_OBJECTS)
	@echo "  link $@" >&2
	@clang --target=wasm32 -nostdlib -Wl,--no-entry,--export-dynamic,--strip-all,--stack-first,-z,stack-size=1048576 $^ -o $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund >&2
	@touch $@

$(BUILD)/web.c: scripts/embed.sh
	@mkdir -p $(@D)
	@scripts/embed.sh mote_web_files . > $@

-include $(WASM_OBJECTS:.o=.d)
