//! The one table of `.vic`'s keywords.
//!
//! The lexer, the pre-parser, error recovery, the formatter and completion read it. The build script makes
//! the grammar's terminals from it, and `tests/reading/editors.rs` the keywords of the editors' files.

use super::keyword::NameKind::*;
use super::keyword::Next::*;
use super::keyword::Role::*;
use super::keyword::{Keyword, Reach, Role};

/// The order of the rows is the order in which messages list alternatives.
#[rustfmt::skip]
pub const KEYWORDS: &[Keyword] = &[
    // Shares and literals
    reserved("ALL", &[Portion]),
    reserved("PERCENTAGE", &[Portion]).then(Value),
    reserved("TRUE", &[Literal]),
    reserved("FALSE", &[Literal]),
    reserved("NONE", &[Literal]),
    // Files, settings and the plan
    contextual("IMPORT", &[Item]).then(Text),
    contextual("CONST", &[Item]).then(Value),
    contextual("SIMULATION", &[Item]),
    contextual("STEP", &[SimulationClause]).then(Value).hint(hints::SIMULATION_CLAUSE),
    contextual("DURATION", &[SimulationClause]).then(Value).hint(hints::DURATION),
    contextual("SEED", &[SimulationClause]).then(Value).hint(hints::SIMULATION_CLAUSE),
    contextual("UNITS", &[Item]).then(Choice(&["METERS", "CM", "MM", "FEET", "INCHES"])),
    contextual("WALKABLE", &[Item]),
    contextual("OBSTACLE", &[Item]),
    contextual("FILE", &[PlanClause]).then(Text),
    // Places
    contextual("POSITION", &[PlaceClause, ObjectClause]).hint(hints::PLACE_CLAUSE),
    contextual("ORIENTATION", &[PlaceClause, ObjectClause]).hint(hints::PLACE_CLAUSE),
    contextual("REGION", &[PlaceClause]).hint(hints::PLACE_CLAUSE),
    contextual("ASSOCIATED_REGION", &[]),
    contextual("PTS", &[]),
    contextual("TAG", &[PlaceClause, ObjectClause, StairsClause]).then(Name(&[Tag])).hint(hints::PLACE_CLAUSE),
    contextual("SCENARIO", &[Item]).then(Name(&[Machine])),
    contextual("TYPE", &[PlaceClause]).then(Choice(&["SHARED", "INDIVIDUAL"])).hint(hints::PLACE_CLAUSE),
    contextual("ACTION", &[PlaceClause, ReactionLine])
        .then(Keywords(&["PARAMETERS", "KEYFRAME", "INTERACTION"])).hint(hints::ACTION),
    contextual("PARAMETERS", &[]).then(Keywords(&["KEYFRAME"])),
    contextual("KEYFRAME", &[]).then(Text).hint(hints::KEYFRAME),
    // Groups
    contextual("GROUP", &[Item]).then(Value),
    contextual("SIZE", &[GroupClause]).then(Value).hint(hints::GROUP_CLAUSE),
    contextual("IN", &[GroupClause]).then(Name(&[Place])).hint(hints::GROUP_CLAUSE),
    contextual("AT", &[GroupClause]).hint(hints::GROUP_CLAUSE),
    contextual("RATE", &[GroupClause]).then(Value).hint(hints::GROUP_CLAUSE),
    contextual("POISSON", &[GroupClause]),
    contextual("FROM", &[GroupClause, StairsClause]).then(Value),
    contextual("UNTIL", &[GroupClause]).then(Value),
    contextual("ON", &[GroupClause, BehaviourPart]).then(Name(&[Event])),
    contextual("SPEED", &[GroupClause]).then(Value).hint(hints::GROUP_CLAUSE),
    contextual("RADIUS", &[GroupClause]).then(Value).hint(hints::GROUP_CLAUSE),
    contextual("RUNS", &[GroupClause]).then(Name(&[Machine])).hint(hints::GROUP_CLAUSE),
    contextual("PARTIES", &[GroupClause]).then(Value).hint(hints::GROUP_CLAUSE),
    contextual("EMOTION", &[GroupClause, Test, Belief]).then(Name(&[Emotion])).hint(hints::BELIEF),
    contextual("STATUS", &[GroupClause, Test, ReactionLine, Belief]).then(Name(&[Status]))
        .hint(hints::BELIEF),
    contextual("LEADER", &[GroupClause, Belief]).then(Value).hint(hints::BELIEF),
    contextual("DOMINATION", &[GroupClause]).then(Value).hint(hints::GROUP_CLAUSE),
    contextual("RELATIONSHIP", &[GroupClause]).then(Name(&[Group])).hint(hints::GROUP_CLAUSE),
    contextual("MEMORY", &[GroupClause]).then(Value).hint(hints::GROUP_CLAUSE),
    contextual("OF", &[GroupClause, ObjectClause]).then(Name(&[AgentType]))
        .hint(hints::GROUP_OR_OBJECT_CLAUSE),
    contextual("WITH", &[GroupClause, ObjectClause]).then(Value).hint(hints::GROUP_OR_OBJECT_CLAUSE),
    // Goals
    contextual("GOES", &[Goal]).then(Keywords(&["TO"])).hint(hints::GOAL),
    contextual("TO", &[StairsClause]).then(Name(&[Place])),
    contextual("APPLIES", &[Goal]).then(Name(&[Place])).hint(hints::GOAL),
    contextual("WAITS", &[Goal]).then(Value).hint(hints::GOAL),
    contextual("DOES", &[Goal]).then(Keywords(&["NOTHING"])).hint(hints::GOAL),
    contextual("NOTHING", &[]),
    contextual("LEAVES", &[Goal]).hint(hints::GOAL),
    contextual("REPEATS", &[Goal]).hint(hints::GOAL),
    contextual("INTERACTS", &[Goal]).then(Name(&[Object])).hint(hints::GOAL),
    // Behaviours
    contextual("FLOCKING", &[Behaviour]).hint(hints::BEHAVIOUR),
    contextual("FOLLOWING", &[Behaviour]).hint(hints::BEHAVIOUR),
    contextual("GOAL_CHANGING", &[Behaviour]).hint(hints::BEHAVIOUR),
    contextual("ATTRACTION", &[Behaviour]).hint(hints::BEHAVIOUR),
    contextual("REPULSION", &[Behaviour]).hint(hints::BEHAVIOUR),
    contextual("SPLIT", &[Behaviour]).hint(hints::BEHAVIOUR),
    contextual("ADAPTABILITY", &[Behaviour]).hint(hints::BEHAVIOUR),
    contextual("SAFE_WANDERING", &[Behaviour]).hint(hints::BEHAVIOUR),
    contextual("FORMATION", &[Behaviour]).hint(hints::BEHAVIOUR),
    contextual("TARGET", &[BehaviourPart]).then(Name(&[Place])).hint(hints::BEHAVIOUR_PART),
    contextual("LOOK_AT", &[BehaviourPart]).then(Name(&[Place])).hint(hints::BEHAVIOUR_PART),
    contextual("TEMPORARY", &[BehaviourPart]).hint(hints::BEHAVIOUR_PART),
    contextual("OFF", &[BehaviourPart]).hint(hints::BEHAVIOUR_PART),
    contextual("LINE", &[PlaceClause, Formation]),
    contextual("COLUMN", &[Formation]),
    contextual("WEDGE", &[Formation]),
    contextual("CIRCLE", &[Formation]),
    // The whole crowd
    contextual("CROWD", &[Item]),
    contextual("GROUPS", &[GroupClause]).then(Value),
    contextual("EMOTIONS", &[Item]).then(Value),
    contextual("CROWD_EMOTION", &[Item]),
    contextual("CROWD_STATUS", &[Item]),
    contextual("CROWD_SEMANTIC", &[Item]),
    contextual("INTENTION", &[Item, Section]),
    contextual("FOR", &[]).then(Name(&[Group])),
    contextual("BELIEFS", &[Item, Section]),
    contextual("GROUP_BEHAVIORS", &[Item, Section]),
    contextual("GROUP_BEHAVIOURS", &[Item, Section]),
    contextual("SET", &[Item, Section]).then(Keywords(&["SOCIOLOGICAL_EFFECTS"])),
    contextual("SOCIOLOGICAL_EFFECTS", &[]).then(Keywords(&["ON", "OFF"])),
    // Events
    contextual("EVENT", &[Item]).then(Name(&[Event])),
    contextual("WHO", &[EventPart]).hint(hints::EVENT_CLAUSE),
    contextual("WHEN", &[EventPart])
        .then(Keywords(&["TIME", "EVERY", "RANDOM", "CONDITION", "EVENT", "REACTION", "INTERACTION", "NOT"]))
        .hint(hints::EVENT_CLAUSE),
    contextual("AND", &[EventPart]),
    contextual("OR", &[EventPart]),
    contextual("NOT", &[Test]),
    contextual("ALL_GROUPS", &[Test]).hint(hints::TEST),
    contextual("NEAR", &[Test]).then(Name(&[Place, Group])).hint(hints::TEST),
    contextual("WITHIN", &[EventPart]).then(Value).hint(hints::WITHIN),
    contextual("GROUP_STATUS", &[Test, ReactionLine]).then(Name(&[Status])),
    contextual("REMEMBERS", &[Test]).then(Name(&[Place, Group, Event])).hint(hints::TEST),
    contextual("TIME", &[Test]).then(Value).hint(hints::TEST),
    contextual("EVERY", &[Test]).then(Value).hint(hints::TEST),
    contextual("RANDOM", &[Test]).then(Value).hint(hints::TEST),
    contextual("CONDITION", &[Test]).hint(hints::TEST),
    contextual("MATCHED", &[EventPart]),
    // Reactions
    contextual("REACTION", &[Item]).then(Name(&[Reaction])),
    contextual("MOTION", &[ReactionLine]).then(Keywords(&["GO", "LEAVE", "ATTACH", "DETACH"]))
        .hint(hints::REACTION_LINE),
    contextual("GO", &[]).then(Keywords(&["TO"])).hint(hints::MOTION),
    contextual("LEAVE", &[]).hint(hints::MOTION),
    contextual("POSTURE", &[ReactionLine]).then(Text).hint(hints::REACTION_LINE),
    contextual("CHANGE_EMOTION", &[ReactionLine]).then(Name(&[Emotion])).hint(hints::REACTION_LINE),
    contextual("ACTIVATE", &[ReactionLine]).then(Name(&[Event])).hint(hints::REACTION_LINE),
    // Smart objects and stairs
    contextual("SOBJ", &[Item]).then(Name(&[Object])),
    contextual("STAIRS", &[Item]).then(Value),
    contextual("INTERACTION", &[Test]).then(Keywords(&["SOBJ"])).hint(hints::INTERACTION),
    contextual("ATTACH", &[]).then(Name(&[Object])).hint(hints::ATTACHMENT),
    contextual("DETACH", &[]).hint(hints::ATTACHMENT),
    // Local keywords
    local("HEIGHT", &[PlanClause]).then(Value).hint(hints::HEIGHT),
    local("LAYER", &[PlanClause, RoadClause]).then(Text).hint(hints::PLAN_CLAUSE),
    local("WHERE", &[PlanClause]).then(Text).hint(hints::PLAN_CLAUSE),
    local("THICKNESS", &[PlanClause]).then(Value).hint(hints::PLAN_CLAUSE),
    local("ROTATION", &[PlanClause, MeshClause]).then(Value).hint(hints::PLAN_CLAUSE),
    local("OFFSET", &[PlanClause, MeshClause]).hint(hints::PLAN_CLAUSE),
    local("TALL", &[ObstacleClause, CharacterClause]).then(Value).hint(hints::TALL),
    local("MESH", &[]).then(Text).hint(hints::MESH),
    local("NAVMESH", &[]).then(Text).hint(hints::MESH),
    local("SLOPE", &[MeshClause]).then(Value).hint(hints::MESH),
    local("CLIMB", &[MeshClause]).then(Value).hint(hints::MESH),
    local("HEADROOM", &[MeshClause]).then(Value).hint(hints::MESH),
    local("PLACES", &[Item]).hint(hints::PLACES),
    local("WIDTH", &[StairsClause, VehicleClause]).then(Value).hint(hints::STAIRS_CLAUSE),
    local("SPEED_FACTOR", &[StairsClause, PlaceClause]).then(Value).hint(hints::SPEED_FACTOR),
    local("COST", &[PlaceClause]).then(Value).hint(hints::PLACE_CLAUSE),
    local("UP", &[StairsClause]).then(Value).hint(hints::STAIRS_CLAUSE),
    local("DOWN", &[StairsClause]).then(Value).hint(hints::STAIRS_CLAUSE),
    local("BELT", &[StairsClause]).then(Value).hint(hints::STAIRS_CLAUSE),
    local("HEADWAY", &[GroupClause]).then(Value),
    local("SPACING", &[GroupClause]).then(Value),
    local("AVOIDS", &[GroupClause]).then(Name(&[Tag])).hint(hints::GROUP_CLAUSE),
    local("ANY", &[]).then(Name(&[Tag])),
    local("EACH", &[]).then(Name(&[Event])),
    local("TABLE", &[Item]).then(Value).hint(hints::TABLE),
    local("END", &[Item]).hint(hints::END),
    local("CHARACTER", &[Item]).then(Value).hint(hints::CHARACTER),
    local("PLAYS", &[CharacterClause]).then(Name(&[Group])).hint(hints::CHARACTER),
    local("STANDS", &[CharacterClause]).then(Text).hint(hints::CHARACTER),
    local("WALKS", &[CharacterClause]).then(Text).hint(hints::CHARACTER),
    local("CLIP", &[CharacterClause]).then(Text).hint(hints::CHARACTER),
    local("BONE", &[CharacterClause]).then(Text).hint(hints::CHARACTER),
    local("HIDES", &[CharacterClause]).then(Text).hint(hints::CHARACTER),
    // Streets
    local("STREETS", &[Item]).then(Keywords(&["FILE", "GRID"])).hint(hints::STREETS),
    local("GRID", &[RoadClause]).then(Value).hint(hints::STREETS),
    local("BY", &[RoadClause]).then(Value).hint(hints::STREETS),
    local("BLOCK", &[RoadClause]).then(Value).hint(hints::STREETS),
    local("KEEP", &[Item]).then(Choice(&["LEFT", "RIGHT"])),
    local("ROAD", &[Item]).then(Value).hint(hints::ROAD),
    local("RAILS", &[Item]).then(Value).hint(hints::ROAD),
    local("ALONG", &[RoadClause]).hint(hints::ROAD),
    local("LANES", &[RoadClause]).then(Value).hint(hints::ROAD_CLAUSE),
    local("LIMIT", &[RoadClause]).then(Value).hint(hints::ROAD_CLAUSE),
    local("PAVEMENT", &[RoadClause]).then(Value).hint(hints::ROAD_CLAUSE),
    local("PRIORITY", &[RoadClause]).then(Value).hint(hints::ROAD_CLAUSE),
    local("ONE_WAY", &[RoadClause]).hint(hints::ROAD_CLAUSE),
    local("CYCLE_LANES", &[RoadClause]).hint(hints::ROAD_CLAUSE),
    local("NO_SIGNALS", &[RoadClause]).hint(hints::ROAD_CLAUSE),
    local("ONLY", &[RoadClause]).then(Choice(VEHICLES)).hint(hints::ROAD_CLAUSE),
    local("SIGNALS", &[Item]).then(Keywords(&["AT"])),
    local("ZEBRA", &[Item]).then(Keywords(&["AT"])),
    local("GIVE_WAY", &[Item]).then(Keywords(&["AT"])),
    local("ROUNDABOUT", &[Item]).then(Keywords(&["AT"])),
    local("TRAFFIC", &[Item]).then(Value).hint(hints::TRAFFIC),
    local("LENGTH", &[VehicleClause]).then(Value).hint(hints::TRAFFIC),
    local("ACCELERATION", &[VehicleClause]).then(Value).hint(hints::TRAFFIC),
    local("BRAKING", &[VehicleClause]).then(Value).hint(hints::TRAFFIC),
    local("CAPACITY", &[VehicleClause]).then(Value).hint(hints::TRAFFIC),
    local("SERVES", &[VehicleClause]).then(Name(&[Place])).hint(hints::TRAFFIC),
    local("AFTER", &[VehicleClause]).then(Value).hint(hints::TRAFFIC),
];

