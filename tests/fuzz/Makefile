# Fuzzes the file readers and the formulas under AddressSanitizer and UndefinedBehaviorSanitizer.
# Needs clang.
#
#   make -C tests/fuzz SECONDS=600          every reader
#   make -C tests/fuzz gml                  one of them
#   make -C tests/fuzz formulas             the language of formulas
#
# Logs, the inputs found and any that fail go to build/fuzz.

SECONDS = 600
ROOT := $(abspath ../..)
OUT := $(ROOT)/build/fuzz
READERS := $(notdir $(wildcard seeds/*))

SOURCES := tests/fuzz/readers.cpp src/parallel/ranks.cpp src/settings/setting.cpp src/settings/settings.cpp \
  $(patsubst %,src/core/%.cpp,input_file instruction_set overlap records scan table text) \
  $(patsubst %,src/network/%.cpp,agent_table assemble build contacts file names network \
    numbering population writers) \
  $(patsubst $(ROOT)/%,%,$(wildcard $(ROOT)/src/network/formats/*.cpp)) src/settings/toml.cpp
OBJECTS := $(SOURCES:%.cpp=$(OUT)/%.o)

CXX = clang++
FLAGS = -std=c++20 -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

.PHONY: all formulas $(READERS)
all: formulas $(READERS)

$(READERS): $(OUT)/readers
	@mkdir -p $(OUT)/found/$@
	CREDENCE_FUZZ=$@ $< -max_total_time=$(SECONDS) -max_len=1024 -timeout=60 -rss_limit_mb=1500 \
	  -print_final_stats=1 -artifact_prefix=$(OUT)/$@- $(OUT)/found/$@ seeds/$@ 2> $(OUT)/$@.log

$(OUT)/readers: $(OBJECTS)
	$(CXX) $(FLAGS) $^ -o $@ $(shell pkg-config --libs fmt libhwy libutf8proc pugixml zlib ompi-c tomlplusplus)

FORMULA_OBJECTS := $(patsubst $(ROOT)/%.cpp,$(OUT)/%.o,$(wildcard $(ROOT)/src/formula/*.cpp)) \
  $(patsubst %,$(OUT)/%.o,tests/fuzz/formulas src/core/text src/core/instruction_set)

formulas: $(OUT)/language
	@mkdir -p $(OUT)/found/$@
	$< -max_total_time=$(SECONDS) -max_len=4100 -timeout=60 -dict=formulas.dict \
	  -print_final_stats=1 -artifact_prefix=$(OUT)/$@- $(OUT)/found/$@ 2> $(OUT)/$@.log

$(OUT)/language: FLAGS += -ffp-contract=off -DHWY_COMPILE_ONLY_STATIC -Wno-pass-failed
$(OUT)/src/formula/machine.o: FLAGS += -O0  # or clang takes minutes over it
$(OUT)/language: $(FORMULA_OBJECTS)
	$(CXX) $(FLAGS) $^ -o $@ $(shell pkg-config --libs fmt libhwy)

$(OUT)/%.o: $(ROOT)/%.cpp
	@mkdir -p $(@D)
	$(CXX) $(FLAGS) -MMD -D_GLIBCXX_ASSERTIONS -DOMPI_SKIP_MPICXX -I$(ROOT)/src -I$(ROOT)/include \
	  $(shell pkg-config --cflags ompi-c tomlplusplus) -c $< -o $@

-include $(OBJECTS:.o=.d) $(FORMULA_OBJECTS:.o=.d)
