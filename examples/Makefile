# Builds solver.c into $(BUILD_DIR), for make.yaml.
BUILD_DIR ?= .
MPICC ?= mpicc
CFLAGS ?= -O2

$(BUILD_DIR)/solver: solver.c
	$(MPICC) $(CFLAGS) -g -fopenmp $< -o $@ -lm
