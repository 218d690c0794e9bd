// Calls every function of the header, rightly and wrongly. `capi/check` runs it under valgrind.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "crowdc.h"

#define TRUE(test) ((test) ? (void)0 : fail(__LINE__, #test))
#define GIVES(status, call) TRUE((call) == CROWDC_STATUS_##status)
#define OK(call) GIVES(OK, call)
#define SAYS(words) TRUE(strstr(crowdc_message(), words) != NULL)

static void fail(int line, const char *test) {
    fprintf(stderr, "calls.c:%d: %s\n%s\n", line, test, crowdc_message());
    exit(1);
}

static const char *SCENE = "IMPORT \"std/door.sobj\" IMPORT \"std/button.sobj\" CONST many 1\n"
                           "WALKABLE (0 0) (30 10) gate REGION (28 0) (30 10)\n"
                           "SOBJ front OF door POSITION (15 9) SOBJ bell OF button POSITION (3 9)\n"
                           "GROUP fans SIZE many RUNS Fan(\"first\")";
static const char *FAN = "EXTERN EVENT goal; EXTERN FUNCTION integer score(string a, integer b, c, d, e, f, g);\n"
                         "GLOBAL place home; GLOBAL vec spots[2]; EVENT chant(Verse verses[..2]);\n"
                         "STRUCT Verse { string words; integer times = 2; } GLOBAL Verse song[..2];\n"
                         "SMACHINE Fan; { PARAMS string name; VARIABLES { boolean is_glad; } INITIAL calm;\n"
                         "  ON START {{ print(score(name, 1, 2, 3, 4, 5, 6)); }}\n"
                         "  STATES { calm; glad; DO {{ play(\"cheer\", 9); }} lost; }\n"
                         "  TRANSITION calm -> glad: EVENT goal; }";

static const char *score(void *user, const CrowdcValue *arguments, size_t count, CrowdcValue *result) {
    GIVES(BUSY, crowdc_step(*(CrowdcWorld **)user));
    result->kind = strcmp(arguments[0].text, "odd") == 0 ? 99 : CROWDC_KIND_INTEGER;
    result->integer = arguments[count - 1].integer + (int64_t)strlen(arguments[0].text);
    return strcmp(arguments[0].text, "bad") == 0 ? "no such fan" : NULL;
}

static CrowdcProgram *compiled(void) {
    CrowdcScripts *scripts = crowdc_scripts_new();
    CrowdcProgram *program = NULL;
    size_t count = 0;
    GIVES(ARGUMENT, crowdc_compile(scripts, &program));
    GIVES(ARGUMENT, crowdc_scripts_add_text(scripts, "\xff.vic", SCENE));
    OK(crowdc_scripts_add_text(scripts, "a.vic", SCENE));
    GIVES(SCRIPTS, crowdc_compile(scripts, &program));
    const CrowdcDiagnostic *found = crowdc_diagnostics(&count);
    TRUE(program == NULL && count == 1 && found->is_error && found->line == 4);
    TRUE(strcmp(found->code, "unknown-machine") == 0 && strcmp(found->file, "a.vic") == 0);

    OK(crowdc_scripts_add_text(scripts, "a.hpts", FAN));
    OK(crowdc_scripts_set_constant(scripts, "many", "3"));
    OK(crowdc_scripts_set_dt(scripts, 0.05));
    OK(crowdc_compile(scripts, &program));
    found = crowdc_diagnostics(&count);
    TRUE(count == 1 && !found->is_error && *crowdc_message() == 0);

    OK(crowdc_scripts_add_file(scripts, "nowhere.vic"));
    GIVES(REFUSED, crowdc_compile(scripts, &program));
    crowdc_scripts_free(scripts);
    return program;
}

