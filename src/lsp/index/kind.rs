//! The kinds of thing that have a name, and how an editor shows each.

use crowdc_compiler::notes::Word;
use lsp_types::{CompletionItemKind, SemanticTokenType, SymbolKind};

#[derive(Copy, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// The word after an `IMPORT`'s `AS`.
    Alias,
    Constant,
    Global,
    Enum,
    Variant,
    Struct,
    /// A struct's, or an event's.
    Field,
    Test,
    Function,
    Action,
    Machine,
    State,
    Transition,
    Child,
    Parameter,
    Input,
    Variable,
    Local,
    Resource,
    AgentType,
    Pattern,
    Attribute,
    Situation,
    Role,

    Place,
    Group,
    Crowd,
    Object,
    Stairs,
    Event,
    Reaction,
    Emotion,
    Status,
    Tag,
    Table,
    Column,

    ObjectType,
    Template,
    /// A template's.
    Prompted,
    /// The word after a `USE`'s `AS`.
    Prefix,
    ObjectVariable,
    Position,
    Part,
    Gesture,
    Command,
    Shape,
    Sensor,
    Behavior,
}

use Kind::*;

/// What an object declares, besides behaviours.
pub const THINGS: &[Kind] = &[ObjectVariable, Position, Part, Gesture, Command, Shape, Sensor];

impl From<Word> for Kind {
    fn from(word: Word) -> Kind {
        match word {
            Word::Event => Event,
            Word::Status => Status,
            Word::Tag => Tag,
            Word::Emotion => Emotion,
        }
    }
}

impl Kind {
    /// Whether its bare name can stand in an expression.
    pub fn is_value(self) -> bool {
        THINGS.contains(&self)
            || matches!(
                self,
                Constant | Global | Variant | Parameter | Input | Variable | Local | Attribute | Role
            )
            || matches!(self, Place | Group | Object | Event | Emotion | Status | Tag | Prompted)
    }

    pub fn is_callable(self) -> bool {
        matches!(self, Function | Action | Struct | Machine | Template | Behavior)
    }

    /// Whether it has names of its own, which only the text in it sees.
    pub fn is_scope(self) -> bool {
        self.is_callable() || matches!(self, Test | AgentType | Pattern | ObjectType)
    }

    /// Two kinds with one namespace give the same here.
    pub fn namespace(self) -> Kind {
        match self {
            Parameter | Input => Variable,
            Action => Function,
            Global => Constant,
            Pattern => AgentType,
            Struct => Enum,
            _ => self,
        }
    }

    /// Its icons in an outline and among completions, and its colour.
    pub fn looks(self) -> (SymbolKind, CompletionItemKind, SemanticTokenType) {
        type Outline = SymbolKind;
        type Offer = CompletionItemKind;
        type Colour = SemanticTokenType;
        match self {
            Constant | Resource => (Outline::CONSTANT, Offer::CONSTANT, Colour::VARIABLE),
            Global | Variable | Local | Role | Child => {
                (Outline::VARIABLE, Offer::VARIABLE, Colour::VARIABLE)
            }
            Parameter | Input | Prompted => (Outline::VARIABLE, Offer::VARIABLE, Colour::PARAMETER),
            Enum => (Outline::ENUM, Offer::ENUM, Colour::ENUM),
            Variant | State | Emotion | Status | Tag => {
                (Outline::ENUM_MEMBER, Offer::ENUM_MEMBER, Colour::ENUM_MEMBER)
            }
            Function | Action | Test | Reaction => (Outline::FUNCTION, Offer::FUNCTION, Colour::FUNCTION),
            Behavior | Situation | Transition => (Outline::METHOD, Offer::METHOD, Colour::METHOD),
            Machine | ObjectType => (Outline::CLASS, Offer::CLASS, Colour::CLASS),
            Table => (Outline::ARRAY, Offer::VALUE, Colour::NAMESPACE),
            Struct | AgentType | Pattern => (Outline::STRUCT, Offer::STRUCT, Colour::STRUCT),
            Template => (Outline::INTERFACE, Offer::INTERFACE, Colour::INTERFACE),
            Place | Group | Crowd | Object | Stairs | Prefix | Alias => {
                (Outline::OBJECT, Offer::VALUE, Colour::NAMESPACE)
            }
            Event => (Outline::EVENT, Offer::EVENT, Colour::EVENT),
            Field | Column | Attribute | ObjectVariable | Position | Part | Gesture | Command | Shape
            | Sensor => (Outline::FIELD, Offer::FIELD, Colour::PROPERTY),
        }
    }

    /// The type of its name as a value, where the kind settles that.
    pub fn type_name(self) -> Option<&'static str> {
        Some(match self {
            Role => "agent",
            Place => "place",
            Group | Crowd => "group",
            Object => "object",
            Event => "event",
            Emotion => "emotion",
            Status => "status",
            Tag => "tag",
            _ => return None,
        })
    }
}
