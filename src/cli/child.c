/* Runs the user's program as a shell would, and ends as it did. */
#include "cli/child.h"

#include "util/log.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNAL_BASE 128

static struct tp_ending explain_failure(const char *program, int error)
{
    if (error != ENOENT) {
        tp_log("cannot run '%s': %s. Name an executable program after `--`.", program, strerror(error));
        return (struct tp_ending){.status = STATUS_CANNOT_RUN};
    }
    if (access(program, F_OK) != 0)
        tp_log("program '%s' not found. Check its name, or give its path.", program);
    else if (strchr(program, '/'))
        tp_log("cannot run '%s': the interpreter that it names is not found.", program);
    else
        tp_log("program '%s' not found on PATH. For the one in this folder, write ./%s", program, program);
    return (struct tp_ending){.status = STATUS_NOT_FOUND};
}

static int spawn(pid_t *child, char *const *command, const sigset_t *mask)
{
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    const int error = posix_spawnp(child, command[0], NULL, &attributes, command, environ);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static struct tp_ending wait_for(pid_t child, const sigset_t *watched)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t signal_info;
        const int number = sigwaitinfo(watched, &signal_info);
        /* A terminal's signals reach the whole process group, so the child has those already. */
        if (number > 0 && number != SIGCHLD && (signal_info.si_code != SI_KERNEL || number == SIGHUP))
            kill(child, number);
    }
    if (!WIFSIGNALED(status))
        return (struct tp_ending){.started = true, .status = WEXITSTATUS(status)};
    return (struct tp_ending){
        .started = true,
        .status = STATUS_SIGNAL_BASE + WTERMSIG(status),
        .signal = WTERMSIG(status),
    };
}

struct tp_ending tp_child_run(char *const *command)
{
    static const int numbers[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t watched;
    sigset_t original;
    sigemptyset(&watched);
    for (size_t index = 0; index < TP_COUNT_OF(numbers); index++)
        sigaddset(&watched, numbers[index]);
    /* They stay blocked afterwards, so that an impatient second interrupt does not cost the report. */
    sigprocmask(SIG_BLOCK, &watched, &original);
    signal(SIGCHLD, SIG_DFL);

    pid_t child = 0;
    const int error = spawn(&child, command, &original);
    signal(SIGPIPE, SIG_IGN);
    return error == 0 ? wait_for(child, &watched) : explain_failure(command[0], error);
}

void tp_child_repeat_signal(const struct tp_ending *ending)
{
    if (ending->signal == 0)
        return;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, ending->signal);
    prctl(PR_SET_DUMPABLE, 0);
    signal(ending->signal, SIG_DFL);
    raise(ending->signal);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
}
