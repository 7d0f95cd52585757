# WGSL from shaders/. `make check-wgsl PROGRAMS="sprite ribbon"` takes only those, and TINT names a Tint that you have.
.PHONY: wgsl check-wgsl
TINT ?= build/tint/tint

build/tint/tint:
	@echo "  fetch $@" >&2
	@scripts/fetch-tint.sh $(@D)

wgsl: $(TINT)
	@scripts/setup.sh wgsl
	@rm -rf build/wgsl
	@node scripts/wgsl.js $(TINT) build/wgsl $(PROGRAMS)

check-wgsl: wgsl node_modules/.package-lock.json
	node tests/browsers/wgsl.js build/wgsl
