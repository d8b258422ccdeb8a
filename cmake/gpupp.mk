# Rules for a Makefile that keeps the generated files as steps of its own. For example:
#
#     GPUPP_SOURCES = solver.c
#     include gpupp.mk
#
#     program: main.o $(GPUPP_OBJECTS)
#     	$(CC) $(LDFLAGS) $^ $(GPUPP_LIBS) -o $@
#     clean:
#     	$(RM) program main.o $(GPUPP_OBJECTS) $(GPUPP_GENERATED)
#
# CPPFLAGS and CFLAGS apply as usual. GPUPP_FLAGS goes to gpupp (--with other.c), and
# GPUPP_KERNEL_FLAGS to the compilation of kernels (--gpu-arch=sm_90). Other files that include
# <gpupp.h> need $(GPUPP_CFLAGS).

gpupp_prefix := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))..)
gpupp_library = $(gpupp_prefix)/lib/gpupp/libgpupp-$(GPUPP_BACKEND)

GPUPP_BACKEND ?= cuda
GPUPP ?= $(gpupp_prefix)/bin/gpupp
GPUPP_CFLAGS = -D__GPUPP__ -isystem $(gpupp_prefix)/lib/gpupp/include
GPUPP_LIBS = $(gpupp_library)-library.a $(gpupp_library).a -lc \
             $(gpupp_prefix)/lib/gpupp/libgpupp-tracker.a $(shell cat $(gpupp_library).libs)
GPUPP_OBJECTS = $(GPUPP_SOURCES:.c=.host.o) $(GPUPP_SOURCES:.c=.kernels.o)
GPUPP_GENERATED = $(foreach end,.host.c .kernels.cu .gpupp.d,$(GPUPP_SOURCES:.c=$(end)))

gpupp_options = --backend=$(GPUPP_BACKEND) $(addprefix --host-cc=,$(filter-out -%,$(CC))) \
                $(filter -%,$(CC)) $(CPPFLAGS) $(CFLAGS)
gpupp_contraction = $(if $(filter -Ofast -ffast-math,$(CFLAGS)),,-ffp-contract=off)

%.host.c %.kernels.cu: %.c
	$(GPUPP) $(gpupp_options) $(GPUPP_FLAGS) -MMD -MP -MF $*.gpupp.d -o $(*D) $<

%.host.o: %.host.c %.c
	$(CC) $(GPUPP_CFLAGS) -iquote $(dir $(word 2,$^)) $(gpupp_contraction) $(CPPFLAGS) $(CFLAGS) \
	    -Wno-unknown-pragmas -c $< -o $@

# gpupp-cc runs nvcc, or another back end's compiler, with the flags that kernels need.
%.kernels.o: %.kernels.cu
	$(GPUPP)-cc $(gpupp_options) $(GPUPP_KERNEL_FLAGS) -c $< -o $@

# Naming them keeps make from deleting them, and none of these rules may become the default goal.
gpupp_goal := $(.DEFAULT_GOAL)
$(GPUPP_SOURCES:.c=.host.o): %.host.o: %.host.c
$(GPUPP_SOURCES:.c=.kernels.o): %.kernels.o: %.kernels.cu
-include $(wildcard $(GPUPP_SOURCES:.c=.gpupp.d))
.DEFAULT_GOAL := $(gpupp_goal)
