// A host with no JIT: it links the object file from `crowdc build`, and runs the scripts that it was built from.
// Usage: precompiled FOLDER STEPS

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "crowdc.h"

extern const CrowdcPrecompiled crowdc_code;

static void check(CrowdcStatus status) {
    if (status != CROWDC_STATUS_OK) {
        fprintf(stderr, "%s\n", crowdc_message());
        exit(1);
    }
}

int main(int count, char **arguments) {
    if (count != 3) {
        fprintf(stderr, "usage: precompiled FOLDER STEPS\n");
        return 2;
    }
    CrowdcScripts *scripts = crowdc_scripts_new();
    CrowdcProgram *program = NULL;
    check(crowdc_scripts_add_file(scripts, arguments[1]));
    check(crowdc_compile(scripts, &program));

    CrowdcSettings *settings = crowdc_settings_new();
    CrowdcWorld *world = NULL;
    check(crowdc_settings_set_precompiled(settings, &crowdc_code));
    check(crowdc_world_new(program, settings, &world));
    for (int steps = atoi(arguments[2]); steps > 0; steps--) {
        check(crowdc_step(world));
    }

    bool is_interpreted = true;
    uint64_t hash = 0;
    check(crowdc_is_interpreted(world, &is_interpreted));
    check(crowdc_hash(world, &hash));
    printf("%s %016" PRIx64 "\n", is_interpreted ? "interpreted" : "native", hash);

    crowdc_world_free(world);
    crowdc_settings_free(settings);
    crowdc_program_free(program);
    crowdc_scripts_free(scripts);
    return 0;
}
