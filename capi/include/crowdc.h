// crowdc: a compiler and real-time runtime for crowd behaviour. cbindgen makes this file from capi/src.
//
// Errors     A call gives a CrowdcStatus. After any but CROWDC_STATUS_OK its outputs are as they were, and
//            crowdc_message() says why. Only CROWDC_STATUS_RUN_TIME and _INTERNAL may leave a world changed.
//            A null pointer is an error, unless the call says otherwise.
// Ownership  What a call writes to a handle is the caller's, to be freed once by its _free, which takes null too.
//            Handles can be freed in any order. All other memory that crowdc gives is its own, and lasts as long
//            as the call says. crowdc copies what it is given, but for the `user` of a callback.
// Threads    A handle may move between threads. Threads may share one that they pass as const. A world takes one
//            call at a time, and refuses another with CROWDC_STATUS_BUSY; it must not be freed during one.
//            Worlds share nothing. By default each has threads of its own, which end when it is freed.
// Units      Text is UTF-8 and ends in a zero. Lengths are in metres, and times in seconds. A position is x, y and
//            height. An agent goes by its id, which counts from 1 and is never used again.
//
// Later releases keep every function and struct as it is. They may add functions, and values to enums.

#ifndef CROWDC_H
#define CROWDC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call has ended.
typedef enum CrowdcStatus {
  CROWDC_STATUS_OK = 0,
  // The scripts or their plan have errors.
  CROWDC_STATUS_SCRIPTS = 1,
  // An EXTERN FUNCTION has not been provided, or with another signature.
  CROWDC_STATUS_EXTERN = 2,
  // A script or a function of the host's has failed. The world stands still until it is edited, and can be saved.
  CROWDC_STATUS_RUN_TIME = 3,
  // No agent has that id, or it has left.
  CROWDC_STATUS_NO_AGENT = 4,
  // The scripts have nothing of that name.
  CROWDC_STATUS_NO_NAME = 5,
  // A pointer is null, text is not UTF-8, or a value has the wrong type or is out of range.
  CROWDC_STATUS_ARGUMENT = 6,
  // A file or snapshot cannot be read, a limit is reached, an edit does not fit the world, or precompiled code
  // does not fit the scripts.
  CROWDC_STATUS_REFUSED = 7,
  // The world is in another call, on another thread or around a function of the host's.
  CROWDC_STATUS_BUSY = 8,
  // A fault of crowdc's own. The world can then only be saved and freed.
  CROWDC_STATUS_INTERNAL = 9,
} CrowdcStatus;

// Where a hand goes.
typedef enum CrowdcHandTarget {
  // It reaches for nothing.
  CROWDC_HAND_TARGET_NONE = 0,
  // A point of the world, which moves with the part that it lies on.
  CROWDC_HAND_TARGET_POINT = 1,
  // The agent's own mouth.
  CROWDC_HAND_TARGET_MOUTH = 2,
  // Somewhere in front of the agent, for a gesture that names no target.
  CROWDC_HAND_TARGET_AHEAD = 3,
} CrowdcHandTarget;

// How a hand holds its fingers at its target.
typedef enum CrowdcHandShape {
  CROWDC_HAND_SHAPE_GRASP = 0,
  CROWDC_HAND_SHAPE_POINT = 1,
  CROWDC_HAND_SHAPE_PINCH = 2,
  CROWDC_HAND_SHAPE_FLAT = 3,
  CROWDC_HAND_SHAPE_FIST = 4,
} CrowdcHandShape;

// What sort of loss it is.
typedef enum CrowdcLossKind {
  // The agent stood on ground, and now has none under it.
  CROWDC_LOSS_KIND_GROUND = 0,
  // The agent was on its way to a place, an object or a floor that is gone.
  CROWDC_LOSS_KIND_GOAL = 1,
  // A variable held a place or an object that is gone, and now holds `none`.
  CROWDC_LOSS_KIND_VARIABLE = 2,
} CrowdcLossKind;

// Who moves a player's body.
typedef enum CrowdcControl {
  // No object has it.
  CROWDC_CONTROL_HOST = 0,
  // An object walks it to a spot, or keeps it there or in a queue.
  CROWDC_CONTROL_LED = 1,
  // It rides on an object, such as a lift.
  CROWDC_CONTROL_CARRIED = 2,
} CrowdcControl;

