#include "child.h"

#include "fixture.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void child_fail(const char *condition)
{
    (void)fprintf(stderr, "this does not hold: %s\n", condition);
    _exit(EXIT_FAILURE);
}

pid_t child_start(child_case run, uint32_t argument)
{
    (void)fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        /* cmocka's handlers would carry on with the next test. */
        const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
        for (uint32_t i = 0; i < COUNT_OF(crashes); i++)
            signal(crashes[i], SIG_DFL);
        alarm(CHILD_SECONDS);
        run(argument);
        exit(CHILD_SUCCESS);
    }
    return child;
}

bool child_succeeds(pid_t child)
{
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child)
        return false;
    if (WIFSIGNALED(status))
        (void)fprintf(stderr, "a child was ended by signal %d\n", WTERMSIG(status));
    return status == W_EXITCODE(CHILD_SUCCESS, 0);
}

void child_run(child_case run, uint32_t argument)
{
    assert_true(child_succeeds(child_start(run, argument)));
}
