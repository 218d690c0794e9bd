//! What `World::objects` shows to those who draw.

use crowdc_runtime::{Backend, Settings, World};

use crate::program;

const CHEST: &str = "OBJECT chest
    VAR size 1.0
    PART lid (0 0) (size 1)
    PART coins[2]
    COMMAND open PART lid ROTATE 90 DURATION 1
    COMMAND open PART coins[1] TRANSLATE (0 size 0) DURATION 1
    COMMAND shut PART lid ROTATE -90 DURATION 1
    SHAPE dent FILE \"dent.json\"
    BEHAVIOR work
      DoAlways
      HidePart coins[0]
      DoCommand open
      DoCommand shut
    END
    BEHAVIOR sag
      DoAlways
      ChangeShape dent 1 2
      MoveTo (2 0) 1
      Wait 100
    END
  END";

#[test]
fn parts_and_shapes_follow_their_commands() {
    let program = program(&[
        ("a.vic", "IMPORT \"a.sobj\" SOBJ c OF chest POSITION (5 5) ORIENTATION (0 1) WITH size = 2"),
        ("a.sobj", CHEST),
        ("dent.json", r#"{"frames": [[[0, 0, 0]], [[0, 0, 4]], [[2, 0, 4]]]}"#),
    ]);
    for backend in [Backend::Jit, Backend::Interpreter] {
        let mut world = World::new(program.clone(), &Settings { backend, ..Settings::default() }).unwrap();
        let mut after_step = |step| {
            (world.steps()..=step).for_each(|_| world.step().unwrap());
            let chest = world.objects().next().unwrap();
            let [lid, first, second] = &chest.parts()[..] else { panic!("it has three parts") };
            assert_eq!((chest.name(), chest.axis()), ("c", [0.0, 1.0]));
            assert_eq!((lid.name, lid.form.outline.len(), lid.form.outline[2]), ("lid", 4, [2.0, 1.0]));
            assert_eq!(
                (first.is_shown, second.is_shown, second.name, second.item),
                (false, true, "coins", 1)
            );
            let vertices = chest.shape("dent").unwrap();
            (lid.degrees, second.translation[2], vertices[0], chest.position())
        };
        assert_eq!(after_step(5), (45.0, 1.0, [0.0, 0.0, 2.0], [5.0, 5.0, 0.0]));
        assert_eq!(after_step(15), (45.0, 2.0, [1.0, 0.0, 4.0], [5.0, 5.0, 0.0]));
        // The second round begins from where the first did.
        assert_eq!(after_step(25), (45.0, 1.0, [2.0, 0.0, 4.0], [5.0, 6.0, 0.0]));
        assert_eq!(after_step(40), (0.0, 0.0, [2.0, 0.0, 4.0], [5.0, 7.0, 0.0]));
    }
}
