//! Every word that begins a line of a `.sobj` file, for the parser, editors and the manual.

/// Where a line may stand.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    File,
    /// In an `OBJECT` or a `TEMPLATE`.
    Object,
    Behavior,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    /// The command's standard spelling. Case is ignored.
    pub name: &'static str,
    /// What follows the name. Brackets after a space enclose what is optional, and `…` repeats.
    pub arguments: &'static str,
    pub help: &'static str,
    /// For `END`, the innermost of its scopes.
    pub scope: Scope,
    /// Whether a process may have to wait here.
    pub is_long: bool,
}

impl Entry {
    /// The name and its arguments.
    pub fn form(&self) -> String {
        format!("{} {}", self.name, self.arguments).trim_end().to_string()
    }
}

type Text = &'static str;

const fn file(name: Text, arguments: Text, help: Text) -> Entry {
    Entry { name, arguments, help, scope: Scope::File, is_long: false }
}

const fn member(name: Text, arguments: Text, help: Text) -> Entry {
    Entry { scope: Scope::Object, ..file(name, arguments, help) }
}

const fn short(name: Text, arguments: Text, help: Text) -> Entry {
    Entry { scope: Scope::Behavior, ..file(name, arguments, help) }
}

const fn long(name: Text, arguments: Text, help: Text) -> Entry {
    Entry { is_long: true, ..short(name, arguments, help) }
}

const TEST: Text = "variable [operator] [value]";