typedef enum CrowdcVehicleKind {
  CROWDC_VEHICLE_KIND_CAR = 0,
  CROWDC_VEHICLE_KIND_LORRY = 1,
  CROWDC_VEHICLE_KIND_BICYCLE = 2,
  CROWDC_VEHICLE_KIND_BUS = 3,
  CROWDC_VEHICLE_KIND_TRAM = 4,
} CrowdcVehicleKind;

typedef enum CrowdcLight {
  CROWDC_LIGHT_RED = 0,
  CROWDC_LIGHT_AMBER = 1,
  CROWDC_LIGHT_GREEN = 2,
} CrowdcLight;

// Which field of a value counts.
typedef enum CrowdcKind {
  // `none`, an agent that has left, or no result.
  CROWDC_KIND_NONE = 0,
  // It may stand for a `float` too.
  CROWDC_KIND_INTEGER = 1,
  CROWDC_KIND_FLOAT = 2,
  CROWDC_KIND_BOOLEAN = 3,
  CROWDC_KIND_VEC = 4,
  CROWDC_KIND_AGENT = 5,
  // A `string`, or the name of an enum's value, a place, object, group, event, tag, emotion or status.
  CROWDC_KIND_TEXT = 6,
  // An array, a list, or the fields of a struct in order. `integer` counts the items; see crowdc_list and crowdc_item.
  CROWDC_KIND_LIST = 7,
} CrowdcKind;

// Tells a game how many steps each frame needs, and where to draw the agents between two steps.
typedef struct CrowdcInterpolator CrowdcInterpolator;

// Pieces, obstacles and objects that come, move or go together. Whatever is put under a name replaces what had that
// name. crowdc_schedule reports a name or a number that will not do.
typedef struct CrowdcLevelChange CrowdcLevelChange;

// Native code from `crowdc build`. Link its object file, and declare `extern const CrowdcPrecompiled crowdc_code;`.
typedef struct CrowdcPrecompiled CrowdcPrecompiled;

// The slow work of a change.
typedef struct CrowdcPreparation CrowdcPreparation;

// Scripts that have no errors.
typedef struct CrowdcProgram CrowdcProgram;

// The files and strings that make up a program.
typedef struct CrowdcScripts CrowdcScripts;

// How a world is to run, and the functions that the host provides.
typedef struct CrowdcSettings CrowdcSettings;

// A running crowd. The scripts see in the next step whatever the host has changed since the last one.
typedef struct CrowdcWorld CrowdcWorld;

// What one hand is doing.
typedef struct CrowdcHand {
  enum CrowdcHandTarget target;
  enum CrowdcHandShape shape;
  // For CROWDC_HAND_TARGET_POINT.
  double point[3];
  // When it set off, and the length of its gesture, by the end of which it is there.
  double start;
  double length;
  // The name of the part that it holds, or null. Then that part's object, unless an edit has removed it, and its item.
  const char *holds;
  const char *object;
  uint32_t item;
} CrowdcHand;

// What an agent's body is doing. Times are seconds since step 0. The names are as those of CrowdcActivity.
typedef struct CrowdcBodyState {
  uint64_t id;
  // The CHARACTER that plays it, or null.
  const char *character;
  // The latest action that is underway, or null. Its length is 0 if it has no set end.
  const char *clip;
  double clip_start;
  double clip_length;
  const char *posture;
  // Its group's emotion, from -1 for the lowest, through 0 for the default, to 1 for the highest.
  float mood;
  // How far its legs are through a cycle of two steps, from 0 up to 1. The left heel strikes at 0.
  float gait_phase;
  // The velocity that its own legs gave it, without that of an escalator, a lift or a bus.
  float gait_velocity[2];
  bool has_gaze;
  // The point at which it looks.
  double gaze[3];
  // The left hand, and then the right.
  struct CrowdcHand hands[2];
} CrowdcBodyState;

// How a part is turned about its object's origin, before it is moved by its translation.
typedef struct CrowdcRotation {
  // x, y, height, and then the real part.
  double quaternion[4];
} CrowdcRotation;

