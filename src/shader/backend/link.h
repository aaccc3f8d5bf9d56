/* Links an object file of LLVM's into machine code. */
#pragma once

#include "shader/backend/backend.h"

/* The object holds one function. Returns false, after a message, on failure. */
bool tp_link_object(const uint8_t *object, struct tp_machine_code *code);
