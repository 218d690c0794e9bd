//! Makes whole programs at random: functions, actions, and trees of machines.

use crate::code::{Freedom, TYPES, Type, Writer};

pub const PRELUDE: &str = "
GLOBAL integer total;
FUNCTION integer deep(integer n) {{ integer kept[2] = {n}; return n <= 0 ? 0 : deep(n - 1) + kept[0]; }}
ACTION Pause() {{ wait(0); }}
";

/// A scene and its script.
pub fn generate(seed: u64, people: usize) -> (String, String) {
    let mut writer = Writer::new(seed);
    let mut script = PRELUDE.to_string() + &globals_and_functions(&mut writer);
    script += "SMACHINE Guest; { INITIAL s; STATES { s; DO {{ move_to(far); leave(); }} } }\n";
    for (family, body) in [("Scene", false), ("Person", true)] {
        writer.may = Freedom { world: true, body, ..Freedom::default() };
        for index in 0..2 {
            script += &action(&mut writer, format!("{family}Action{index}"));
        }
        for index in 0..3 {
            script += &machine(&mut writer, family, index);
        }
    }
    writer.may = Freedom { world: true, ..Freedom::default() };
    let rules = rules(&mut writer);
    let (loops, usher) = writer.loops();
    script += &usher;
    let side = 4.0 + (people as f64).sqrt();
    let scene = format!(
        "WALKABLE (0 0) ({side} {side}) OBSTACLE (2 2) (3 3)
         yard REGION (0 0) ({side} {side}) near REGION (0 0) (2 2) far POSITION (4 4)
         GROUP some SIZE {people} IN yard RUNS Person2(random_int(0, 9))
         GROUP others SIZE 3 IN yard RATE 1 POISSON RUNS Person1(2)
         GROUP pairs SIZE 4 IN yard PARTIES OF 2 FLOCKING GOAL_CHANGING LEADER 1 SET SOCIOLOGICAL_EFFECTS ON
         {rules} {loops} SCENARIO Scene2(1)"
    );
    (scene, script)
}

fn rules(writer: &mut Writer) -> String {
    let who = [
        "ALL_GROUPS",
        "some",
        "NEAR near",
        "NOT EMOTION HAPPY",
        "REMEMBERS far OR GROUP_STATUS busy",
        "others OR NEAR pairs",
    ];
    let when = [
        "TIME 1",
        "EVERY 0.7",
        "RANDOM 2",
        "EVENT $e MATCHED",
        "REACTION r0 MATCHED",
        "CONDITION ($b)",
        "CONDITION (emotion() > 0.5 && $b)",
    ];
    let lines = [
        "MOTION GO TO far",
        "ACTION KEYFRAME nod DURATION $d",
        "CHANGE_EMOTION HAPPY",
        "GROUP_STATUS busy",
        "ACTIVATE $e",
        "SPLIT",
        "FORMATION WEDGE",
        "ATTRACTION TARGET near",
        "ATTRACTION OFF",
    ];
    let rule = |(index, event)| {
        let [who, when, first, second] = [&who[..], &when, &lines, &lines].map(|forms| writer.fill(forms, 1));
        format!("event {event} WHO {who} WHEN {when}\nreaction r{index} ON {event}\n{first}\n{second}\n")
    };
    ["ping", "alarm", "chime"].into_iter().enumerate().map(rule).collect()
}

/// A script of one `DO` that reads no clock, with marks where it may wait.
pub fn generate_lone_body(seed: u64) -> String {
    let mut writer = Writer::new(seed);
    let script = PRELUDE.to_string() + &globals_and_functions(&mut writer);
    writer.may.pauses = true;
    let declarations: String = (0..6).map(|_| writer.declaration()).collect();
    let body = [(); 3].map(|()| format!("{{ {} }}", writer.statements(8, 3))).concat();
    let names =
        writer.variables.iter().map(|(name, _)| name.replace("[]", "[1]")).collect::<Vec<_>>().join(", ");
    script
        + &format!(
            "SMACHINE Main; {{ INITIAL s; STATES {{ s; DO {{{{ {declarations}\n{body}\nprint({names}); finish(); }}}} }} }}"
        )
}

pub fn globals_and_functions(writer: &mut Writer) -> String {
    let risk = std::mem::take(&mut writer.risk);
    let mut text = format!("{}GLOBAL {}\n", crate::data::PRELUDE, writer.cart("van"));
    text.extend((0..2).map(|_| format!("GLOBAL {}\n", writer.declaration())));
    writer.risk = risk;
    for index in 0..3 {
        let (result, outer) = (writer.pick(&TYPES), writer.variables.len());
        writer.variables.extend([("count".into(), Type::Integer), ("where".into(), Type::Vec)]);
        let (body, value) = (writer.statements(3, 1), writer.expression(result, 2));
        text += &format!(
            "FUNCTION {} f{index}(integer count, vec where) {{{{ {body} return {value}; }}}}\n",
            result.name()
        );
        writer.variables.truncate(outer);
        writer.functions.push((format!("f{index}"), result));
    }
    text
}