// One piece of a step's work. Call it with the `context` that came with it.
typedef void (*CrowdcJob)(const void *context, size_t index);

// Calls `job(context, index)` for each index below `count`, on any threads and in any order. It returns when all those
// calls have, on the thread that it was called on. It must not throw or jump out. No job calls it again.
typedef void (*CrowdcRunJobs)(void *user, size_t count, CrowdcJob job, const void *context);

// A value of a script.
typedef struct CrowdcValue {
  // A CrowdcKind.
  uint32_t kind;
  bool boolean;
  int64_t integer;
  // For CROWDC_KIND_FLOAT.
  double number;
  double vec[2];
  uint64_t agent;
  const char *text;
} CrowdcValue;

// An EXTERN FUNCTION. It writes its result, if it has one, and gives null; or else it gives a message, which makes a
// run-time error. The arguments last for the call, and crowdc copies any text or list as soon as it has returned, so that may
// be static or thread-local. It must not throw or jump out, and a call on its own world is refused.
//
// A function with a result runs on several of the world's threads at once. For a run to be repeatable it must change
// nothing, and answer alike throughout a step. A `void` function is called after the agents have decided, on one of
// those threads, one call at a time and in the order of the agents' ids.
typedef const char *(*CrowdcFunction)(void *user,
                                      const struct CrowdcValue *arguments,
                                      size_t count,
                                      struct CrowdcValue *result);

// A point of level of detail.
typedef struct CrowdcFocus {
  double point[2];
  double range;
} CrowdcFocus;

// An agent's body.
typedef struct CrowdcAgent {
  uint64_t id;
  double position[3];
  // The direction in which it faces, of unit length.
  float heading[2];
  // Its velocity over the last step.
  float velocity[2];
  // The velocity that it chose in the last step. It differs from `velocity` only for an agent that the host moves.
  float wish[2];
  float radius;
} CrowdcAgent;

// What to draw. The arrays last until the next call on the interpolator.
typedef struct CrowdcFrame {
  // Every agent, with its position and heading at this frame's moment.
  const struct CrowdcAgent *agents;
  size_t agent_count;
  // The ids that this frame has and the one before lacked. In the first frame, those are all.
  const uint64_t *appeared;
  size_t appeared_count;
  // The ids that the frame before had and this one lacks.
  const uint64_t *departed;
  size_t departed_count;
  // How far the moment lies into the last step, from 0 to 1.
  double share;
} CrowdcFrame;

// One thing that an edit or a change of the level has taken away.
typedef struct CrowdcLoss {
  uint64_t step;
  enum CrowdcLossKind kind;
  // It is 0 for a global, and for a variable of a scenario or an object.
  uint64_t agent;
  // The place, tag or object that is gone, or null.
  const char *name;
  // The variable, as crowdc_variable or crowdc_global takes it, or null.
  const char *variable;
} CrowdcLoss;

typedef struct CrowdcPlayer {
  // Unless this is the host, its moves are ignored, and it should read the position instead.
  enum CrowdcControl control;
  // Whether the host's latest interaction or passage was refused, has failed or was cancelled.
  bool has_failed;
} CrowdcPlayer;

// What an agent is doing. Each name may be null. Names last as long as the world, and equal ones have one address.
typedef struct CrowdcActivity {
  uint64_t id;
  // The outermost of its machines that is in a state and not suspended.
  const char *machine;
  const char *state;
  // The latest action that is underway: an ACTION, a `play`, a keyframe, a posture or a gesture.
  const char *action;
} CrowdcActivity;

// One of an agent's machines, and its state. The names are those of CrowdcActivity.
typedef struct CrowdcState {
  const char *machine;
  const char *state;
} CrowdcState;

// One PART of an object, or one item of an array of them, and what the commands have done to it.
typedef struct CrowdcPart {
  const char *name;
  uint32_t item;
  bool is_shown;
  // How far it has been moved, in the object's own coordinates. crowdc_part_rotations has its turns about any axis.
  double translation[3];
  double degrees;
} CrowdcPart;

// A smart object as it stands.
typedef struct CrowdcObject {
  const char *name;
  double position[3];
  // Where its own x axis points.
  double axis[2];
  const struct CrowdcPart *parts;
  size_t part_count;
} CrowdcObject;

