//! Agent types, patterns and resources that pass a limit get one message, and soon.

use crate::project::Project;

#[test]
fn each_limit_of_agent_types_has_its_message() {
    let repeated = |count: usize, piece: &dyn Fn(usize) -> String| (1..=count).map(piece).collect::<String>();
    let pattern = |lines: String| format!("AGENT T; {{ }} PATTERN P; {{\n{lines}}}");
    let cases = [
        ("types", repeated(2010, &|i| format!("AGENT T{i}; {{ }}\n")), ""),
        ("heirs", repeated(70, &|i| format!("AGENT T{i} EXTENDS T{}; {{ }}\n", i - 1)) + "AGENT T0; { }", ""),
        (
            "ancestors",
            "AGENT T71; { }\n".to_string()
                + &repeated(70, &|i| format!("AGENT T{i} EXTENDS T{}; {{ }}\n", i + 1)),
            "",
        ),
        ("attributes", "AGENT T; { ATTRIBUTES { vec a[100000]; vec b[100000]; } }".into(), ""),
        ("resources", repeated(70, &|i| format!("RESOURCES r{i};\n")), ""),
        ("lines", pattern(repeated(5000, &|i| format!("MEMBER {i} AS r{i} T {{{{ print(r1); }}}}\n"))), ""),
        ("periods", pattern(repeated(30, &|i| format!("EVERY {i} T;\n"))), "GROUP g RATE 1 OF P"),
    ];
    let project = Project::new(&[]);
    let check = |(name, script, scene): &(&str, String, &str)| {
        project.write(format!("{name}.hpts"), script);
        project.write(format!("{name}.vic"), format!("IMPORT \"{name}.hpts\" {scene}"));
        project.transcript(&[&format!("check {name}.vic --format short")]) + "\n"
    };
    insta::assert_snapshot!(cases.iter().map(check).collect::<String>());
}
