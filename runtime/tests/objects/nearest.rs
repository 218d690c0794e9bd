//! The questions about objects and places that are answered from an index or a count, against scripts that look at all.

use crowdc_runtime::{Settings, World};

use crate::program;

const THINGS: &str = "OBJECT post
    TAG mark
  END
  OBJECT cart
    TAG mark
    BEHAVIOR roll
      DoAlways
      MoveTo (25 0) 4
      Wait 100
    END
  END";

const ASKER: &str = "GLOBAL integer asked; GLOBAL integer wrong;
  SMACHINE Asker; { INITIAL s; STATES { s; DO {{
    for (integer turn = 0; turn < 12; turn += 1) {
      steer(vec(uniform(-1, 1), uniform(-1, 1)));
      wait(uniform(0.1, 0.6));
      float least = 1e9;
      for (object it : objects(mark)) least = min(least, path_length(it));
      if (path_length(nearest_object(mark)) != least) wrong += 1;
      if (count_in(half) != size(agents_in(half))) wrong += 1;
      asked += 1;
    }
    leave();
  }} } }
  SMACHINE Judge; { INITIAL s; STATES { s; DO {{
    wait(1);
    while (population() > 0) {
      if (count_in(half) != size(agents_in(half))) wrong += 1;
      wait(0.1);
    }
    print(asked, wrong);
    finish();
  }} } }";

#[test]
fn the_nearest_object_and_the_count_in_a_place_follow_all_changes() {
    let mut scene = String::from(
        "IMPORT \"a.sobj\" IMPORT \"a.hpts\" WALKABLE (0 0) (40 40) OBSTACLE (19 5) (20 35)
        half REGION (0 0) (40 20) hall REGION (0 0) (40 40)
        GROUP askers SIZE 50 IN hall RATE 20 RUNS Asker SCENARIO Judge\n",
    );
    for index in 0..60 {
        let ty = if index % 10 == 0 { "cart" } else { "post" };
        let x = if ty == "cart" { 2 } else { index * 7 % 19 * 2 + 1 };
        scene += &format!("SOBJ o{index} OF {ty} POSITION ({x}.5 {})\n", index * 11 % 37 + 1);
    }
    let program = program(&[("a.vic", &scene), ("a.sobj", THINGS), ("a.hpts", ASKER)]);
    let mut world = World::new(program, &Settings::default()).unwrap();
    while !world.is_over() {
        world.step().unwrap();
    }
    assert_eq!(world.drain_printed().as_str(), "600 0\n");
}
