//! What is offered while a line is still unfinished.

use serde_json::Value;

use crate::editor::{Editor, items};
use crate::town::{FILES, PEOPLE, SCENE, WELL};

/// Asks with some text in the place of other text, which then comes back.
fn while_typing(editor: &mut Editor, what: &str, name: &str, old: &str, typed: &str) -> Value {
    let text = editor.text(name);
    editor.replace(name, old, &typed.replace('|', ""));
    let start = text.find(old).unwrap();
    let answer = editor.ask_at(what, name, &format!("{}{typed}", &text[..start]));
    editor.set(name, &text);
    answer
}

/// In each row: the old text, the new, and the offers. If those end in `…`, more follow.
fn check(name: &str, rows: &[(&str, &str, &str)]) {
    let mut editor = Editor::showing(&FILES);
    let mut wrong = Vec::new();
    for (old, typed, expected) in rows {
        let offers = while_typing(&mut editor, "completion", name, old, typed);
        let labels: Vec<_> = items(&offers).iter().map(|it| it["label"].as_str().unwrap()).collect();
        let labels = labels.join(" ");
        if !expected.strip_suffix('…').map_or(labels == *expected, |first| labels.starts_with(first)) {
            wrong.push(format!("{typed}: {labels:.200}"));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn in_a_machine() {
    let last = "fetching -> home: DONE OR EVENT alarm;";
    check(
        PEOPLE,
        &[
            (last, "fetching -> |", "resting fetching home"),
            (last, "resting, fe|", "resting fetching home ANY"),
            (last, "fetching -> home |", "URGENT DELAY WEIGHT"),
            (last, "fetching -> home: |", "TIMEOUT DONE EVENT ENDED WANTED rounds thirst …"),
            (last, "fetching -> home: EVENT a|;", "alarm"),
            (last, "fetching -> home: ENDED |", "clock ANY ALL"),
            (last, "fetching -> home: DONE / |", "START SUSPEND RESUME KILL SEND"),
            ("alarm;\n}\n", "alarm;\n}\nTRANSITION home -> |", "resting fetching home"),
            ("alarm;\n}\n", "alarm;\n}\n|", "SMACHINE TRANSITION FUNCTION …"),
            ("FINAL home;", "FINAL |", "resting fetching home"),
            ("FINAL home;", "FI|", "PARAMS IN VARIABLES OUT INITIAL FINAL …"),
            ("RUNS Counter AS", "RUNS |Counter AS", "Counter Errand Walker …"),
            ("WITH stride = 1", "WITH |", "stride"),
            ("FOR Villager", "FOR |", "Villager"),
            ("integer hidden = 1;", "|", "integer int float …"),
            ("SMACHINE Counter", "SMACHINE C|", ""),
            ("in seconds", "in |", ""),
        ],
    );
}

#[test]
fn in_a_body() {
    let line = "move_to(square);";
    check(
        PEOPLE,
        &[
            (line, "|", "friend rounds thirst …"),
            (line, "move_to(|", "friend square gate old_well …"),
            (line, "nearest_place(|)", "shade …"),
            (line, "rest(1, |", "calm cross …"),
            (line, "interact(old_well, |)", "report draw main_wind"),
            (line, "spawn(|", "Villager Counter Errand …"),
            (line, "friend.|", "id position velocity speed heading radius floor group parent thirst"),
            (line, "self.group.leader.position.|", "x y"),
            (line, "nearest_place(shade).f|;", "position floor"),
            (line, "print(clock.|);", "total"),
            (line, "Mood m = Mood.|", "calm cross"),
            (line, "old_well.|", "position floor buckets rim crank main_turns"),
            (line, "old_well.rim.|", "x y"),
            (line, "rounds.|", ""),
            (line, "print(\"a|\");", ""),
        ],
    );
}

#[test]
fn in_a_scene() {
    let last = "GO TO gate";
    check(
        SCENE,
        &[
            (last, "GO TO |", "square gate"),
            (last, "|", "GO LEAVE ATTACH DETACH"),
            (last, "GO TO gate |", "ON MOTION ACTION …"),
            (last, "LEAVE CHANGE_EMOTION |", "SAD CALM REGULAR HAPPY EXPLOSIVE"),
            (last, "LEAVE ACTION INTERACTION SOBJ old_well |", "report draw main_wind …"),
            ("ON alarm", "ON |alarm", "alarm"),
            ("IN gate", "IN g|", "square gate"),
            ("IN gate", "|", "SIZE IN AT RATE …"),
            ("SIZE 2", "SIZE |", "villagers …"),
            ("RUNS Errand(2)", "RUNS |", "Counter Errand Walker …"),
            ("Walker(square)", "Walker(|)", "square gate …"),
            ("OF well", "OF |", "well"),
            ("OF Villager", "OF V|", "Villager"),
            ("WITH buckets = 5", "WITH |", "buckets rim main_turns"),
            ("WITH thirst", "WITH t|", "thirst"),
            ("TAG shade", "|", "POSITION REGION ORIENTATION TAG …"),
            ("GROUP_STATUS curious", "GROUP_STATUS |curious", "curious"),
            (
                "GROUP_STATUS curious",
                "locals WHEN CONDITION (guests.|)",
                "position floor size leader emotion status",
            ),
            ("parts/well.sobj", "parts/|", "parts/people.hpts parts/well.sobj"),
            ("std/walking.hpts\"", "|", "parts/ std/automatic_door.sobj …"),
        ],
    );
}

#[test]
fn in_an_object() {
    let line = "GotoPos     rim";
    check(
        WELL,
        &[
            (line, "Go|", "END Subroutine DoAlways …"),
            (line, "GotoPos |", "rim"),
            (line, "DoBehavior |", "report draw main_wind"),
            (line, "DoGesture crank |", "LeftHand RightHand BothHands"),
            (line, "SetVar |", "taken buckets main_turns"),
            (line, "Wait (1 + |", "taken buckets rim …"),
            ("turning BothHands", "| BothHands", "turning then"),
            ("POS     rim (1 0)", "|", "TAG BLOCKS VAR …"),
            ("winch(crank, report) AS main", "|", "winch"),
            ("OBJECT well", "|\nOBJECT well", "IMPORT UNITS OBJECT TEMPLATE"),
        ],
    );
}

#[test]
fn signatures_show_the_parameter_that_is_being_typed() {
    let mut editor = Editor::showing(&FILES);
    let line = "move_to(square);";
    for (name, old, typed, expected) in [
        (PEOPLE, line, "rest(|", "float rest([integer laps], Mood mood)"),
        (PEOPLE, line, "rest(max(1, (2)), |", "float rest(integer laps, [Mood mood])"),
        (PEOPLE, line, "rest(uniform(1, (2 + |", "float uniform(float a, [float b])"),
        (PEOPLE, line, "print(1, 2, |);", "print([values…])"),
        (PEOPLE, line, "count(|", "integer count([Type], [float r])"),
        (PEOPLE, line, "spawn(Errand(|", "Errand([integer rounds])"),
        (PEOPLE, line, "rest(1, calm); |", ""),
        (SCENE, "Errand(2)", "Errand(|", "Errand([integer rounds])"),
        (WELL, "report) AS main", "|", "winch(turning, [then]) what to do afterwards"),
        (WELL, "crank, report)", "|crank, report)", "winch([turning], then) the gesture that turns it"),
        (WELL, "GotoPos     rim", "MoveTo |", "MoveTo position seconds"),
    ] {
        let help = while_typing(&mut editor, "signatureHelp", name, old, typed);
        let signature = &help["signatures"][0];
        let mut shown: Vec<_> = signature["label"].as_str().unwrap_or_default().chars().collect();
        if let Some(active) = help["activeParameter"].as_u64() {
            let parameter = &signature["parameters"][active as usize];
            [(1, ']'), (0, '[')].iter().for_each(|&(end, mark)| {
                shown.insert(parameter["label"][end].as_u64().unwrap() as usize, mark)
            });
            shown.extend(
                parameter["documentation"]
                    .as_str()
                    .into_iter()
                    .flat_map(|prompt| " ".chars().chain(prompt.chars())),
            );
        }
        assert_eq!(String::from_iter(shown), expected, "{typed}");
    }
}
