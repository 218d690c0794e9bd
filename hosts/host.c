// A small host in C: it steps a crowd, provides a function, and edits the scripts while they run.

#include <stdio.h>
#include <stdlib.h>

#include "crowdc.h"

static const char *SCENE = "WALKABLE (0 0) (30 10)  west REGION (0 0) (3 10)  east REGION (27 0) (30 10)\n"
                           "GROUP waders SIZE 20 IN west RUNS Wader";

#define WADER(goal)                                                                 \
    "EXTERN FUNCTION float depth(vec at);\n"                                        \
    "SMACHINE Wader; { INITIAL wading; STATES { wading;\n"                          \
    "  {{ set_speed(1.4 - depth(self.position)); }} DO {{ move_to(" goal "); leave(); }} } }"

static void check(CrowdcStatus status) {
    if (status != CROWDC_STATUS_OK) {
        fprintf(stderr, "%s\n", crowdc_message());
        exit(1);
    }
}

static const char *depth(void *user, const CrowdcValue *arguments, size_t count, CrowdcValue *result) {
    (void)count;
    result->kind = CROWDC_KIND_FLOAT;
    result->number = arguments[0].vec[0] > 10 ? *(const double *)user : 0;
    return NULL;
}

static CrowdcProgram *compile(const char *machine) {
    CrowdcScripts *scripts = crowdc_scripts_new();
    CrowdcProgram *program = NULL;
    check(crowdc_scripts_add_text(scripts, "river.vic", SCENE));
    check(crowdc_scripts_add_text(scripts, "wader.hpts", machine));
    check(crowdc_compile(scripts, &program));
    crowdc_scripts_free(scripts);
    return program;
}

static void run(CrowdcWorld *world, int steps) {
    const CrowdcAgent *agents = NULL;
    size_t count = 0, in_the_water = 0;
    for (int step = 0; step < steps; step++) {
        check(crowdc_step(world));
    }
    check(crowdc_agents(world, &agents, &count));
    for (size_t i = 0; i < count; i++) {
        in_the_water += agents[i].position[0] > 10;
    }
    printf("%zu are there, %zu of them in the water\n", count, in_the_water);
}

int main(void) {
    double tide = 0.8;
    CrowdcSettings *settings = crowdc_settings_new();
    check(crowdc_settings_add_function(settings, "float depth(vec)", depth, &tide));

    CrowdcProgram *crossing = compile(WADER("east")), *returning = compile(WADER("west"));
    CrowdcWorld *world = NULL;
    check(crowdc_world_new(crossing, settings, &world));
    run(world, 200);

    check(crowdc_edit(world, returning));
    run(world, 400);

    crowdc_world_free(world);
    crowdc_program_free(crossing);
    crowdc_program_free(returning);
    crowdc_settings_free(settings);
    return 0;
}