static void reads(CrowdcWorld *world) {
    const CrowdcAgent *agents;
    const CrowdcActivity *activities;
    const CrowdcObject *objects;
    const CrowdcEvent *events;
    const char *printed;
    size_t count;
    OK(crowdc_step(world));
    OK(crowdc_send_to(world, 2, "goal"));
    OK(crowdc_step(world));
    OK(crowdc_send(world, "goal"));
    OK(crowdc_step(world));
    OK(crowdc_agents(world, &agents, &count));
    OK(crowdc_activities(world, &activities, &count));
    TRUE(count == 3 && activities[2].id == agents[2].id && agents[2].radius == 0.2f);
    TRUE(strcmp(activities[0].action, "cheer") == 0 && activities[0].state == activities[1].state);
    const CrowdcState *states;
    OK(crowdc_states(world, 1, &states, &count));
    TRUE(count == 1 && states[0].state == activities[0].state);
    OK(crowdc_move_object(world, "bell", 4, 8, 0));
    GIVES(REFUSED, crowdc_move_object(world, "front", 4, 8, 0));
    OK(crowdc_objects(world, &objects, &count));
    TRUE(count == 2 && strcmp(objects[0].parts[0].name, "leaf") == 0 && objects[1].position[0] == 4);
    const double *vertices;
    GIVES(NO_NAME, crowdc_shape(world, objects[0].name, "leaf", &vertices, &count));
    OK(crowdc_take_events(world, &events, &count));
    TRUE(count == 9 && strcmp(events[0].group, "fans") == 0 && events[0].place == NULL);
    TRUE(strcmp(events[3].kind, "transition") == 0 && events[3].agent == 2 && strcmp(events[3].to, "glad") == 0);
    OK(crowdc_take_printed(world, &printed));
    TRUE(strcmp(printed, "11\n11\n11\n") == 0);
}

static void shows_bodies(void) {
    CrowdcScripts *scripts = crowdc_scripts_new();
    CrowdcProgram *program = NULL;
    CrowdcWorld *world = NULL;
    OK(crowdc_scripts_add_text(scripts, "a.sobj",
                               "OBJECT stall\n PART pear (0 1 0) (0.1 1 0.1)\n GESTURE pick DURATION 1 AT (0.5 1.2 0) HAND pinch\n"
                               "COMMAND tip PART pear ROTATE 180 AXIS (1 0 0)\n BEHAVIOR buy\n DoCommand tip\n"
                               "HandOver pear LeftHand\n DoGesture pick RightHand\n END\n END\n"));
    OK(crowdc_scripts_add_text(scripts, "a.vic", "WALKABLE (0 0) (9 9) SOBJ corner OF stall POSITION (3 4)"));
    OK(crowdc_compile(scripts, &program));
    OK(crowdc_world_new(program, NULL, &world));
    uint64_t id;
    OK(crowdc_spawn_player(world, 3, 3, 0, &id));
    OK(crowdc_interact(world, id, "corner", NULL, NULL, 0));
    const CrowdcBodyState *states;
    size_t count;
    int steps = 0;
    do {
        OK(crowdc_step(world));
        OK(crowdc_body_states(world, &states, &count));
    } while (states->clip == NULL && ++steps < 50);
    const CrowdcHand *left = &states->hands[0], *right = &states->hands[1];
    TRUE(count == 1 && states->id == id && strcmp(states->clip, "pick") == 0 && states->clip_length == 1);
    TRUE(right->target == CROWDC_HAND_TARGET_POINT && right->shape == CROWDC_HAND_SHAPE_PINCH && right->holds == NULL);
    TRUE(right->point[0] == 3.5 && right->point[1] == 4 && right->point[2] == 1.2 && states->has_gaze);
    TRUE(left->target == CROWDC_HAND_TARGET_NONE && strcmp(left->holds, "pear") == 0 && strcmp(left->object, "corner") == 0);
    const CrowdcRotation *rotations;
    OK(crowdc_part_rotations(world, &rotations, &count));
    TRUE(count == 1 && rotations->quaternion[0] * rotations->quaternion[0] > 0.999);
    crowdc_world_free(world);
    crowdc_program_free(program);
    crowdc_scripts_free(scripts);
}

static void passes_lists(CrowdcWorld *world) {
    CrowdcValue words, back;
    words.kind = CROWDC_KIND_TEXT;
    words.text = "ole";
    CrowdcValue verse = crowdc_list(&words, 1);
    CrowdcValue song = crowdc_list(&verse, 1);
    OK(crowdc_set_global(world, "song", &song));
    OK(crowdc_global(world, "song", &back));
    TRUE(back.kind == CROWDC_KIND_LIST && back.integer == 1 && crowdc_item(&back, 1) == NULL);
    const CrowdcValue *first = crowdc_item(&back, 0);
    TRUE(strcmp(crowdc_item(first, 0)->text, "ole") == 0 && crowdc_item(first, 1)->integer == 2);
    OK(crowdc_send_with(world, 0, "chant", &song, 1));
    GIVES(ARGUMENT, crowdc_send_with(world, 1, "chant", &words, 1));
    song = crowdc_list(&song, 1);
    GIVES(ARGUMENT, crowdc_set_global(world, "song", &song));
    SAYS("holds itself");
}

