/* Posing as another GPU, since engines pick their mobile path by vendor id and device type. */
#include "model/pose.h"

#include "model/request.h"
#include "report/journal.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static void saved_path(char path[PATH_MAX], const char *folder)
{
    snprintf(path, PATH_MAX, "%s/pose.ini", folder);
}

bool tp_pose_save(const char *name_or_path, const char *folder)
{
    char path[PATH_MAX];
    struct tp_profile profile;
    saved_path(path, folder);
    return tp_profile_load(&profile, name_or_path) && tp_profile_save(&profile, path);
}

bool tp_pose_from_environment(struct tp_pose *pose)
{
    *pose = (struct tp_pose){0};
    const char *name_or_path = tp_options_from_environment().values[TP_OPTION_POSE_AS];
    if (!name_or_path)
        return true;
    char path[PATH_MAX] = "";
    const char *folder = getenv(TP_JOURNAL_VARIABLE);
    if (folder)
        saved_path(path, folder);

    struct tp_profile profile;
    if (!tp_profile_load(&profile, access(path, F_OK) == 0 ? path : name_or_path))
        return false;
    *pose = (struct tp_pose){
        .is_on = true,
        .vendor_id = (uint32_t)profile.vendor_id,
        .device_type = (enum tp_posed_type)profile.device_type,
    };
    return true;
}
