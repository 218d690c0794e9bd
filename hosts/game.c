// A small game. The player walks down a street, whose blocks stream in ahead and out behind, and takes a lift at its end.
// A loader thread prepares each change while the frames go on. With an argument there is no loader, and the run is the same.

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "crowdc.h"

enum { BLOCKS = 4, BLOCK_METRES = 20, STEPS_TO_LOAD = 10, MOST_FRAMES = 6000 };
static const double PLAYERS_SPEED = 4;

static const char *SCENE = "IMPORT \"std/bench.sobj\"  IMPORT \"std/lift.sobj\"  WALKABLE (-5 0) (0 10)";
static const char *VISITOR = "SMACHINE Visitor; { PARAMS place sight; INITIAL out; STATES { out; DO {{ move_to(sight); }} } }";

typedef struct {
    CrowdcWorld *world;
    bool has_loader, is_loading;
    pthread_t loader;
    // The blocks up to the first have been scheduled, and those up to the second have their visitor.
    int scheduled, peopled;
    uint64_t due;
} Game;

static void check(CrowdcStatus status) {
    if (status != CROWDC_STATUS_OK) {
        fprintf(stderr, "%s\n", crowdc_message());
        exit(1);
    }
}

static void *prepare(void *preparation) {
    check(crowdc_preparation_run(preparation));
    crowdc_preparation_free(preparation);
    return NULL;
}

static void join_loader(Game *game) {
    if (game->is_loading) {
        pthread_join(game->loader, NULL);
    }
    game->is_loading = false;
}

// Each block has its ground in a file, and stairs up to a terrace at a height of its own.
static void add_block(CrowdcLevelChange *change, int block) {
    char name[32], text[512];
    int x = block * BLOCK_METRES, end = x + BLOCK_METRES, height = 6 - block;
    snprintf(name, sizeof name, "block%d", block);
    snprintf(text, sizeof text,
             "WALKABLE FILE \"ground.wkt\"  WALKABLE HEIGHT %d (%d 16) (%d 20)\n"
             "STAIRS steps%d FROM (%d 0 10) TO (%d %d 16) WIDTH 2  terrace%d POSITION (%d %d 18)",
             height, x, end, block, x + 5, x + 5, height, block, end - 2, height);
    check(crowdc_level_change_piece(change, name, text));
    snprintf(text, sizeof text, "POLYGON ((%d 0, %d 0, %d 10, %d 10, %d 0))", x, end, end, x, x);
    check(crowdc_level_change_file(change, name, "ground.wkt", (const uint8_t *)text, strlen(text)));
}

// The next block comes, the one behind the player goes, and a cart and a bench move on.
static void stream(Game *game, uint64_t step) {
    int block = game->scheduled++;
    double x = block * BLOCK_METRES, cart[] = {x + 8, 6, x + 11, 8};
    CrowdcLevelChange *change = crowdc_level_change_new();
    CrowdcPreparation *preparation = NULL;
    add_block(change, block);
    check(crowdc_level_change_obstacle(change, "cart", cart, 2, 0));
    check(crowdc_level_change_object(change, "seat", "bench", x + 15, 8, 0, 0, -1));
    if (block == BLOCKS - 1) {
        char tower[256];
        snprintf(tower, sizeof tower, "WALKABLE HEIGHT 8 (%g 0) (%g 5)  SOBJ car OF lift POSITION (%g 2) ORIENTATION (-1 0) WITH rise = 8",
                 x + 12, x + BLOCK_METRES, x + BLOCK_METRES - 2);
        check(crowdc_level_change_piece(change, "tower", tower));
    }
    if (block >= 2) {
        char name[32];
        snprintf(name, sizeof name, "block%d", block - 2);
        check(crowdc_level_change_remove(change, name));
    }
    game->due = step + STEPS_TO_LOAD;
    check(crowdc_schedule(game->world, change, game->due, game->has_loader ? &preparation : NULL));
    crowdc_level_change_free(change);
    join_loader(game);
    if (game->has_loader) {
        game->is_loading = pthread_create(&game->loader, NULL, prepare, preparation) == 0;
    }
}

