/* Reads back what the engine prints for each pass under TILEPIPE_DEBUG=counters. */
#pragma once

#include <stdint.h>

/* Until the capture ends, standard error goes to a file. */
void counters_begin_capture(void);
void counters_end_capture(void);
/* Passes count from 0. The test fails when there is no such pass or counter. */
uint64_t counter_of_pass(uint32_t pass, const char *name);