// One line of the trace, with the fields that the manual gives for its kind. The others are null or 0.
typedef struct CrowdcEvent {
  uint64_t step;
  // "spawn", "leave", "transition", "arrive", "action", "event", "reaction", "control" or "interaction".
  const char *kind;
  uint64_t agent;
  const char *group;
  const char *name;
  const char *machine;
  const char *from;
  const char *to;
  const char *place;
  const char *object;
  const char *behavior;
  const char *phase;
  const char *mode;
} CrowdcEvent;

// An error or a warning at a place in a script.
typedef struct CrowdcDiagnostic {
  const char *file;
  // The line, from 1.
  size_t line;
  // The column, from 1, in characters.
  size_t column;
  bool is_error;
  // The code, which `crowdc explain` says more about.
  const char *code;
  const char *message;
  // How to put it right, or null.
  const char *help;
} CrowdcDiagnostic;

// An agent that a run-time error has stopped.
typedef struct CrowdcStopped {
  uint64_t agent;
  uint64_t step;
  struct CrowdcDiagnostic diagnostic;
} CrowdcStopped;

// A vehicle, or one rigid section of one that is longer than 12 m.
typedef struct CrowdcVehicle {
  // Vehicles and people are numbered together.
  uint64_t id;
  enum CrowdcVehicleKind kind;
  // It counts from 0 at the front.
  uint32_t section;
  // The x and y of its centre, and the height of the road there.
  double position[3];
  // Of unit length.
  double heading[2];
  // The metres that the road rises for each metre ahead.
  double slope;
  double speed;
  double length;
  double width;
  // In the whole vehicle.
  uint32_t passengers;
} CrowdcVehicle;

// Where a lane's vehicles wait for a signal.
typedef struct CrowdcStopLine {
  double position[3];
  // The direction of the lane.
  double heading[2];
  double width;
  enum CrowdcLight light;
} CrowdcStopLine;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// What everyone's body is doing, in the order of crowdc_agents.
enum CrowdcStatus crowdc_body_states(struct CrowdcWorld *world, const struct CrowdcBodyState **first, size_t *count);

// The rotation of each part of each object, in the order of crowdc_objects.
enum CrowdcStatus crowdc_part_rotations(struct CrowdcWorld *world, const struct CrowdcRotation **first, size_t *count);

// The version, such as "0.1.0". The string lasts for ever.
const char *crowdc_version(void);

// Makes an empty set of scripts. It never gives null.
struct CrowdcScripts *crowdc_scripts_new(void);

void crowdc_scripts_free(struct CrowdcScripts *scripts);

// Adds a .hpts, .vic or .sobj file, or a folder of them. It is read anew by each crowdc_compile.
enum CrowdcStatus crowdc_scripts_add_file(struct CrowdcScripts *scripts, const char *path);

// Adds a script, a plan or a shape, which the name's ending tells apart. It stands in for any file of that name, and
// for an earlier text.
enum CrowdcStatus crowdc_scripts_add_text(struct CrowdcScripts *scripts, const char *name, const char *source);

// Adds the file of a WALKABLE MESH or NAVMESH. Each vertex is three doubles: x, y and height. Each triangle is the
// indices of three vertices.
enum CrowdcStatus crowdc_scripts_add_mesh(struct CrowdcScripts *scripts,
                                          const char *name,
                                          const double *vertices,
                                          size_t vertex_count,
                                          const uint32_t *triangles,
                                          size_t triangle_count);

// Gives a CONST another value, written as in a script.
enum CrowdcStatus crowdc_scripts_set_constant(struct CrowdcScripts *scripts, const char *name, const char *value);

// Sets the seconds of a step, in place of the scene's STEP or 0.1.
enum CrowdcStatus crowdc_scripts_set_dt(struct CrowdcScripts *scripts, double seconds);

// Checks the scripts and all that they import. crowdc_diagnostics then has the errors or the warnings.
enum CrowdcStatus crowdc_compile(const struct CrowdcScripts *scripts, struct CrowdcProgram **program);

void crowdc_program_free(struct CrowdcProgram *program);

// Makes the default settings: the scene's seed, a thread for each core, native code, no budget and no events. It
// never gives null.
struct CrowdcSettings *crowdc_settings_new(void);

