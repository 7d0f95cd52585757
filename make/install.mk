# Installing and releasing; docs/install.md describes these.
.PHONY: install uninstall dist deb check-release check-fresh

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
UNITDIR ?= $(PREFIX)/lib/systemd/system
# The program finds its helpers beside itself, so they all live here and bin/ has a link.
PROGRAMDIR = $(PREFIX)/libexec/mote
DATADIR = $(PREFIX)/share/mote
DOCDIR = $(PREFIX)/share/doc/mote
HELPER_PROGRAMS += $(DRAWING_PROGRAMS)

FILL_IN = sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|; s|@NEEDS@|$(LIBRARY_NEEDS)|' \
	-e 's|^libdir=$(PREFIX)/|libdir=$${prefix}/|'

all: $(BUILD)/mote.1
$(BUILD)/mote.1: scripts/manual.sh packaging/mote.1.in $(BUILD)/mote $(HELPER_PROGRAMS)
	@scripts/manual.sh $(BUILD)/mote > $@

install: all
	install -D -m 755 -t "$(DESTDIR)$(PROGRAMDIR)" $(BUILD)/mote $(HELPER_PROGRAMS)
	mkdir -p "$(DESTDIR)$(PREFIX)/bin" && ln -sf ../libexec/mote/mote "$(DESTDIR)$(PREFIX)/bin/mote"
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(BUILD)/libmote.a $(BUILD)/$(SONAME)
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libmote.so"
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include" native/include/mote.h
	$(FILL_IN) packaging/mote.pc.in | install -D -m 644 /dev/stdin "$(DESTDIR)$(LIBDIR)/pkgconfig/mote.pc"
	$(FILL_IN) packaging/mote.service.in | install -D -m 644 /dev/stdin "$(DESTDIR)$(UNITDIR)/mote.service"
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)" packaging/nats.conf
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/man/man1" $(BUILD)/mote.1
	install -D -m 644 -t "$(DESTDIR)$(DOCDIR)" LICENSE docs/*.md
	install -D -m 644 -t "$(DESTDIR)$(DOCDIR)/examples" examples/*.c
	@if [ -z "$(DESTDIR)" ] && [ "$$(id -u)" = 0 ]; then ldconfig; fi

uninstall:
	rm -rf "$(DESTDIR)$(PROGRAMDIR)" "$(DESTDIR)$(DOCDIR)"
	rm -f "$(DESTDIR)$(DATADIR)/nats.conf"
	rm -f $(foreach file,bin/mote include/mote.h share/man/man1/mote.1,"$(DESTDIR)$(PREFIX)/$(file)") \
		$(foreach file,libmote.a libmote.so $(SONAME) pkgconfig/mote.pc,"$(DESTDIR)$(LIBDIR)/$(file)") \
		"$(DESTDIR)$(UNITDIR)/mote.service"

dist:
	@test -e .git || { echo "make dist archives a commit, so it needs a clone of the repository" >&2; exit 1; }
	@git diff --quiet HEAD || echo "The archive is of the last commit, and leaves out the changes since." >&2
	@mkdir -p $(BUILD)
	@git archive --prefix=mote-$(VERSION)/ -o $(BUILD)/mote-$(VERSION).tar.gz HEAD
	@echo $(BUILD)/mote-$(VERSION).tar.gz

deb:
	@scripts/setup.sh deb
	@rm -rf $(BUILD)/deb
	@umask 022 && $(MAKE) --no-print-directory -s install DESTDIR=$(BUILD)/deb PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH) UNITDIR=/lib/systemd/system
	@scripts/deb.sh $(BUILD)/deb $(VERSION) $(BUILD) $(notdir $(DRAWING_PROGRAMS))

# Two whole builds and a package, so it is not part of `make test`.
check-release:
	@scripts/setup.sh test
	node --test --test-reporter=spec tests/release/release.test.js

# Needs root and the network, and builds everything twice, so it is not part of CI.
check-fresh:
	@scripts/setup.sh fresh
	@scripts/check-fresh.sh $(RELEASE)
