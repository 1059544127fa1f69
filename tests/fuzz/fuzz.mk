# make fuzz [FUZZ_SECONDS=600] [ONLY='model stream']
FUZZ_SECONDS ?= 4
FUZZ_CC ?= clang
FUZZ := $(BUILD)/fuzz
FUZZ_TARGETS := $(or $(ONLY),model stream import mqtt safetensors xbee)
FUZZ_FLAGS := -O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all

# Only code that input can reach is instrumented. The ordinary library supplies the rest.
FUZZ_STAGES := locate loc-avg loc-eval loc-track dedup minmax rssi-export rssi-import rssi-info \
	rssi-norm rssi-scan rssi-select rssi2img
FUZZ_SOURCES := $(FUZZ_STAGES:%=filters/%.c) tests/fuzz/harness.c lib/radio/frame.c \
	$(filter-out $(addprefix lib/,mqtt/% plot/% radio/% sim/% train/% math/kmeans% math/principal.c \
		nn/adam.c nn/rate_test.c nn/train.c),$(LIB_SOURCES))
FUZZ_OBJECTS := $(FUZZ_SOURCES:%.c=$(FUZZ)/obj/%.o) $(KERNEL_SOURCES:%.c=$(FUZZ)/obj/%.o)

.PHONY: fuzz fuzz-programs

fuzz:
	@.ci/packages build fuzz
	@$(MAKE) $(PARALLEL) fuzz-programs
	@tests/fuzz/run $(FUZZ) $(FUZZ_SECONDS) $(FUZZ_TARGETS)

fuzz-programs: $(FUZZ_TARGETS:%=$(FUZZ)/bin/%) $(FUZZ)/seeds/done

$(FUZZ)/obj/filters/%.o: FUZZ_EXTRA = -Dmain=$(subst -,_,$(basename $(@F)))_main
$(FUZZ)/obj/lib/kernels/%.o: FUZZ_EXTRA = -DKERNEL_ISA=baseline -fno-sanitize=undefined,fuzzer-no-link

$(FUZZ)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC  $< (fuzz)"
	@$(FUZZ_CC) $(COMPILE) -w $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link $(FUZZ_EXTRA) -MMD -MP -c $< -o $@

$(FUZZ)/library.a: $(FUZZ_OBJECTS)
	@rm -f $@
	@$(AR) qcsT $@ $^

$(FUZZ)/bin/%: $(FUZZ)/obj/tests/fuzz/%.o $(FUZZ)/library.a $(LIBRARY)
	@mkdir -p $(@D)
	@$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer -Wl,--as-needed $< \
		-Wl,--start-group $(filter %.a,$^) -Wl,--end-group $(LIBRARIES) -o $@

$(FUZZ)/seeds/done: tests/fuzz/seeds $(STAGES)
	@rm -rf $(@D)
	@RSSIKIT_STAGES=$(abspath $(BUILD))/bin tests/fuzz/seeds $(@D)
	@touch $@

-include $(wildcard $(FUZZ)/obj/*/*.d $(FUZZ)/obj/*/*/*.d)
