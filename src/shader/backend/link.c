/* Lays out the sections of an ELF object one after another, and applies its relocations. */
#include "shader/backend/link.h"

#include "shader/backend/imports.h"
#include "util/log.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SECTIONS = 32,
    PAGE_BITS = 12,
};

/* Places count from the start of the mapping, which is the start of a page. */
struct linker {
    const uint8_t *object;
    Elf64_Shdr sections[MAX_SECTIONS];
    uint32_t section_count;
    uint64_t places_B[MAX_SECTIONS];
    uint8_t *bytes;
};

/* The code goes first, so that the entry point is the first byte. Returns the size. */
static size_t lay_out(struct linker *linker)
{
    uint64_t end_B = TP_STUBS_B;
    for (int wants_code = 1; wants_code >= 0; wants_code--) {
        for (uint32_t i = 0; i < linker->section_count; i++) {
            const Elf64_Shdr *section = &linker->sections[i];
            if (!(section->sh_flags & SHF_ALLOC) || ((section->sh_flags & SHF_EXECINSTR) != 0) != wants_code)
                continue;
            linker->places_B[i] = tp_align_up(end_B, TP_MAX(section->sh_addralign, 1));
            end_B = linker->places_B[i] + section->sh_size;
        }
    }
    return end_B - TP_STUBS_B;
}

static bool find_symbol(const struct linker *linker, const Elf64_Shdr *symbols, uint64_t index,
                        uint64_t *place_B)
{
    Elf64_Sym symbol;
    memcpy(&symbol, linker->object + symbols->sh_offset + index * sizeof(symbol), sizeof(symbol));
    if (symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < linker->section_count) {
        *place_B = linker->places_B[symbol.st_shndx] + symbol.st_value;
        return true;
    }
    const char *name =
        (const char *)linker->object + linker->sections[symbols->sh_link].sh_offset + symbol.st_name;
    int import = tp_find_import(name);
    if (import < 0) {
        tp_log("cannot link a shader: LLVM made it call %s", name);
        return false;
    }
    *place_B = (uint64_t)import * TP_STUB_B;
    return true;
}

/* Adds the target to the 32 bits at a place, whose field for it is zero. */
static bool patch(uint32_t *word, uint32_t type, uint64_t place_B, uint64_t target_B)
{
    uint32_t pages = (uint32_t)((target_B >> PAGE_BITS) - (place_B >> PAGE_BITS));
    uint32_t in_page_B = target_B & ((1 << PAGE_BITS) - 1);
    uint32_t distance_B = (uint32_t)(target_B - place_B);
    switch (type) {
    case R_X86_64_PC32:
    case R_X86_64_PLT32:
        *word = distance_B;
        return true;
    case R_AARCH64_CALL26:
    case R_AARCH64_JUMP26:
        *word |= distance_B >> 2 & 0x3ffffff;
        return true;
    case R_AARCH64_ADR_PREL_PG_HI21:
        *word |= (pages & 3) << 29 | (pages >> 2 & 0x7ffff) << 5;
        return true;
    case R_AARCH64_ADD_ABS_LO12_NC:
    case R_AARCH64_LDST8_ABS_LO12_NC:
        *word |= in_page_B << 10;
        return true;
    case R_AARCH64_LDST16_ABS_LO12_NC:
        *word |= in_page_B >> 1 << 10;
        return true;
    case R_AARCH64_LDST32_ABS_LO12_NC:
        *word |= in_page_B >> 2 << 10;
        return true;
    case R_AARCH64_LDST64_ABS_LO12_NC:
        *word |= in_page_B >> 3 << 10;
        return true;
    case R_AARCH64_LDST128_ABS_LO12_NC:
        *word |= in_page_B >> 4 << 10;
        return true;
    default:
        tp_log("cannot link a shader: LLVM used relocation %u", type);
        return false;
    }
}

static bool relocate(const struct linker *linker, const Elf64_Shdr *relocations)
{
    for (uint64_t at_B = 0; at_B < relocations->sh_size; at_B += sizeof(Elf64_Rela)) {
        Elf64_Rela relocation;
        memcpy(&relocation, linker->object + relocations->sh_offset + at_B, sizeof(relocation));
        uint64_t symbol_B;
        if (!find_symbol(linker, &linker->sections[relocations->sh_link], ELF64_R_SYM(relocation.r_info),
                         &symbol_B))
            return false;
        uint64_t place_B = linker->places_B[relocations->sh_info] + relocation.r_offset;
        uint8_t *bytes = linker->bytes + place_B - TP_STUBS_B;
        uint32_t word;
        memcpy(&word, bytes, sizeof(word));
        if (!patch(&word, ELF64_R_TYPE(relocation.r_info), place_B, symbol_B + (uint64_t)relocation.r_addend))
            return false;
        memcpy(bytes, &word, sizeof(word));
    }
    return true;
}

static bool fill(const struct linker *linker)
{
    for (uint32_t i = 0; i < linker->section_count; i++) {
        const Elf64_Shdr *section = &linker->sections[i];
        if ((section->sh_flags & SHF_ALLOC) && section->sh_type != SHT_NOBITS)
            memcpy(linker->bytes + linker->places_B[i] - TP_STUBS_B, linker->object + section->sh_offset,
                   section->sh_size);
    }
    for (uint32_t i = 0; i < linker->section_count; i++) {
        const Elf64_Shdr *section = &linker->sections[i];
        bool applies =
            section->sh_type == SHT_RELA && (linker->sections[section->sh_info].sh_flags & SHF_ALLOC);
        if (applies && !relocate(linker, section))
            return false;
    }
    return true;
}

bool tp_link_object(const uint8_t *object, struct tp_machine_code *code)
{
    Elf64_Ehdr header;
    memcpy(&header, object, sizeof(header));
    if (header.e_shnum > MAX_SECTIONS) {
        tp_log("cannot link a shader: LLVM gave it %u sections", header.e_shnum);
        return false;
    }
    struct linker linker = {.object = object, .section_count = header.e_shnum};
    memcpy(linker.sections, object + header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));

    size_t size_B = lay_out(&linker);
    linker.bytes = size_B > 0 ? calloc(1, size_B) : NULL;
    if (!linker.bytes) {
        tp_log("out of memory while linking a shader");
        return false;
    }
    if (!fill(&linker)) {
        free(linker.bytes);
        return false;
    }
    *code = (struct tp_machine_code){.bytes = linker.bytes, .size_B = size_B};
    return true;
}
