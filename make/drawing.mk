# The helper programs behind `mote render` and `mote view`. `make build/mote` needs none of their libraries.
DRAWING_PROGRAMS := $(BUILD)/mote-render
all: $(DRAWING_PROGRAMS)

SHADERS := $(sort $(shell find shaders -type f))
$(BUILD)/shaders.c: scripts/embed.sh $(SHADERS)
	@mkdir -p $(@D)
	@scripts/embed.sh mote_shader_files shaders $(SHADERS:shaders/%=%) > $@

$(BUILD)/libdrawing.a: $(call objects,$(filter $(DRAWING_PATTERNS),$(call sources,native))) $(BUILD)/obj/shaders.o

DRAWING_LIBRARIES = -lGLESv2 -lstb $(LIBRARIES)
LIBRARIES_render := -lEGL -lpng

$(DRAWING_PROGRAMS): $(BUILD)/mote-%: $(BUILD)/obj/cli/drawing/%.o $(call objects,cli/options.c cli/scene.c) \
		$(BUILD)/libdrawing.a $(ARCHIVES)
	@echo "  link $@" >&2
	@$(CC) $(NATIVE_FLAGS) $^ $(LDFLAGS) -Wl,--as-needed $(LIBRARIES_$*) $(DRAWING_LIBRARIES) -o $@
