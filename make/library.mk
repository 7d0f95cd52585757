# libmote, from the same objects as the program. Only the functions of mote.h stay visible, in either form.
.PHONY: library

VERSION := $(shell sed -n 's/.*MOTE_VERSION "\(.*\)"/\1/p' protocol/document/version.h)
SONAME := libmote.so.1
LIBRARY_NEEDS := -lwebsockets -lcjson -lzstd -lssl -lcrypto -lutf8proc -lm -pthread
OBJCOPY ?= objcopy

all: library
library: $(BUILD)/libmote.a $(BUILD)/$(SONAME)

$(BUILD)/libmote.symbols: native/include/mote.h
	@mkdir -p $(@D)
	@sed -n 's/^[a-z].*[ *]\(mote_[a-z_]*\)(.*/\1/p' $< > $@

$(BUILD)/obj/libmote.o: $(BUILD)/libmote.symbols $(ARCHIVES)
	@$(CC) -r -nostdlib $$(sed 's/^/-Wl,-u,/' $<) $(ARCHIVES) -o $@
	@$(OBJCOPY) --keep-global-symbols=$< $@

$(BUILD)/libmote.a: $(BUILD)/obj/libmote.o

# It stays loaded after dlclose, since a thread that was looking up a name may outlive its source.
$(BUILD)/$(SONAME): $(BUILD)/obj/libmote.o
	@echo "  link $@" >&2
	@$(CC) $(NATIVE_FLAGS) -shared -Wl,-soname,$(SONAME),-z,nodelete,--as-needed $< $(LDFLAGS) $(LIBRARY_NEEDS) -o $@
