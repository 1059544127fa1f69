VERSION := 0.1.0

BUILD ?= build
CFLAGS ?= -O3 -g
PYTHON ?= /usr/bin/python3
# Every processor, unless the caller gave -j.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
MAKEFLAGS += --no-builtin-rules --no-print-directory

PKG_CONFIG ?= pkg-config
# msgpack-c 6 renamed its pkg-config file. These are expanded late, after packages are installed.
PACKAGES = $(shell $(PKG_CONFIG) --exists msgpack-c && echo msgpack-c || echo msgpack) \
	zlib openblas libpng json-c libmosquitto cairo
PACKAGE_CFLAGS = $(eval PACKAGE_CFLAGS := \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES))))$(PACKAGE_CFLAGS)
PACKAGE_LIBS = $(eval PACKAGE_LIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES)))$(PACKAGE_LIBS)

WARNINGS := -Wall -Wextra -Wno-missing-field-initializers -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wno-format-nonliteral -Wvla -Wundef
# Only the kernels may fuse a multiply and an add, so all else rounds alike on every processor.
COMPILE = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DRSSIKIT_VERSION='"$(VERSION)"' -Ilib \
	-pthread -fno-math-errno -ffp-contract=off -ffunction-sections -fdata-sections \
	$(WARNINGS) $(PACKAGE_CFLAGS) $(CPPFLAGS)
LINK = $(CFLAGS) $(LDFLAGS) -pthread -Wl,--as-needed,--gc-sections
LIBRARIES = $(PACKAGE_LIBS) -lcsv -lm $(LDLIBS)

# lib/kernels is compiled once for each instruction set; the choice is made at run time.
ISAS := baseline $(if $(filter x86_64%,$(shell $(CC) -dumpmachine 2>/dev/null)),avx2 avx512)
ISA_FLAGS_avx2 := -mavx2 -mfma
ISA_FLAGS_avx512 := -mavx512f -mfma
KERNEL_FLAGS := -O3 -ffp-contract=fast

KERNEL_SOURCES := $(wildcard lib/kernels/*.c)
LIB_SOURCES := $(filter-out $(KERNEL_SOURCES),$(wildcard lib/*/*.c))
LIB_OBJECTS := $(LIB_SOURCES:%.c=$(BUILD)/obj/%.o) \
	$(foreach isa,$(ISAS),$(KERNEL_SOURCES:%.c=$(BUILD)/obj/%.$(isa).o))
LIBRARY := $(BUILD)/librssikit.a
STAGES := $(patsubst filters/%.c,$(BUILD)/bin/%,$(wildcard filters/*.c))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c tests/tools/*.c))
BENCHMARKS := bench-speed bench-live bench-accuracy bench-accuracy-images
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: all programs test-programs demo test test-sanitized test-portability \
	lint format bench $(BENCHMARKS) clean
.SECONDARY:
.DELETE_ON_ERROR:

all:
	@$(PKG_CONFIG) --print-errors --short-errors $(PACKAGES) || \
		{ echo 'Libraries are missing. On Debian or Ubuntu, run: .ci/packages build' >&2; exit 1; }
	@$(MAKE) $(PARALLEL) programs

programs: $(STAGES)
	@:
test-programs: $(STAGES) $(TEST_PROGRAMS)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(CC) $(COMPILE) $(CFLAGS) -MMD -MP -c $< -o $@

define KERNEL_RULE
$$(BUILD)/obj/%.$(1).o: %.c
	@mkdir -p $$(@D)
	@echo "  CC  $$< ($(1))"
	@$$(CC) $$(COMPILE) $$(CFLAGS) $$(KERNEL_FLAGS) $$(ISA_FLAGS_$(1)) -DKERNEL_ISA=$(1) \
		-MMD -MP -c $$< -o $$@
endef
$(foreach isa,$(ISAS),$(eval $(call KERNEL_RULE,$(isa))))

$(LIBRARY): $(LIB_OBJECTS)
	@rm -f $@
	@$(AR) qcsT $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/filters/%.o $(LIBRARY)
	@mkdir -p $(@D)
	@$(CC) $(LINK) $^ $(LIBRARIES) -o $@

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(LIBRARY)
	@mkdir -p $(@D)
	@$(CC) $(LINK) $^ $(LIBRARIES) -o $@

demo:
	@.ci/packages build
	@$(MAKE) $(PARALLEL) programs
	@RSSIKIT_STAGES=$(abspath $(BUILD))/bin pipelines/demo $(BUILD)/demo

test:
	@.ci/packages build test
	@$(MAKE) $(PARALLEL) test-programs
	@BUILD=$(abspath $(BUILD)) PYTHON=$(PYTHON) tests/run $(TESTS)

test-sanitized:
	@SANITIZED=1 $(MAKE) test BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)'

test-portability:
	@.ci/packages build test portability
	@$(MAKE) all
	@BUILD=$(abspath $(BUILD)) PYTHON=$(PYTHON) tests/run --filter '$(ONLY)' tests/portability

lint:
	@.ci/packages build lint
	@.ci/lint $(COMPILE) -DKERNEL_ISA=baseline

format:
	clang-format -i $$(find filters lib tests -name '*.[ch]')

bench: bench-speed

# ONLY passes arguments, such as the sites or rows to run.
$(BENCHMARKS): bench-%:
	@.ci/packages build test bench
	@$(MAKE) all
	@BUILD=$(abspath $(BUILD)) PYTHON=$(PYTHON) tests/bench/$* $(ONLY)

clean:
	rm -rf $(BUILD)

-include $(wildcard .packaging/*.mk tests/fuzz/*.mk)
-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