/// `heading {{ … }}`, or nothing.
pub fn body(writer: &mut Writer, heading: &str, chance: f64) -> String {
    writer.may.long_calls = heading == "DO";
    let text = writer.chance(chance).then(|| {
        format!(" {heading} {{{{ {} }}}}", writer.statements(if heading == "DO" { 6 } else { 2 }, 1))
    });
    writer.may.long_calls = false;
    text.unwrap_or_default()
}

pub fn maybe(writer: &mut Writer, chance: f64, forms: &[&str]) -> String {
    if writer.chance(chance) { writer.fill(forms, 1) } else { String::new() }
}

pub fn action(writer: &mut Writer, name: String) -> String {
    writer.variables.push(("span".into(), Type::Float));
    let limits =
        [["PRE $b;"], ["POST $b;"], ["DURATION $d;"]].map(|form| maybe(writer, 0.35, &form)).concat();
    let bodies = [("ENTRY", 0.4), ("DO", 0.8), ("EXIT", 0.4)]
        .map(|(heading, chance)| body(writer, heading, chance))
        .concat();
    writer.variables.pop();
    writer.actions.push(name.clone());
    format!("ACTION {name}(float span); {{ {limits} {bodies} }}\n")
}

/// It may start the machines of its family that have lower numbers.
pub fn machine(writer: &mut Writer, family: &str, number: usize) -> String {
    let outer = writer.variables.len();
    writer.variables.push(("given".into(), Type::Integer));
    let variables: String = (0..3).map(|_| writer.declaration()).collect();
    let mut text = format!(
        "SMACHINE {family}{number}; {{ PARAMS integer given; VARIABLES {{ {variables} }} OUT given; INITIAL s0;\n"
    );
    text += &maybe(writer, if number == 2 { 0.1 } else { 0.6 }, &["FINAL s3;"]);
    for heading in ["ON START", "ON SUSPEND", "ON RESUME", "ON TERMINATE", "INTEGRATE"] {
        text += &body(writer, heading, if heading == "INTEGRATE" { 0.05 } else { 0.3 });
    }
    let start = |writer: &mut Writer, name: &str| {
        format!("{family}{}({}) AS {name}", writer.random.usize(..number), writer.fill(&["$i"], 1))
    };
    text += "\nSTATES {\n";
    for state in 0..4 {
        text += &format!(
            "s{state} {} {}",
            maybe(writer, 0.6, &["[$d]", "[0, $d]", "[$d, 2]"]),
            maybe(writer, 0.2, &["RANDOM"])
        );
        if number > 0 && (state == 1 || writer.chance(0.2)) {
            text += &format!(" RUNS {}", start(writer, "resident"));
        }
        text += ";";
        text += &[("", 0.1), ("ENTRY", 0.4), ("EXIT", 0.3), ("DO", 0.7)]
            .map(|(heading, chance)| body(writer, heading, chance))
            .concat();
        text += "\n";
    }
    text += "}\n";
    let gated = writer.chance(0.15);
    for index in 0..8 {
        let origin = if index == 7 { "ANY".into() } else { format!("s{}", index % 4) };
        let extremity = writer.random.usize(..4);
        let manner = [(0.15, "URGENT"), (0.25, "DELAY $d"), (0.2, "WEIGHT $i")]
            .map(|(chance, form)| maybe(writer, chance, &[form]))
            .join(" ");
        let mut guard = writer.fill(
            &[
                "TIMEOUT",
                "DONE",
                "EVENT $e",
                "TIMEOUT || DONE",
                "EVENT $e && $b",
                "!EVENT $e && DONE",
                "$b && TIMEOUT",
                "given > 3",
                "EVENT haul && (haul.pace > 1 || $b)",
                "EVENT haul && haul.load.grade != kit.low || TIMEOUT",
            ],
            1,
        );
        let taken = if guard.contains("EVENT haul") {
            "{{ print(haul.load, haul.pace, sender(haul)); }}"
        } else {
            ""
        };
        let mut writes = vec![writer.fill(&["SEND $e", "SEND other"], 0)];
        if number > 0 {
            guard += &maybe(
                writer,
                0.3,
                &[" || ENDED helper", " && ENDED ANY", " || ENDED ALL", " || resident.given == 2"],
            );
            if index == 0 || writer.chance(0.2) {
                writes.push(format!("START {}", start(writer, "helper")));
            }
            if writer.chance(0.6) {
                writes.push(writer.fill(
                    &[
                        "SUSPEND helper",
                        "RESUME helper",
                        "KILL helper",
                        "SUSPEND ALL",
                        "RESUME ALL",
                        "RESUME ALL",
                    ],
                    0,
                ));
            }
        }
        let gate = if gated && writer.chance(0.8) { "TIMEGATE" } else { "" };
        text += &format!(
            "TRANSITION {origin} -> s{extremity} {manner}: {guard} / {} {gate};{}\n",
            writes.join(", "),
            if taken.is_empty() { body(writer, "", 0.3) } else { taken.into() }
        );
    }
    writer.variables.truncate(outer);
    text + "}\n"
}
