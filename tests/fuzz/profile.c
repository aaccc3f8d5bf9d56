/* Any bytes as a GPU profile give an error, or a profile that reads back as it is printed. */
#include "model/profile/profile.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_B)
{
    static struct tp_profile profile;
    if (!tp_profile_load(&profile, fuzz_file(data, size_B)))
        return 0;
    char *text;
    size_t text_B;
    FILE *file = open_memstream(&text, &text_B);
    FUZZ_REQUIRE(file);
    tp_profile_print(file, &profile);
    FUZZ_REQUIRE(fclose(file) == 0);
    FUZZ_REQUIRE(tp_profile_load(&profile, fuzz_file((const uint8_t *)text, text_B)));
    free(text);
    return 0;
}