static void steers(CrowdcWorld *world) {
    CrowdcValue value, back;
    CrowdcAgent agent;
    CrowdcFocus focus = {{1, 1}, 5};
    uint64_t player;
    value.kind = CROWDC_KIND_TEXT;
    value.text = "gate";
    OK(crowdc_set_global(world, "home", &value));
    OK(crowdc_global(world, "home", &back));
    TRUE(back.kind == CROWDC_KIND_TEXT && strcmp(back.text, "gate") == 0);
    GIVES(ARGUMENT, crowdc_set_global(world, "spots[1]", &value));
    GIVES(NO_NAME, crowdc_set_global(world, "spots[2]", &value));
    value.kind = CROWDC_KIND_BOOLEAN;
    value.boolean = true;
    OK(crowdc_set_variable(world, 1, "is_glad", &value));
    OK(crowdc_variable(world, 1, "is_glad", &back));
    TRUE(back.boolean);
    {
        const CrowdcValue *column;
        const CrowdcAgent *everyone;
        size_t rows, people, row;
        OK(crowdc_column(world, "is_glad", &column, &rows));
        OK(crowdc_agents(world, &everyone, &people));
        TRUE(rows == people && rows > 0);
        for (row = 0; row < rows; row++) {
            TRUE(column[row].boolean == (everyone[row].id == 1));
        }
        GIVES(NO_NAME, crowdc_column(world, "is_sad", &column, &rows));
    }

    OK(crowdc_spawn_player(world, 1, 1, 0, &player));
    OK(crowdc_move_agent(world, player, 1.05, 1, 0));
    GIVES(ARGUMENT, crowdc_move_agent(world, player, NAN, 1, 0));
    OK(crowdc_turn_agent(world, player, 0, -2));
    OK(crowdc_set_focus(world, &focus, 1));
    OK(crowdc_set_focus(world, NULL, 0));
    OK(crowdc_guide(world, "fans", "MOTION GO TO gate"));
    GIVES(SCRIPTS, crowdc_guide_agent(world, 1, "MOTION GO TO mars"));
    OK(crowdc_step(world));
    OK(crowdc_agent(world, player, &agent));
    TRUE(agent.position[0] == 1.05 && agent.heading[1] == -1 && strchr(crowdc_version(), '.') != NULL);
    OK(crowdc_release_agent(world, player));
    OK(crowdc_remove_agent(world, player));
    GIVES(NO_AGENT, crowdc_remove_agent(world, player));
    GIVES(NO_AGENT, crowdc_agent(world, 0, &agent));
}

static void plays(CrowdcWorld *world) {
    CrowdcValue name = {.kind = CROWDC_KIND_TEXT, .text = "hero"};
    CrowdcPlayer player;
    uint64_t id;
    GIVES(ARGUMENT, crowdc_spawn_player_as(world, "Fan", NULL, 1, 14, 9, 0, &id));
    OK(crowdc_spawn_player_as(world, "Fan", &name, 1, 14, 9, 0, &id));
    OK(crowdc_player(world, id, &player));
    TRUE(player.control == CROWDC_CONTROL_HOST && !player.has_failed);
    GIVES(NO_NAME, crowdc_interact(world, id, "bell", "smash", NULL, 0));
    GIVES(ARGUMENT, crowdc_interact(world, 1, "bell", NULL, NULL, 0));
    OK(crowdc_interact(world, id, "bell", "press", NULL, 0));
    OK(crowdc_cancel_interaction(world, id));
    OK(crowdc_player(world, id, &player));
    TRUE(player.control == CROWDC_CONTROL_HOST && player.has_failed);
    OK(crowdc_walk_player(world, id, 14.8, 9, 0));
    OK(crowdc_player(world, id, &player));
    TRUE(player.control == CROWDC_CONTROL_LED && !player.has_failed);
    GIVES(ARGUMENT, crowdc_player(world, id, NULL));
    OK(crowdc_remove_agent(world, id));
}