static void add_visitor(Game *game) {
    char sight[32];
    int block = game->peopled++;
    uint64_t id = 0;
    CrowdcValue argument = {.kind = CROWDC_KIND_TEXT, .text = sight};
    snprintf(sight, sizeof sight, "terrace%d", block);
    check(crowdc_spawn(game->world, "Visitor", &argument, 1, block * BLOCK_METRES + 5, 8, 0, &id));
}

static void remove_the_stranded(CrowdcWorld *world) {
    const CrowdcLoss *losses = NULL;
    size_t count = 0;
    check(crowdc_take_losses(world, &losses, &count));
    for (const CrowdcLoss *loss = losses; loss < losses + count; loss++) {
        if (loss->kind == CROWDC_LOSS_KIND_VARIABLE) {
            printf("step %" PRIu64 ": %s of #%" PRIu64 " was %s\n", loss->step, loss->variable, loss->agent, loss->name);
        } else if (loss->kind == CROWDC_LOSS_KIND_GROUND) {
            printf("step %" PRIu64 ": #%" PRIu64 " has no ground\n", loss->step, loss->agent);
            check(crowdc_remove_agent(world, loss->agent));
        }
    }
}

// Gives whether the player is upstairs, and is the host's to move again.
static bool take_step(Game *game, uint64_t player) {
    uint64_t step = 0;
    double dt = 0;
    CrowdcAgent body;
    CrowdcPlayer state;
    check(crowdc_clock(game->world, &step, &dt, NULL));
    check(crowdc_agent(game->world, player, &body));
    check(crowdc_player(game->world, player, &state));
    if (state.control == CROWDC_CONTROL_HOST && body.position[2] > 0) {
        printf("the player has come out of the lift at %.0f m\n", body.position[2]);
        return true;
    }
    double x = body.position[0] + PLAYERS_SPEED * dt;
    if (game->scheduled < BLOCKS && x > game->scheduled * BLOCK_METRES - 6) {
        stream(game, step);
    }
    // While the lift leads or carries the player, this is ignored.
    check(crowdc_walk_player(game->world, player, x, 2, 0));
    check(crowdc_step(game->world));
    if (step == game->due) {
        add_visitor(game);
        remove_the_stranded(game->world);
    }
    return false;
}

static CrowdcWorld *new_world(void) {
    CrowdcScripts *scripts = crowdc_scripts_new();
    CrowdcProgram *program = NULL;
    CrowdcWorld *world = NULL;
    check(crowdc_scripts_add_text(scripts, "street.vic", SCENE));
    check(crowdc_scripts_add_text(scripts, "visitor.hpts", VISITOR));
    check(crowdc_compile(scripts, &program));
    check(crowdc_world_new(program, NULL, &world));
    crowdc_scripts_free(scripts);
    crowdc_program_free(program);
    return world;
}

int main(int count, char **arguments) {
    (void)arguments;
    Game game = {.world = new_world(), .has_loader = count == 1};
    CrowdcInterpolator *interpolator = NULL;
    CrowdcFrame frame = {0};
    uint64_t player = 0, hash = 0;
    size_t figures = 0;
    double highest = 0;
    bool is_over = false;
    check(crowdc_spawn_player(game.world, -4.5, 2, 0, &player));
    check(crowdc_interpolator_new(game.world, &interpolator));

    for (int number = 0; !is_over && number < MOST_FRAMES; number++) {
        uint32_t steps = 0;
        // A real game reads its clock. Here every seventh frame is late.
        check(crowdc_interpolator_advance(interpolator, number % 7 == 0 ? 1.0 / 25 : 1.0 / 60, &steps));
        while (!is_over && steps-- > 0) {
            is_over = take_step(&game, player);
            check(crowdc_interpolator_record(interpolator, game.world));
        }
        check(crowdc_interpolator_frame(interpolator, &frame));
        figures = figures + frame.appeared_count - frame.departed_count;
        for (size_t i = 0; i < frame.agent_count; i++) {
            const CrowdcAgent *agent = &frame.agents[i];
            highest = agent->id != player && agent->position[2] > highest ? agent->position[2] : highest;
        }
    }

    printf("%zu figures are drawn, and one has climbed %.0f m\n", figures, highest);
    check(crowdc_hash(game.world, &hash));
    printf("hash %016" PRIx64 "\n", hash);
    join_loader(&game);
    crowdc_interpolator_free(interpolator);
    crowdc_world_free(game.world);
    return 0;
}
