/* Runs a fuzz target once on each file that is named, in a build without libFuzzer. */
#include "fuzz.h"

#include <sys/stat.h>

int main(int count, char **paths)
{
    FUZZ_REQUIRE(count > 1);
    for (int i = 1; i < count; i++) {
        printf("%s\n", paths[i]);
        (void)fflush(stdout);
        FILE *file = fopen(paths[i], "rb");
        struct stat status;
        FUZZ_REQUIRE(file && fstat(fileno(file), &status) == 0 && status.st_size > 0);
        size_t size_B = (size_t)status.st_size;
        uint8_t *data = malloc(size_B);
        FUZZ_REQUIRE(data && fread(data, 1, size_B, file) == size_B);
        (void)fclose(file);
        LLVMFuzzerTestOneInput(data, size_B);
        free(data);
    }
    return EXIT_SUCCESS;
}
