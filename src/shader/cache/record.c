/* Writes and checks records of machine code. */
#include "shader/cache/record.h"

#include <link.h>
#include <string.h>
#include <xxhash.h>

struct build_id {
    const uint8_t *bytes;
    size_t size_B;
};

static bool holds_this_code(const struct dl_phdr_info *library)
{
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &library->dlpi_phdr[i];
        uintptr_t offset_B = (uintptr_t)holds_this_code - library->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && offset_B < segment->p_memsz)
            return true;
    }
    return false;
}

static void search_notes(const uint8_t *notes, const Elf64_Phdr *segment, struct build_id *id)
{
    size_t alignment_B = TP_MAX(segment->p_align, 4);
    for (size_t at_B = 0; at_B + sizeof(Elf64_Nhdr) <= segment->p_memsz;) {
        Elf64_Nhdr note;
        memcpy(&note, notes + at_B, sizeof(note));
        size_t contents_B = tp_align_up(at_B + sizeof(note) + note.n_namesz, alignment_B);
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU))
            *id = (struct build_id){notes + contents_B, note.n_descsz};
        at_B = tp_align_up(contents_B + note.n_descsz, alignment_B);
    }
}

static int search_library(struct dl_phdr_info *library, size_t info_size_B, void *id)
{
    if (!holds_this_code(library))
        return 0;
    const uint8_t *segments = (const uint8_t *)library->dlpi_phdr;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE)
            search_notes(segments + (ptrdiff_t)(library->dlpi_addr + segment->p_vaddr - (uintptr_t)segments),
                         segment, id);
    }
    return 1;
}

bool tp_code_identity(enum tp_isa isa, struct tp_hash *identity)
{
    struct build_id id = {0};
    dl_iterate_phdr(search_library, &id);
    *identity = tp_hash_bytes(id.bytes, id.size_B, isa);
    return id.size_B > 0;
}

static uint64_t checksum(const uint8_t *record, size_t code_B)
{
    size_t skipped_B = offsetof(struct tp_code_header, identity);
    return XXH3_64bits(record + skipped_B, sizeof(struct tp_code_header) - skipped_B + code_B);
}

void tp_code_record_write(uint8_t *record, struct tp_code_header header, const void *code)
{
    memcpy(record, &header, sizeof(header));
    memcpy(record + sizeof(header), code, header.size_B);
    header.checksum = checksum(record, header.size_B);
    memcpy(record, &header, sizeof(header));
}

bool tp_code_record_check(const uint8_t *data, size_t size_B, struct tp_code_header *header)
{
    if (size_B < sizeof(*header))
        return false;
    memcpy(header, data, sizeof(*header));
    return header->size_B <= size_B - sizeof(*header) && header->checksum == checksum(data, header->size_B);
}
