//! `crowdc plan`.

use crate::project::Project;

const HOUSE: &str = "WALKABLE (0 0) (10 6)  WALKABLE HEIGHT 3 (16 0) (26 6)
    STAIRS flight FROM (10 0 3) TO (16 3 3) WIDTH 1.5
    hall REGION (1 1) (5 5)  loft REGION (20 3 1) (25 3 5)";

#[test]
fn it_draws_each_floor_from_the_top_down() {
    let project = Project::new(&[("a.vic", HOUSE)]);
    assert!(!project.succeed("plan a.vic -o p.svg").contains("cut off"));
    let picture = project.read("p.svg");
    assert_eq!(picture, project.call("plan a.vic").stdout);
    let spots = [">Floor 1, at 3 m<", ">loft</text>", ">Ground floor<", ">hall</text>"]
        .map(|it| picture.find(it).unwrap());
    assert!(spots.is_sorted() && !picture.contains("cut-off"));
    assert_eq!(picture.matches(">flight</text>").count(), 2);
}

#[test]
fn ground_that_is_cut_off_is_marked() {
    let project = Project::new(&[("a.vic", &format!("{HOUSE} WALKABLE (0 6.2) (3 8.2) GROUP g IN hall"))]);
    let notes = project.succeed("plan a.vic -o p.svg");
    assert!(notes.contains("6.0 m² of floor 0 are cut off"), "{notes}");
    assert_eq!(project.read("p.svg").matches("cut-off").count(), 1);
}

#[test]
fn a_plan_is_drawn_even_if_its_people_do_not_fit() {
    let project = Project::new(&[("a.vic", &format!("{HOUSE} GROUP g SIZE 5000 IN hall"))]);
    let reply = project.call("plan a.vic -o p.svg");
    assert!(reply.status == 1 && reply.stderr.contains("without its people"), "{}", reply.stderr);
    assert!(project.read("p.svg").contains(">hall</text>"));
}

#[test]
fn it_writes_over_no_script() {
    let project = Project::new(&[("a.vic", HOUSE)]);
    assert_eq!(project.call("plan a.vic -o a.vic").status, 2);
    assert_eq!(project.read("a.vic"), HOUSE);
}