/// The kinds of vehicle.
pub const VEHICLES: &[&str] = &["car", "lorry", "bicycle", "bus", "tram"];

/// A short spelling of `PERCENTAGE`, which is a name wherever no share can stand.
pub const SHORT_PERCENTAGE: &str = "PERC";

/// Where to put a keyword that stands in the wrong item.
mod hints {
    pub const GROUP_CLAUSE: &str = "this clause belongs to a `GROUP`";
    pub const GOAL: &str =
        "a goal belongs to a `GROUP` or an `INTENTION`; a reaction has `MOTION GO TO` and `MOTION LEAVE`";
    pub const BELIEF: &str = "this belongs to a `GROUP` or to `BELIEFS`; a reaction has `CHANGE_EMOTION`";
    pub const BEHAVIOUR: &str = "a behaviour belongs to a `GROUP`, a reaction or `GROUP_BEHAVIORS`";
    pub const BEHAVIOUR_PART: &str = "this follows a behaviour: `FOLLOWING TARGET guides TEMPORARY`";
    pub const GROUP_OR_OBJECT_CLAUSE: &str = "this clause belongs to a `GROUP` or a `SOBJ`";
    pub const STAIRS_CLAUSE: &str = "this clause belongs to `STAIRS`";
    pub const SPEED_FACTOR: &str = "this clause belongs to `STAIRS` or to a place";
    pub const HEIGHT: &str = "a height comes before the points: `WALKABLE HEIGHT 4 (0 0) (8 5)`";
    pub const PLAN_CLAUSE: &str =
        "this clause follows a plan's file: `OBSTACLE FILE \"a.dxf\" LAYER \"walls\"`";
    pub const TALL: &str = "this follows the shape of an obstacle: `OBSTACLE (0 0) (2 1) TALL 0.8`";
    pub const MESH: &str = "write `WALKABLE MESH \"level.obj\" SLOPE 45 CLIMB 0.4 HEADROOM 1.8`";
    pub const PLACES: &str = "write `PLACES FILE \"a.dxf\" LAYER \"exits\" TAG exits`";
    pub const TABLE: &str = "write `TABLE demand FILE \"demand.csv\"`";
    pub const CHARACTER: &str = "write `CHARACTER knight FILE \"knight.glb\" STANDS \"Idle\" WALKS \"Walk\"`";
    pub const STREETS: &str = "write `STREETS GRID 5 BY 4 BLOCK 80` or `STREETS FILE \"town.osm\"`";
    pub const ROAD: &str = "write `ROAD high_street ALONG (0 0) (200 0)`, and `RAILS` likewise";
    pub const ROAD_CLAUSE: &str = "this clause belongs to a `ROAD`, or to `STREETS GRID`";
    pub const TRAFFIC: &str = "write `TRAFFIC buses OF bus RATE 0.01 LENGTH 18 SERVES west, market AFTER 90`";
    pub const END: &str = "`END` closes a loop, which begins like `FOR i IN 1..5`";
    pub const ATTACHMENT: &str = "a reaction has `MOTION ATTACH` and `MOTION DETACH`";
    pub const INTERACTION: &str = "a reaction has `ACTION INTERACTION SOBJ`; a group has `INTERACTS`";
    pub const SIMULATION_CLAUSE: &str = "this clause belongs to `SIMULATION`";
    pub const DURATION: &str = "this clause belongs to `SIMULATION`, or follows `KEYFRAME` and its name";
    pub const PLACE_CLAUSE: &str = "a place begins with its name: `hall REGION (0 0) (8 5)`";
    pub const KEYFRAME: &str = "write `ACTION KEYFRAME`, in a place or a reaction";
    pub const ACTION: &str = "an action belongs to a place or a reaction";
    pub const EVENT_CLAUSE: &str = "this clause belongs to an event: `event alarm WHEN TIME 30`";
    pub const TEST: &str = "a test follows an event's `WHO` or `WHEN`";
    pub const WITHIN: &str = "`WITHIN` follows `NEAR` and its place";
    pub const REACTION_LINE: &str = "this line belongs to a reaction: `reaction alarm MOTION LEAVE`";
    pub const MOTION: &str =
        "a reaction has `MOTION GO TO` and `MOTION LEAVE`; a group has `GOES TO` and `LEAVES`";
}

