# `make check-imports FILES=DIR` tries the importers on a folder of real effects; docs/imports.md has the method.
.PHONY: check-imports

$(BUILD)/tests/imports/ogre: tests/imports/ogre.cpp tests/bench/engine/ogre.h
	@mkdir -p $(@D)
	@echo "  c++ $<" >&2
	@$(CXX) -O1 -Wall -Wextra $(FATAL_WARNINGS) -I. $$(pkg-config --cflags OGRE | sed 's/-I/-isystem /g') \
		-DPLUGIN_DIRECTORY=\"$$(pkg-config --variable=plugindir OGRE)\" $< $$(pkg-config --libs OGRE) -o $@

check-imports:
	$(if $(FILES),,$(error name a folder of effects with FILES=DIR))
	@scripts/setup.sh bench
	@$(MAKE) --no-print-directory $(BUILD)/mote $(DRAWING_PROGRAMS) $(BUILD)/tests/imports/ogre >&2
	@MOTE=$(BUILD)/mote node tests/imports/check.js "$(FILES)" $(BUILD)/tests/imports/ogre $(BUILD)/imports