static void takes_no_null(CrowdcWorld *world, const CrowdcProgram *program) {
    const CrowdcAgent *agents;
    uint64_t id;
    GIVES(ARGUMENT, crowdc_step(NULL));
    SAYS("`world` is null");
    GIVES(ARGUMENT, crowdc_compile(NULL, NULL));
    GIVES(ARGUMENT, crowdc_scripts_add_file(NULL, "a.vic"));
    GIVES(ARGUMENT, crowdc_settings_set_seed(NULL, 1));
    GIVES(ARGUMENT, crowdc_world_new(NULL, NULL, &world));
    GIVES(ARGUMENT, crowdc_world_new(program, NULL, NULL));
    GIVES(ARGUMENT, crowdc_world_restore(program, NULL, NULL, 9, &world));
    GIVES(ARGUMENT, crowdc_agents(world, &agents, NULL));
    GIVES(ARGUMENT, crowdc_agent(world, 1, NULL));
    GIVES(ARGUMENT, crowdc_spawn(world, "Fan", NULL, 1, 1, 1, 0, &id));
    GIVES(ARGUMENT, crowdc_spawn_player(world, 1, 1, 0, NULL));
    GIVES(ARGUMENT, crowdc_send(world, NULL));
    GIVES(ARGUMENT, crowdc_set_global(world, "home", NULL));
    GIVES(ARGUMENT, crowdc_set_focus(world, NULL, 1));
    GIVES(ARGUMENT, crowdc_edit(world, NULL));
    GIVES(ARGUMENT, crowdc_save(world, NULL, NULL));
    OK(crowdc_clock(world, NULL, NULL, NULL));
    TRUE(crowdc_diagnostics(NULL) == NULL);
    crowdc_world_free(NULL);
    crowdc_program_free(NULL);
    crowdc_scripts_free(NULL);
    crowdc_settings_free(NULL);
}

static void spawn_fan(CrowdcWorld *world, const char *name) {
    CrowdcValue value = {.kind = CROWDC_KIND_TEXT, .text = name};
    uint64_t id;
    OK(crowdc_spawn(world, "Fan", &value, 1, 5, 5, 0, &id));
}

static void run_backward(void *user, size_t count, CrowdcJob job, const void *context) {
    ++*(int *)user;
    while (count > 0) job(context, --count);
}

static void uses_the_hosts_threads(const CrowdcProgram *program, CrowdcSettings *settings, uint64_t hash,
                                   const uint8_t *bytes, size_t length) {
    int loops = 0;
    GIVES(ARGUMENT, crowdc_settings_set_job_system(settings, 2, NULL, NULL));
    for (int has_jobs = 1; has_jobs >= 0; has_jobs--) {
        CrowdcWorld *world = NULL;
        uint64_t own = 0;
        OK(has_jobs ? crowdc_settings_set_job_system(settings, 2, run_backward, &loops)
                    : crowdc_settings_set_no_threads(settings));
        OK(crowdc_world_restore(program, settings, bytes, length, &world));
        OK(crowdc_hash(world, &own));
        TRUE(own == hash && loops > 0);
        crowdc_world_free(world);
    }
}

static void isolates_errors(const CrowdcProgram *program) {
    CrowdcSettings *settings = crowdc_settings_new();
    CrowdcWorld *world = NULL;
    const CrowdcStopped *stopped = NULL;
    size_t count = 0;
    OK(crowdc_settings_add_function(settings, "int score(string, int, int, int, int, int, int)", score, &world));
    OK(crowdc_settings_set_isolate_errors(settings, true));
    OK(crowdc_world_new(program, settings, &world));
    spawn_fan(world, "bad");
    OK(crowdc_step(world));
    GIVES(ARGUMENT, crowdc_take_stopped(world, NULL, &count));
    OK(crowdc_take_stopped(world, &stopped, &count));
    TRUE(count == 1 && stopped->agent == 4 && stopped->step == 0 && stopped->diagnostic.line == 5);
    TRUE(strstr(stopped->diagnostic.message, "no such fan") != NULL);
    crowdc_world_free(world);
    crowdc_settings_free(settings);
}

static void interpolates(CrowdcWorld *world) {
    CrowdcInterpolator *interpolator = NULL;
    CrowdcFrame frame;
    uint32_t steps = 0;
    OK(crowdc_interpolator_new(world, &interpolator));
    GIVES(ARGUMENT, crowdc_interpolator_advance(interpolator, NAN, &steps));
    OK(crowdc_interpolator_advance(interpolator, 0.025, &steps));
    OK(crowdc_interpolator_record(interpolator, world));
    OK(crowdc_interpolator_frame(interpolator, &frame));
    TRUE(steps == 1 && frame.share == 0.5 && frame.departed_count == 0);
    TRUE(frame.agent_count > 0 && frame.appeared_count == frame.agent_count);
    crowdc_interpolator_free(interpolator);
}