void crowdc_settings_free(struct CrowdcSettings *settings);

// Sets the random seed, in place of the scene's SEED or 1. A restored world keeps its own.
enum CrowdcStatus crowdc_settings_set_seed(struct CrowdcSettings *settings, uint64_t seed);

// Sets the number of threads, up to 512. With 0, there is one for each core. It changes no result.
enum CrowdcStatus crowdc_settings_set_threads(struct CrowdcSettings *settings, size_t count);

// Has each world start no thread, and do all its work on the thread that calls it.
enum CrowdcStatus crowdc_settings_set_no_threads(struct CrowdcSettings *settings);

// Has each world start no thread, and share its work out through `run`, over so many of the host's `threads`. `run` is
// called on the thread that calls the world. `user` may be null, and must last as long as those worlds do.
enum CrowdcStatus crowdc_settings_set_job_system(struct CrowdcSettings *settings,
                                                 size_t threads,
                                                 CrowdcRunJobs run,
                                                 void *user);

// Whether the interpreter runs the scripts, so that no native code is made. It changes no result.
enum CrowdcStatus crowdc_settings_set_interpreted(struct CrowdcSettings *settings, bool is_on);

// Has each world run that code, and never use a JIT. It must last as long as those worlds do. Making a world is refused
// unless this release has built the code from the same scripts, constants and step length. After an edit, the
// interpreter runs whatever no longer matches the code.
enum CrowdcStatus crowdc_settings_set_precompiled(struct CrowdcSettings *settings,
                                                  const struct CrowdcPrecompiled *code);

// Whether the world keeps what happens for crowdc_take_events.
enum CrowdcStatus crowdc_settings_set_tracing(struct CrowdcSettings *settings, bool is_on);

// Caps the deciding of each step at so many agents or seconds. Zero is no cap. A time makes the results depend on the
// clock.
enum CrowdcStatus crowdc_settings_set_budget(struct CrowdcSettings *settings, uint64_t agents, double seconds);

// Provides an EXTERN FUNCTION. The signature is as in the script, such as "float depth(vec)", and is checked against
// the declaration when a world is made or edited. `user` may be null, and must last as long as those worlds do.
enum CrowdcStatus crowdc_settings_add_function(struct CrowdcSettings *settings,
                                               const char *signature,
                                               CrowdcFunction function,
                                               void *user);

// Adds an agent at the nearest free spot. `name` is that of a machine, which gets the arguments, or of an agent type.
enum CrowdcStatus crowdc_spawn(struct CrowdcWorld *world,
                               const char *name,
                               const struct CrowdcValue *arguments,
                               size_t count,
                               double x,
                               double y,
                               double height,
                               uint64_t *id);

// Adds an agent with no machine, held as by crowdc_move_agent. The others sense it, walk round it, and make way.
enum CrowdcStatus crowdc_spawn_player(struct CrowdcWorld *world, double x, double y, double height, uint64_t *id);

// Takes an agent out, as its own `leave()` would.
enum CrowdcStatus crowdc_remove_agent(struct CrowdcWorld *world, uint64_t id);

// Puts an agent at a position, as if it had walked there since the last step. It stays until it is moved again or
// released. No wall stops the move, and one faster than 15 m/s is a jump. It is on the highest floor or stairs with
// ground under the position. The agent still finds its path, and has a `wish` after each step. While it rides on an
// object, or is a player that an object leads, this does nothing.
enum CrowdcStatus crowdc_move_agent(struct CrowdcWorld *world, uint64_t id, double x, double y, double height);

// Turns an agent. One that the host moves keeps that heading, until it is given another or (0, 0).
enum CrowdcStatus crowdc_turn_agent(struct CrowdcWorld *world, uint64_t id, double x, double y);

// Lets an agent that has been moved walk by itself again.
enum CrowdcStatus crowdc_release_agent(struct CrowdcWorld *world, uint64_t id);

// Puts a smart object at a position, with its riders. Its passages stay where they were. An object that has a
// footprint or a passage needs a type with a MoveTo.
enum CrowdcStatus crowdc_move_object(struct CrowdcWorld *world, const char *name, double x, double y, double height);

