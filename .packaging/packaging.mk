PREFIX ?= /usr/local

.PHONY: install uninstall dist deb

install: all
	@.packaging/install '$(DESTDIR)$(PREFIX)' $(BUILD)/bin

uninstall:
	@.packaging/install '$(DESTDIR)$(PREFIX)'

# Of the last commit, so that no stray survey in the working tree is published.
dist:
	@mkdir -p $(BUILD)
	@git archive --prefix rssikit-$(VERSION)/ -o $(BUILD)/rssikit-$(VERSION).tar.gz HEAD
	@echo $(BUILD)/rssikit-$(VERSION).tar.gz

deb:
	@.ci/packages build deb
	@$(MAKE) all
	@.packaging/deb $(VERSION) $(BUILD)
