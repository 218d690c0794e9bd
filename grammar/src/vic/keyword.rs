//! What the table of keywords can say about one word. The build script includes this file.

/// One row of [`KEYWORDS`](super::keywords::KEYWORDS).
#[derive(Copy, Clone)]
pub struct Keyword {
    /// In upper case. A script may write it in any case.
    pub spelling: &'static str,
    pub reach: Reach,
    pub roles: &'static [Role],
    pub next: Next,
    /// The help to give when the keyword stands in the wrong item.
    pub hint: Option<&'static str>,
}

/// Where a word counts as a keyword.
#[derive(Copy, Clone, PartialEq, Eq)]
pub enum Reach {
    /// Everywhere, so it is never a name. A release adds none, since that would take a name from scripts.
    Reserved,
    /// Wherever the grammar expects it. Where a name is due, it is a name.
    Contextual,
    /// Only inside the items that its roles name. Elsewhere even the pre-parser sees a plain word, so old
    /// scripts read as before. A word that a release adds must be of this kind.
    Local,
}

/// What a keyword can begin.
#[derive(Copy, Clone, PartialEq, Eq)]
pub enum Role {
    /// A top-level item. A place has no keyword: it begins with its name.
    Item,
    /// An item that is part of the `CROWD_SEMANTIC` above it.
    Section,
    SimulationClause,
    /// A clause of `WALKABLE`, `OBSTACLE` or `PLACES`.
    PlanClause,
    /// A clause of `OBSTACLE` alone.
    ObstacleClause,
    /// A clause of `WALKABLE MESH`.
    MeshClause,
    PlaceClause,
    /// A clause of `GROUP` or `CROWD`, other than a goal or a behaviour.
    GroupClause,
    /// A clause of `SOBJ`.
    ObjectClause,
    StairsClause,
    CharacterClause,
    /// A clause of `STREETS`, `ROAD` or `RAILS`.
    RoadClause,
    /// A clause of `TRAFFIC` that a `GROUP` lacks.
    VehicleClause,
    /// A part of an event, other than a test.
    EventPart,
    /// A test after `WHO` or `WHEN`.
    Test,
    /// A line of a reaction, other than a behaviour.
    ReactionLine,
    Goal,
    Behaviour,
    /// An option that follows a behaviour, such as `TARGET`.
    BehaviourPart,
    /// The shape after `FORMATION`.
    Formation,
    Belief,
    /// A share of the crowd that is not a named group.
    Portion,
    Literal,
}

/// What follows a keyword.
#[derive(Copy, Clone)]
pub enum Next {
    /// Nothing, or something that begins with a bracket, such as a point.
    Nothing,
    /// One of these keywords.
    Keywords(&'static [&'static str]),
    /// A value, or the name that the keyword declares.
    Value,
    /// The name of something of one of these kinds.
    Name(&'static [NameKind]),
    /// One of these words, which are not keywords.
    Choice(&'static [&'static str]),
    /// A path, or a name that is declared nowhere.
    Text,
}

#[derive(Copy, Clone)]
pub enum NameKind {
    /// An agent type or a pattern.
    AgentType,
    Emotion,
    Event,
    Group,
    Machine,
    Object,
    Place,
    Reaction,
    Status,
    Tag,
}

impl Keyword {
    pub(super) const fn new(spelling: &'static str, reach: Reach, roles: &'static [Role]) -> Keyword {
        Keyword { spelling, reach, roles, next: Next::Nothing, hint: None }
    }

    pub(super) const fn then(self, next: Next) -> Keyword {
        Keyword { next, ..self }
    }

    pub(super) const fn hint(self, hint: &'static str) -> Keyword {
        Keyword { hint: Some(hint), ..self }
    }

    pub const fn has(&self, role: Role) -> bool {
        let mut index = 0;
        while index < self.roles.len() {
            if self.roles[index] as u8 == role as u8 {
                return true;
            }
            index += 1;
        }
        false
    }

    /// Whether the next word is a name or a value, even if it is spelt like a keyword.
    pub const fn takes_operand(&self) -> bool {
        !matches!(self.next, Next::Nothing | Next::Keywords(_))
    }
}