// Raises an event for all.
enum CrowdcStatus crowdc_send(struct CrowdcWorld *world, const char *event);

// Raises an event for one agent.
enum CrowdcStatus crowdc_send_to(struct CrowdcWorld *world, uint64_t id, const char *event);

// Raises an event with its values: for one agent, or with an id of 0 for all.
enum CrowdcStatus crowdc_send_with(struct CrowdcWorld *world,
                                   uint64_t id,
                                   const char *event,
                                   const struct CrowdcValue *values,
                                   size_t count);

// Gives a group an order that overrides all others, written as the lines of a reaction: "MOTION GO TO exit". Lines
// that have not been given lately are compiled first, which costs as much as an edit.
enum CrowdcStatus crowdc_guide(struct CrowdcWorld *world, const char *group, const char *lines);

// As crowdc_guide, for one agent.
enum CrowdcStatus crowdc_guide_agent(struct CrowdcWorld *world, uint64_t id, const char *lines);

// The value of a GLOBAL, or with "door.locked" of an object's VAR or SENSOR. A part is named as in a script:
// "orders[2].count". Its text and its items last until the next value is read from this world.
enum CrowdcStatus crowdc_global(struct CrowdcWorld *world, const char *name, struct CrowdcValue *value);

// Sets a GLOBAL or an object's VAR.
enum CrowdcStatus crowdc_set_global(struct CrowdcWorld *world, const char *name, const struct CrowdcValue *value);

// The value of an agent's attribute, or of a variable of one of its machines. "Child.name" says whose is meant.
// A machine has its variables from its first step on.
enum CrowdcStatus crowdc_variable(struct CrowdcWorld *world, uint64_t id, const char *name, struct CrowdcValue *value);

// Sets what crowdc_variable reads.
enum CrowdcStatus crowdc_set_variable(struct CrowdcWorld *world,
                                      uint64_t id,
                                      const char *name,
                                      const struct CrowdcValue *value);

// Sets the host's points of level of detail. Agents within a range of these or of the scripts' own decide in every
// step, within twice that in every second one, and so on up to once a second.
enum CrowdcStatus crowdc_set_focus(struct CrowdcWorld *world, const struct CrowdcFocus *points, size_t count);

// Starts with the world as it stands.
enum CrowdcStatus crowdc_interpolator_new(struct CrowdcWorld *world, struct CrowdcInterpolator **interpolator);

void crowdc_interpolator_free(struct CrowdcInterpolator *interpolator);

// Begins a frame of that many seconds, and gives how many steps to take and record. A frame counts as 0.25 s at most.
enum CrowdcStatus crowdc_interpolator_advance(struct CrowdcInterpolator *interpolator, double seconds, uint32_t *steps);

// Takes note of the step that the world has just taken.
enum CrowdcStatus crowdc_interpolator_record(struct CrowdcInterpolator *interpolator, struct CrowdcWorld *world);

// What to draw, once the frame's steps have been recorded.
enum CrowdcStatus crowdc_interpolator_frame(struct CrowdcInterpolator *interpolator, struct CrowdcFrame *frame);

// Makes a change of nothing. It never gives null.
struct CrowdcLevelChange *crowdc_level_change_new(void);

void crowdc_level_change_free(struct CrowdcLevelChange *change);

// Puts a piece of the level, written as a .vic file.
enum CrowdcStatus crowdc_level_change_piece(struct CrowdcLevelChange *change, const char *name, const char *source);

// Gives a file to a piece that this change has put. A piece reads nothing else but the library.
enum CrowdcStatus crowdc_level_change_file(struct CrowdcLevelChange *change,
                                           const char *piece,
                                           const char *name,
                                           const uint8_t *bytes,
                                           size_t length);

// Puts an obstacle on the floor nearest to that height. `corners` has an x and a y for each of `count`: those of a
// polygon, or two of a box.
enum CrowdcStatus crowdc_level_change_obstacle(struct CrowdcLevelChange *change,
                                               const char *name,
                                               const double *corners,
                                               size_t count,
                                               double height);