const fn reserved(spelling: &'static str, roles: &'static [Role]) -> Keyword {
    Keyword::new(spelling, Reach::Reserved, roles)
}

const fn contextual(spelling: &'static str, roles: &'static [Role]) -> Keyword {
    Keyword::new(spelling, Reach::Contextual, roles)
}

const fn local(spelling: &'static str, roles: &'static [Role]) -> Keyword {
    Keyword::new(spelling, Reach::Local, roles)
}

/// The spellings of the rows that pass a test, worked out at compile time.
macro_rules! spellings {
    (|$keyword:ident| $test:expr) => {{
        const FOUND: &([&str; KEYWORDS.len()], usize) = &{
            let mut found = [""; KEYWORDS.len()];
            let mut count = 0;
            let mut row = 0;
            while row < KEYWORDS.len() {
                let $keyword = &KEYWORDS[row];
                if $test {
                    found[count] = $keyword.spelling;
                    count += 1;
                }
                row += 1;
            }
            (found, count)
        };
        FOUND.0.split_at(FOUND.1).0
    }};
}

// Views of the table, for the tests that the pre-parser makes on every token.
pub const RESERVED: &[&str] = spellings!(|keyword| matches!(keyword.reach, Reach::Reserved));
pub const CONTEXTUAL: &[&str] = spellings!(|keyword| matches!(keyword.reach, Reach::Contextual));
pub const TAKE_OPERAND: &[&str] = spellings!(|keyword| keyword.takes_operand());
pub const ITEMS: &[&str] = spellings!(|keyword| keyword.has(Item));
pub const GROUP_CLAUSES: &[&str] = spellings!(|keyword| keyword.has(GroupClause));
pub const TESTS: &[&str] = spellings!(|keyword| keyword.has(Test));
pub const LINES: &[&str] = spellings!(|keyword| keyword.has(ReactionLine));
pub const GOALS: &[&str] = spellings!(|keyword| keyword.has(Goal));
pub const BEHAVIOURS: &[&str] = spellings!(|keyword| keyword.has(Behaviour));
pub const BEHAVIOUR_PARTS: &[&str] = spellings!(|keyword| keyword.has(BehaviourPart));
pub const SHAPES: &[&str] = spellings!(|keyword| keyword.has(Formation));
pub const BELIEFS: &[&str] = spellings!(|keyword| keyword.has(Belief));
pub const PORTIONS: &[&str] = spellings!(|keyword| keyword.has(Portion));

pub fn all() -> impl Iterator<Item = &'static str> {
    KEYWORDS.iter().map(|keyword| keyword.spelling)
}

pub fn with_role(role: Role) -> impl Iterator<Item = &'static str> {
    KEYWORDS.iter().filter(move |keyword| keyword.has(role)).map(|keyword| keyword.spelling)
}

/// The row of a word in any case.
pub fn row(word: &str) -> Option<&'static Keyword> {
    KEYWORDS.iter().find(|keyword| keyword.spelling.eq_ignore_ascii_case(word))
}

/// The standard spelling of a keyword.
pub fn find(word: &str) -> Option<&'static str> {
    row(word).map(|keyword| keyword.spelling)
}

/// Like [`find`], but leaves the local keywords for the pre-parser to find.
pub fn find_general(word: &str) -> Option<&'static str> {
    row(word).filter(|keyword| keyword.reach != Reach::Local).map(|keyword| keyword.spelling)
}
