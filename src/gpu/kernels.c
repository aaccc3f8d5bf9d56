/* One instruction set's table of kernels. */
#include "gpu/kernels_isa.h"

#define KERNEL_ENTRY(result, name, parameters) .name = TP_PER_ISA(tp_##name),

const struct tp_kernels TP_PER_ISA(tp_kernels) = {TP_KERNELS(KERNEL_ENTRY)};