// Puts a smart object of a type that the scripts or a piece import, with its x axis along that direction.
enum CrowdcStatus crowdc_level_change_object(struct CrowdcLevelChange *change,
                                             const char *name,
                                             const char *object_type,
                                             double x,
                                             double y,
                                             double height,
                                             double axis_x,
                                             double axis_y);

// Takes out a piece, an obstacle or an object that a change has put.
enum CrowdcStatus crowdc_level_change_remove(struct CrowdcLevelChange *change, const char *name);

// Has the level change right before the step with that number. That step waits for the preparation, and does it
// itself if nobody has. If the change fails, that crowdc_step drops it, and takes no step. `preparation` may be null.
enum CrowdcStatus crowdc_schedule(struct CrowdcWorld *world,
                                  const struct CrowdcLevelChange *change,
                                  uint64_t step,
                                  struct CrowdcPreparation **preparation);

// Compiles, meshes, builds routes and makes native code, on the calling thread. That may be any thread, while the world
// steps. It fails if the level would have errors.
enum CrowdcStatus crowdc_preparation_run(const struct CrowdcPreparation *preparation);

// The change stays scheduled.
void crowdc_preparation_free(struct CrowdcPreparation *preparation);

// Takes what edits and changes have taken away, which piles up until then. The array lasts until this is called again.
enum CrowdcStatus crowdc_take_losses(struct CrowdcWorld *world, const struct CrowdcLoss **first, size_t *count);

// As crowdc_spawn_player. `name` is that of a machine, which gets the arguments, or of an agent type.
enum CrowdcStatus crowdc_spawn_player_as(struct CrowdcWorld *world,
                                         const char *name,
                                         const struct CrowdcValue *arguments,
                                         size_t count,
                                         double x,
                                         double y,
                                         double height,
                                         uint64_t *id);

// Moves a player as crowdc_move_agent does, unless it would walk into an object with a passage, such as a door or a
// lift. That object then leads it through. If it has no passage from that side, the player stays.
enum CrowdcStatus crowdc_walk_player(struct CrowdcWorld *world, uint64_t id, double x, double y, double height);

// Has an object lead a player through a behaviour, from the next step on. If `behavior` is null, it is the first on
// offer. If the object has only passages, as a door has, it is the one that the player stands before.
enum CrowdcStatus crowdc_interact(struct CrowdcWorld *world,
                                  uint64_t id,
                                  const char *object,
                                  const char *behavior,
                                  const struct CrowdcValue *arguments,
                                  size_t count);

// Ends a player's use of an object in the next step. A behaviour that is Uninterrupted, such as a ride, first goes on
// to its end.
enum CrowdcStatus crowdc_cancel_interaction(struct CrowdcWorld *world, uint64_t id);

// Who moves a player, and how its latest use of an object has ended.
enum CrowdcStatus crowdc_player(struct CrowdcWorld *world, uint64_t id, struct CrowdcPlayer *player);

// Everyone's body. The order may change with each step and each change to the world. Like each array below, it lasts
// until the same function is called again on this world, or the world is freed.
enum CrowdcStatus crowdc_agents(struct CrowdcWorld *world, const struct CrowdcAgent **first, size_t *count);

// One agent's body.
enum CrowdcStatus crowdc_agent(struct CrowdcWorld *world, uint64_t id, struct CrowdcAgent *agent);

// What everyone is doing, in the order of crowdc_agents.
enum CrowdcStatus crowdc_activities(struct CrowdcWorld *world, const struct CrowdcActivity **first, size_t *count);

// One variable of everyone, named as for crowdc_variable, in the order of crowdc_agents. It is CROWDC_KIND_NONE for an
// agent that lacks the variable.
enum CrowdcStatus crowdc_column(struct CrowdcWorld *world,
                                const char *name,
                                const struct CrowdcValue **first,
                                size_t *count);

// Each of an agent's machines that is not suspended. A parent comes before its children.
enum CrowdcStatus crowdc_states(struct CrowdcWorld *world,
                                uint64_t id,
                                const struct CrowdcState **first,
                                size_t *count);

// The vertices of an object's SHAPE at its present value: three numbers for each, and `count` is that of the numbers.
enum CrowdcStatus crowdc_shape(struct CrowdcWorld *world,
                               const char *object,
                               const char *name,
                               const double **first,
                               size_t *count);

