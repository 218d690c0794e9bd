//! The built-in maths of angles and mixes, and the names that it leaves to scripts.

use crate::project::Project;

fn main_with(body: &str) -> String {
    format!("SMACHINE Main; {{ INITIAL s; FINAL s; STATES {{ s; ENTRY {{{{ {body} }}}} }} }}")
}

#[test]
fn constants_and_running_code_give_the_known_values() {
    let cases = [
        ("float", "PI * one", "3.141593"),
        ("float", "tan(PI / 4 * one)", "1"),
        ("float", "degrees(asin(one / 2))", "30"),
        ("float", "degrees(acos(one / 2))", "60"),
        ("float", "degrees(atan(one))", "45"),
        ("float", "acos(2 * one)", "NaN"),
        ("boolean", "radians(180 * one) == PI && degrees(PI * one) == 180", "true"),
        ("float", "lerp(2, 10, one / 4)", "4"),
        ("float", "lerp(2, 10, -one)", "-6"),
        ("boolean", "lerp(1e17, 0.1, one) == 0.1", "true"),
        ("vec", "lerp(vec(0, 4), vec(2, 0), one / 4)", "(0.5 3)"),
        ("vec", "rotate(vec(2, one), PI / 2)", "(-1 2)"),
        ("float", "cross(vec(2, one), vec(3, 5))", "7"),
        ("float", "degrees(angle(vec(0, 3), vec(one, 1)))", "-45"),
        ("float", "degrees(angle(vec(-one, 0), vec(1, 0)))", "180"),
        ("float", "angle(vec(0, 0), vec(-one, -1))", "0"),
    ];
    let mut script = "CONST float known = 1; GLOBAL float drawn = uniform(1, 1);".to_string();
    let mut body = String::new();
    let mut expected = String::new();
    for (index, (ty, expression, value)) in cases.iter().enumerate() {
        script += &format!("CONST {ty} c{index} = {};\n", expression.replace("one", "known"));
        body += &format!("print(c{index}, {});\n", expression.replace("one", "drawn"));
        expected += &format!("{value} {value}\n");
    }
    let run = Project::new(&[("a.hpts", &(script + &main_with(&body)))]).run("a.hpts");
    assert_eq!(run.reply.stdout, expected);
}

#[test]
fn lerp_evaluates_each_argument_once_and_in_order() {
    let script = main_with("float x = 1; print(lerp(x++, x *= 3, (x -= 1) / 10), x);");
    assert_eq!(Project::new(&[("a.hpts", &script)]).run("a.hpts").reply.stdout, "3.5 5\n");
}

#[test]
fn lerp_mixes_only_like_with_like() {
    let script = main_with("print(lerp(vec(0, 0), 1, 0.5));\nprint(lerp(true, 1, 0.5));");
    let reply = Project::new(&[("a.hpts", &script)]).call("check a.hpts --format short");
    let messages: Vec<_> = reply.stdout.lines().map(|line| line.split_once("]: ").unwrap().1).collect();
    assert_eq!(messages, ["expected a vec, found an integer", "expected a float, found a boolean"]);
}

#[test]
fn a_script_keeps_its_own_meaning_of_each_name() {
    let own = "CONST integer PI = 3; ENUM Sign { cross }
        FUNCTION string lerp(string s) {{ return s; }} FUNCTION integer tan() {{ return 7; }}";
    let body =
        "integer angle = 2; integer degrees = 5; print(PI, cross, lerp(\"a\"), tan(), angle, degrees);";
    let hiding = Project::new(&[("a.hpts", &format!("{own} {}", main_with(body)))]);
    assert_eq!(hiding.run("a.hpts").reply.stdout, "3 cross a 7 2 5\n");

    let event = main_with("event e = PI; send(PI); print(e, e == PI);");
    let sending = Project::new(&[("a.hpts", &event)]);
    assert_eq!(sending.run("a.hpts").reply.stdout.to_lowercase(), "pi true\n");
}

#[test]
fn an_object_knows_pi_in_any_case() {
    let object = "OBJECT dial\n VAR turn (2 * pi)\n VAR half PI\nEND";
    let scene = "IMPORT \"a.sobj\" IMPORT \"a.hpts\" SOBJ d OF dial POSITION (0 0)";
    let script = main_with("print(d.turn, d.half);");
    let project = Project::new(&[("a.vic", scene), ("a.sobj", object), ("a.hpts", &script)]);
    assert_eq!(project.run("a.vic").reply.stdout, "6.283185 3.141593\n");
}