#[rustfmt::skip]
pub const COMMANDS: &[Entry] = &[
    file("IMPORT", "\"file\"", "Makes the declarations of another file known."),
    file("UNITS", "METERS|CM|MM", "Scales the points of this file."),
    file("OBJECT", "name", "Declares a type of object, up to its `END`."),
    file("TEMPLATE", "name:", "Declares prompts with their parameters, and what a `USE` merges in, up to its `END`."),

    member("TAG", "name …", "Says what the object is for, so that agents can find it."),
    member("BLOCKS", "points [FIXED] [WHILE variable] [TALL metres]",
        "A footprint that nobody walks through. With `TALL`, people may see over it."),
    member("VAR", "name value … [AT_LEAST number] [AT_MOST number]",
        "A variable, or as `name[n]` an array. Its type follows from the value, and a `WITH` must keep to its range."),
    member("SENSOR", "name points [FIXED]", "Counts the agents in a region."),
    member("LINE", "points [FOR thing]", "Where agents queue."),
    member("POS", "name points [ORIENTATION directions] [FIXED]",
        "A position, or as `name[]` several, with the way that an agent faces there. A `FIXED` one stays when the object moves."),
    member("PART", "name [points] [TALL metres] [AT points] [ROUND] [COLOUR colour] [FIXED]",
        "A part, or as `name[n]` several. The points are its outline, and `AT` puts each item in a place of its own."),
    member("GESTURE", "name [DURATION seconds] [AT target] [HAND shape] [POSTURE posture]",
        "A gesture for agents to make, or as `name[n]` several. The hand goes to the part or the point after `AT`."),
    member("COMMAND", "name PART part TRANSLATE point|ROTATE degrees [ABOUT point] [AXIS direction] [DURATION seconds]",
        "A movement of a part. Those of one name run together."),
    member("SHAPE", "name FILE \"file\"", "A recorded deformation."),
    member("USE", "template [(values)] [AS prefix]", "Merges a template in."),
    member("PASSAGE", "from to BEHAVIOR behavior [(values)] [COST seconds] [IF condition]",
        "Makes the object a link that routes may take, unless the condition is false when it is placed."),
    member("BEHAVIOR", "name [(parameters)]", "Declares a behaviour, up to its `END`."),

    short("END", "", "Ends an `OBJECT`, a `TEMPLATE`, a `BEHAVIOR` or an `ON_CANCEL`."),
    short("Subroutine", "", "Hides the behaviour from agents."),
    short("DoAlways", "", "Repeats the behaviour for ever, from step 0."),
    short("Uninterrupted", "", "From here on, an interruption waits for the end of the process."),
    short("ON_CANCEL", "", "Arms the lines up to its `END`, which run if the process is interrupted."),
    short("CheckVar", TEST, "Fails the behaviour unless this holds. At its top, says whether it is on offer."),
    short("Local", "name value", "Declares a variable that only this process sees."),
    short("SetVar", "variable value", "Gives a value to a variable, or to an attribute such as `self.coins`."),
    short("IncreaseVar", "variable [amount]", "Adds 1, or the amount."),
    short("DecreaseVar", "variable [amount]", "Subtracts 1, or the amount."),
    short("ChangePos", "position point", "Moves a position."),
    short("ChangeAllPos", "positions[] others[]", "Moves each position to its fellow among the others."),
    short("GetNearestPos", "variable positions[]", "Sets the variable to the index of the position nearest the agent."),
    short("ShowPart", "part", "Shows a part."),
    short("HidePart", "part", "Hides a part."),
    short("ShowAllParts", "[parts[]]", "Shows an array of parts, or every part."),
    short("HideAllParts", "[parts[]]", "Hides an array of parts, or every part."),
    short("ChangeCmdInterpIncrem", "command [rate]", "Changes how fast a command runs, by default to the behaviour's one parameter."),
    short("DoBehavior", "behavior [(values)]", "Does another behaviour of the object, and goes on."),
    short("If", TEST, "Does the lines up to `Else` or `EndIf` if this holds."),
    short("Else", "", "Begins the lines for when the `If` does not hold."),
    short("EndIf", "", "Ends an `If`."),
    short("While", TEST, "Repeats the lines up to `EndWhile` while this holds."),
    short("EndWhile", "", "Ends a `While`."),
    short("Send", "event [TO ALL|SELF]", "Sends an event to all, or to the agent alone."),
    short("Print", "[value …]", "Prints the values on one line."),
    short("Attach", "", "Has the agent move with the object."),
    short("Detach", "", "Lets the agent move by itself again."),
    short("HandOver", "part hand", "Hides a part, and has the agent hold it."),
    short("TakeBack", "part hand", "Empties the agent's hand, and shows the part."),
    short("EmptyHand", "hand", "Empties the agent's hand, as when the food in it has been eaten."),
    short("Release", "thing …", "Gives back what was acquired."),

    long("Acquire", "thing …", "Takes all the things at once, or waits in line for them."),
    long("AcquireAny", "variable things[]", "Takes one of the things, or waits in line. The variable gets its index."),
    long("GotoPos", "position", "Walks the agent to a position."),
    long("GotoLine", "[thing]", "Walks the agent to the object's line, or to the one for the thing."),
    long("DoGesture", "gesture hand", "Has the agent make a gesture with `LeftHand` or `RightHand`."),
    long("MoveHand", "target hand", "Moves the agent's hand to a part or a point, to `own_mouth`, or back to `own_side`."),
    long("DoCommand", "command", "Runs a command to its end."),
    long("ChangeShape", "shape value [seconds]", "Takes a shape to a value from 0 to 1."),
    long("Wait", "seconds", "Waits for a time."),
    long("WaitVar", TEST, "Waits until this holds."),
    long("MoveTo", "position seconds", "Moves the object, with everyone attached."),
];

/// The keywords within lines that begin none.
pub const CLAUSES: &[&str] = &[
    "FIXED",
    "TALL",
    "FOR",
    "DURATION",
    "TRANSLATE",
    "ROTATE",
    "FILE",
    "AS",
    "COST",
    "TO",
    "ALL",
    "SELF",
    "ORIENTATION",
    "AT_LEAST",
    "AT_MOST",
    "AT",
    "ROUND",
    "COLOUR",
    "HAND",
    "POSTURE",
    "ABOUT",
    "AXIS",
];

/// The command that a word spells, in any case.
pub fn find(word: &str) -> Option<&'static Entry> {
    let word = if word.eq_ignore_ascii_case("BEHAVIOUR") { "BEHAVIOR" } else { word };
    COMMANDS.iter().find(|entry| entry.name.eq_ignore_ascii_case(word))
}

pub(super) fn keyword(word: &str) -> Option<&'static str> {
    let word = if word.eq_ignore_ascii_case("COLOR") { "COLOUR" } else { word };
    let mut others = CLAUSES.iter().chain(&["TRUE", "FALSE", "NONE"]).copied();
    find(word).map(|entry| entry.name).or_else(|| others.find(|other| other.eq_ignore_ascii_case(word)))
}
