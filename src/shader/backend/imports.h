/*
 * The C functions that LLVM may call where the CPU has no instruction. Mapped code is preceded by a stub for
 * each, so the code itself holds no address.
 */
#pragma once

#include "util/macros.h"

#define TP_STUB_B 16
#define TP_STUBS_B 512

/* Four exact single-precision multiply-adds, for CPUs that have none. */
#define TP_FMA_IMPORT "tp_fma4"

/* The index of the stub, or -1. */
int tp_find_import(const char *name);