// The smart objects with their parts, in the order of the scene.
enum CrowdcStatus crowdc_objects(struct CrowdcWorld *world, const struct CrowdcObject **first, size_t *count);

// Takes what has happened, in order, if tracing is on. It piles up until it is taken.
enum CrowdcStatus crowdc_take_events(struct CrowdcWorld *world, const struct CrowdcEvent **first, size_t *count);

// Why this thread's last call that gives a status has failed. After an edit or a restore that has succeeded, it is a
// line for each thing that had to be reset. It is never null, and lasts until the next such call on this thread.
const char *crowdc_message(void);

// The errors of that call, or the warnings of a program or world that it has made. They last as the message does.
const struct CrowdcDiagnostic *crowdc_diagnostics(size_t *count);

// Whether a run-time error in an agent's code stops only that agent, while the world goes on.
enum CrowdcStatus crowdc_settings_set_isolate_errors(struct CrowdcSettings *settings, bool is_on);

// Takes the agents that errors have stopped, which pile up until then. The array lasts until this is called again.
enum CrowdcStatus crowdc_take_stopped(struct CrowdcWorld *world, const struct CrowdcStopped **first, size_t *count);

// The value for an array, a list or a struct. It points to the items, which must last while it is used.
struct CrowdcValue crowdc_list(const struct CrowdcValue *items, size_t count);

// An item of a list, which lasts as long as the list does. It is null if there is no such item.
const struct CrowdcValue *crowdc_item(const struct CrowdcValue *list, size_t index);

// Each rigid section of each vehicle. Those of one vehicle follow each other. crowdc_agents has only the people.
enum CrowdcStatus crowdc_vehicles(struct CrowdcWorld *world, const struct CrowdcVehicle **first, size_t *count);

// Each stop line with its light. Their order changes only with an edit.
enum CrowdcStatus crowdc_stop_lines(struct CrowdcWorld *world, const struct CrowdcStopLine **first, size_t *count);

// Meshes the plan, places the groups and makes native code. `settings` may be null.
enum CrowdcStatus crowdc_world_new(const struct CrowdcProgram *program,
                                   const struct CrowdcSettings *settings,
                                   struct CrowdcWorld **world);

// Goes on from a snapshot of this release or an earlier one. With other scripts it is as after an edit. `settings`
// may be null.
enum CrowdcStatus crowdc_world_restore(const struct CrowdcProgram *program,
                                       const struct CrowdcSettings *settings,
                                       const uint8_t *bytes,
                                       size_t length,
                                       struct CrowdcWorld **world);

void crowdc_world_free(struct CrowdcWorld *world);

// Takes one step: the scripts decide, their effects are committed, and everybody moves.
enum CrowdcStatus crowdc_step(struct CrowdcWorld *world);

// Runs the ON FINISH of each scenario that has taken a step. It does so each time that it is called.
enum CrowdcStatus crowdc_report(struct CrowdcWorld *world);

// How many steps have been taken, the seconds of one, and whether a script has called `finish()` or no agent, source
// or scenario is left. Each output may be null.
enum CrowdcStatus crowdc_clock(struct CrowdcWorld *world, uint64_t *steps, double *dt, bool *is_over);

// Whether the interpreter runs any machine just now: by the settings, after an edit, or for want of native code.
enum CrowdcStatus crowdc_is_interpreted(struct CrowdcWorld *world, bool *is_interpreted);

// A hash of the whole state. Within one release, equal runs give equal hashes on any machine.
enum CrowdcStatus crowdc_hash(struct CrowdcWorld *world, uint64_t *hash);

// Switches to other scripts, or else changes nothing. Every agent keeps its position, and each state and variable
// that has kept its name. crowdc_message then says what had to be reset.
enum CrowdcStatus crowdc_edit(struct CrowdcWorld *world, const struct CrowdcProgram *program);

// The whole state, without the scripts. The bytes last until the world is saved again or freed.
enum CrowdcStatus crowdc_save(struct CrowdcWorld *world, const uint8_t **bytes, size_t *length);

// Takes what the scripts have printed, which piles up until then. It lasts until this is called again.
enum CrowdcStatus crowdc_take_printed(struct CrowdcWorld *world, const char **printed);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CROWDC_H */
