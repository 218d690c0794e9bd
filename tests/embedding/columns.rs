//! One variable of all agents at once.

use crowdc::{ErrorKind, Settings, Value, World};

use crate::{on_both, program, run};

const SCENE: &str =
    "WALKABLE (0 0) (30 30) GROUP cats SIZE 40 OF Cat GROUP dogs SIZE 30 RUNS Dog GROUP idlers SIZE 5";
const SCRIPT: &str = "ENUM Mood { calm, cross }
    AGENT Cat; { ATTRIBUTES { vec spots[2] = {self.position}; integer age = self.id; } RUNS Dog AS inner; }
    SMACHINE Dog; { VARIABLES { float age = 0.5 * self.id; Mood mood = cross; } INITIAL s;
      STATES { s; {{ steer(vec(1, 0)); if (self.id % 7 == 0 && time() > 1) leave(); }} } }";

fn assert_as_one_by_one(world: &World, name: &str) {
    let column: Vec<_> = world.column(name).unwrap().collect();
    let singly: Vec<_> =
        world.agents().map(|it| world.variable(it.id, name).unwrap_or(Value::None)).collect();
    assert_eq!(column, singly, "{name}");
}

#[test]
fn a_column_has_what_each_agent_has() {
    on_both(&program(SCENE, SCRIPT), Settings::new(), |world| {
        let known = |world: &World, name| world.column(name).unwrap().filter(|it| *it != Value::None).count();
        assert_eq!(known(world, "age"), 40, "a machine has no variables before its first step");
        world.spawn_player([1.0, 1.0, 0.0]).unwrap();
        run(world, 60);
        for name in ["age", "inner.age", "mood", "spots[0]"] {
            assert_as_one_by_one(world, name);
        }
        assert_eq!(["age", "inner.age", "mood"].map(|name| known(world, name)), [60, 35, 60]);
    });
}

#[test]
fn a_name_that_nobody_can_have_is_an_error() {
    let world = World::new(&program(SCENE, SCRIPT), &Settings::new()).unwrap();
    for name in ["ages", "spots[2]", "Cow.age", ""] {
        assert_eq!(world.column(name).err().map(|error| error.kind()), Some(ErrorKind::NoName), "{name}");
    }
}
