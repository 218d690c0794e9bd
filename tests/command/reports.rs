//! `--report`.

use crate::project::Project;

const HALL: &str = "CONST width 1.0  CONST people 80
    WALKABLE (0 0) (10 10)  WALKABLE (10 4) (12 (4 + width))
    room REGION (0 0) (8 10)  out REGION (11.5 0) (12 10)
    GROUP g SIZE people IN room GOES TO out LEAVES";
const STANDER: &str = "SMACHINE Stander; { INITIAL s; STATES { s; } }";

fn report(files: &[(&str, &str)], arguments: &str) -> String {
    let project = Project::new(files);
    project.succeed(&format!("run . {arguments} --report r.html"));
    project.read("r.html")
}

/// The cells of the first row with that heading, without their markup.
fn row(page: &str, heading: &str) -> Vec<String> {
    let page = page.replace("<wbr>", "");
    let (_, rest) = page.split_once(&format!("<tr><th>{heading}</th>")).expect("there is no such row");
    let cells = rest.split_once("</tr>").unwrap().0.split_terminator("</td>");
    cells.map(|cell| cell.split('<').filter_map(|part| Some(part.split_once('>')?.1)).collect()).collect()
}

fn figure(cell: &str) -> f64 {
    cell.split([' ', '%', '\u{a0}']).next().unwrap().parse().unwrap()
}

#[test]
fn its_figures_are_those_of_the_table_on_any_number_of_threads() {
    let project = Project::new(&[("a.vic", HALL)]);
    let study = "run a.vic --sweep width=1.0,2.0 --seeds 1..3";
    project.succeed(&format!("{study} --report r.html --table t.csv"));
    project.succeed(&format!("{study} --report s.html --threads 1 --backend interp"));
    let page = project.read("r.html");
    assert!(page == project.read("s.html"));
    let times = project.sheet("t.csv").numbers("time");
    for (option, times) in ["width=1.0", "width=2.0"].into_iter().zip(times.chunks(3)) {
        let cells = row(&page, option);
        assert_eq!([figure(&cells[0]), figure(&cells[1])], [80.0; 2]);
        assert!((figure(&cells[2]) - times.iter().sum::<f64>() / 3.0).abs() < 0.2, "{cells:?} {times:?}");
    }
    assert!(page.contains("Nobody was trapped") && page.contains("near out"));
    assert!(!page.contains("<script") && !page.contains("src=") && !page.contains("href="));
}

#[test]
fn the_level_of_service_follows_the_density() {
    // Fruin's levels A, C and E hold 0.2, 0.6 and 1.6 people on a square metre.
    for (side, level) in [(2.2, 0), (1.3, 2), (0.8, 4)] {
        let scene = format!(
            "WALKABLE (0 0) (({side} * 10) ({side} * 10))
            FOR i IN 0..9 FOR j IN 0..9 GROUP g[i][j] AT (({side} * (i + 0.5)) ({side} * (j + 0.5))) RUNS Stander END END"
        );
        let page = report(&[("a.vic", &scene), ("a.hpts", STANDER)], "--duration 10");
        let shares = row(&page, "Share of people's time");
        assert!(figure(&shares[level]) >= 95.0, "{side}: {shares:?}");
    }
}

#[test]
fn the_trapped_come_first() {
    let scene = format!(
        "{HALL} WALKABLE (0 12) (4 16)  cell REGION (0 12) (4 16)  GROUP h SIZE 3 IN cell GOES TO out LEAVES"
    );
    let page = report(&[("a.vic", &scene)], "--set people=5 --duration 30");
    assert!(page.find("3 trapped near (").unwrap() < page.find("<h2>").unwrap());
    assert!(page.contains("not reached") && !page.contains("Nobody was trapped"));
}

#[test]
fn a_run_that_is_cut_short_is_not_called_clean() {
    let page = report(&[("a.vic", HALL)], "--duration 10");
    assert!(page.contains("The time ran out") && !page.contains("Nobody was trapped"));
}

#[test]
fn names_stay_text() {
    let script = r#"SMACHINE Main; { INITIAL s; FINAL s; STATES { s; {{ record("<b>&</table>", 1); }} } }"#;
    let scene = format!("{HALL} SCENARIO Main");
    let page = report(&[("<i>.vic", &scene), ("a.hpts", script)], "--set people=1");
    assert!(page.contains("&lt;b&gt;&amp;&lt;/table&gt;") && page.contains("<h1>&lt;i&gt;</h1>"));
    assert!(!page.contains("<i>") && !page.contains("<b>&"));
}

#[test]
fn one_who_stands_alone_is_at_level_a_in_a_corner_or_a_passage() {
    let scene = "WALKABLE (0 0) (10 10)  WALKABLE (10 4) (20 4.8)  GROUP g AT (0.3 0.3) (11 4.4) (19.7 4.4) RUNS Stander";
    let page = report(&[("a.vic", scene), ("a.hpts", STANDER)], "--duration 10");
    assert!(row(&page, "Share of people's time")[0] == "100%", "{page}");
}

#[test]
fn it_has_the_title_the_unused_exits_and_the_doubts_about_the_plan() {
    let scene = "WALKABLE (0 0) (20 4)  GROUP g AT (2 2) GOES TO ANY exits LEAVES
        west REGION (0 0) (1 4) TAG exits  east REGION (19 0) (20 4) TAG exits  lost REGION (30 0) (31 4) TAG exits";
    let page = report(&[("a.vic", scene)], "--title Evacuation");
    assert!(page.contains("<h1>Evacuation</h1>"));
    assert_eq!([&row(&page, "west")[0], &row(&page, "east")[0]], ["1", "0"]);
    assert!(page.find("<code>lost</code> lies in a wall").unwrap() < page.find("<h2>").unwrap());
}

#[test]
fn the_default_title_is_the_scene_that_was_named() {
    let project = Project::new(&[("a.vic", HALL), ("school.vic", "IMPORT \"a.vic\"")]);
    project.succeed("run school.vic --set people=1 --report r.html");
    assert!(project.read("r.html").contains("<h1>school</h1>"));
}
