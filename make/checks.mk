# Tests, linters and benchmarks.
.PHONY: test unit-programs unit end-to-end

UNIT_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
SUPPORT_OBJECTS := $(call objects,$(call sources,tests/support))

$(BUILD)/libsupport.a: $(SUPPORT_OBJECTS)

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(BUILD)/libsupport.a $(ARCHIVES)
	@mkdir -p $(@D)
	@$(CC) $(NATIVE_FLAGS) $^ $(LDFLAGS) -lcmocka $(LIBRARIES) -o $@

unit-programs: $(UNIT_PROGRAMS)

unit: $(UNIT_PROGRAMS:%=%.run)
%.run: %
	@$< > $<.log 2>&1; status=$$?; cat $<.log; exit $$status

end-to-end: $(BUILD)/mote
	MOTE=$(BUILD)/mote node --test --test-concurrency=2 tests/e2e/*.test.js

test:
	@scripts/setup.sh test
	@$(MAKE) --no-print-directory unit
	@$(MAKE) --no-print-directory end-to-end