// hosts/game.c makes the changes that succeed.
static void refuses_bad_changes(CrowdcWorld *world) {
    CrowdcLevelChange *change = crowdc_level_change_new();
    CrowdcPreparation *preparation = NULL;
    uint64_t step = 0;
    OK(crowdc_clock(world, &step, NULL, NULL));
    GIVES(ARGUMENT, crowdc_level_change_obstacle(change, "rock", NULL, 2, 0));
    OK(crowdc_level_change_object(change, "pet", "dragon", 5, 5, 0, 1, 0));
    GIVES(ARGUMENT, crowdc_schedule(world, change, step - 1, &preparation));
    OK(crowdc_schedule(world, change, step, &preparation));
    GIVES(SCRIPTS, crowdc_preparation_run(preparation));
    GIVES(SCRIPTS, crowdc_step(world));
    SAYS("dragon");
    OK(crowdc_level_change_remove(change, "rock"));
    GIVES(NO_NAME, crowdc_schedule(world, change, step, NULL));
    crowdc_preparation_free(preparation);
    crowdc_level_change_free(change);
}

static void drives(void) {
    CrowdcScripts *scripts = crowdc_scripts_new();
    CrowdcProgram *program;
    CrowdcWorld *world;
    OK(crowdc_scripts_add_text(scripts, "a.vic", "STREETS GRID 2 BY 2 BLOCK 90 TRAFFIC buses OF bus LENGTH 18"));
    OK(crowdc_compile(scripts, &program));
    OK(crowdc_world_new(program, NULL, &world));
    const CrowdcVehicle *sections;
    const CrowdcStopLine *lines;
    size_t count, green = 0;
    OK(crowdc_vehicles(world, &sections, &count));
    TRUE(count == 2 && sections[1].id == sections->id && sections[1].section == 1);
    TRUE(sections->kind == CROWDC_VEHICLE_KIND_BUS && sections->length < 9 && sections->width == 2.5);
    OK(crowdc_stop_lines(world, &lines, &count));
    for (size_t line = 0; line < count; line++) green += lines[line].light == CROWDC_LIGHT_GREEN;
    TRUE(green > 0 && green < count);
    crowdc_world_free(world);
    crowdc_program_free(program);
    crowdc_scripts_free(scripts);
}

int main(void) {
    CrowdcProgram *program = compiled();
    CrowdcSettings *settings = crowdc_settings_new();
    CrowdcWorld *world = NULL, *current = NULL, *copy = NULL;
    GIVES(EXTERN, crowdc_world_new(program, NULL, &world));
    GIVES(ARGUMENT, crowdc_settings_add_function(settings, "score", score, NULL));
    GIVES(ARGUMENT, crowdc_settings_add_function(settings, "integer score()", NULL, NULL));
    OK(crowdc_settings_add_function(settings, "integer score(string)", score, NULL));
    GIVES(EXTERN, crowdc_world_new(program, settings, &world));
    OK(crowdc_settings_add_function(settings, "int score(string, int, int, int, int, int, int)", score, &current));
    OK(crowdc_settings_set_seed(settings, 7));
    OK(crowdc_settings_set_threads(settings, 2));
    OK(crowdc_settings_set_tracing(settings, true));
    OK(crowdc_settings_set_budget(settings, 100, 0));
    GIVES(ARGUMENT, crowdc_settings_set_budget(settings, 0, -1));
    OK(crowdc_world_new(program, settings, &world));
    current = world;
    reads(world);
    shows_bodies();
    passes_lists(world);
    steers(world);
    plays(world);
    takes_no_null(world, program);

    const uint8_t *bytes;
    size_t length;
    uint64_t hashes[2], steps;
    double dt;
    OK(crowdc_save(world, &bytes, &length));
    OK(crowdc_settings_set_interpreted(settings, true));
    GIVES(REFUSED, crowdc_world_restore(program, settings, bytes, length - 1, &copy));
    OK(crowdc_world_restore(program, settings, bytes, length, &copy));
    OK(crowdc_hash(copy, &hashes[1]));
    uses_the_hosts_threads(program, settings, hashes[1], bytes, length);
    crowdc_settings_free(settings);
    OK(crowdc_hash(world, &hashes[0]));
    OK(crowdc_clock(copy, &steps, &dt, NULL));
    TRUE(hashes[0] == hashes[1] && steps == 4 && dt == 0.05);
    OK(crowdc_report(copy));

    spawn_fan(world, "bad");
    GIVES(RUN_TIME, crowdc_step(world));
    SAYS("the host's `score` failed: no such fan");
    OK(crowdc_save(world, &bytes, &length));
    OK(crowdc_edit(world, program));
    SAYS("taken again");
    isolates_errors(program);
    drives();
    interpolates(copy);
    refuses_bad_changes(copy);
    crowdc_program_free(program);
    current = copy;
    spawn_fan(copy, "odd");
    GIVES(RUN_TIME, crowdc_step(copy));
    SAYS("99 is no kind of value");
    crowdc_world_free(world);
    crowdc_world_free(copy);
    return 0;
}
