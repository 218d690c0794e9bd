//! Structs, arrays, lists and the values of events, as a host sees them.

use crowdc::{ErrorKind, Settings, Value};

use crate::{on_both, program, run};

const SCENE: &str = "WALKABLE (0 0) (30 30) GROUP clerks SIZE 2 RUNS Clerk";
const SCRIPT: &str = "ENUM Good { bread, fish }
    STRUCT Order { Good good; integer count = 1; vec at; }
    GLOBAL Order orders[..2];
    GLOBAL integer stock[Good] = {5, 6};
    EVENT order(Order what, float tip);
    SMACHINE Clerk; { VARIABLES { Order served[..4]; } INITIAL s; STATES { s; }
      TRANSITION s -> s: EVENT order; {{ push(served, order.what); print(self, order.what, order.tip); }} }";

fn order(good: &str, count: i64) -> Value<'_> {
    Value::Struct(vec![
        ("good".into(), good.into()),
        ("count".into(), count.into()),
        ("at".into(), [0.0; 2].into()),
    ])
}

#[test]
fn a_host_sets_and_reads_wholes_and_parts() {
    on_both(&program(SCENE, SCRIPT), Settings::new(), |world| {
        let by_name = Value::Struct(vec![("good".into(), "fish".into())]);
        let in_order = Value::List(vec!["bread".into(), 7.into()]);
        world.set_global("orders", vec![by_name, in_order]).unwrap();
        world.set_global("orders[1].count", 8).unwrap();
        world.set_global("stock[fish]", 9).unwrap();
        assert_eq!(world.global("orders").unwrap(), vec![order("fish", 1), order("bread", 8)].into());
        assert_eq!(world.global("stock").unwrap(), vec![5.into(), 9.into()].into());
        assert_eq!(world.global("orders[0].at.y").unwrap(), 0.0.into());
    });
}

#[test]
fn what_does_not_fit_changes_nothing() {
    on_both(&program(SCENE, SCRIPT), Settings::new(), |world| {
        let before = world.hash();
        for (name, value) in [
            ("orders", Value::from(vec![order("fish", 1); 3])),
            ("orders", vec![order("fish", 1), order("wine", 1)].into()),
            ("orders", vec![Value::Struct(vec![("price".into(), 1.into())])].into()),
            ("orders[0]", order("fish", 1)),
            ("stock", vec![Value::from(1); 3].into()),
            ("stock[wine]", 1.into()),
        ] {
            assert!(world.set_global(name, value).is_err(), "{name}");
        }
        assert!(world.send_with(None, "order", &[1.into()]).is_err());
        assert_eq!(world.hash(), before);
    });
}

#[test]
fn each_sending_of_a_host_arrives_with_its_values() {
    on_both(&program(SCENE, SCRIPT), Settings::new(), |world| {
        run(world, 1);
        world.send_with(Some(2), "order", &[order("fish", 3), 0.5.into()]).unwrap();
        world.send_with(None, "order", &[order("bread", 4), 1.into()]).unwrap();
        run(world, 3);
        assert_eq!(
            world.take_printed(),
            "#1 (bread 4 (0 0)) 1\n#2 (fish 3 (0 0)) 0.5\n#2 (bread 4 (0 0)) 1\n"
        );
        let mut second: Vec<_> =
            world.agents().map(|it| it.id).zip(world.column("served[1].count").unwrap()).collect();
        second.sort_by_key(|(id, _)| *id);
        assert_eq!(second, [(1, Value::None), (2, 4.into())]);
        assert_eq!(world.column("served[4]").err().map(|error| error.kind()), Some(ErrorKind::NoName));
    });
}

#[test]
fn a_host_function_takes_and_gives_structs_and_joined_strings() {
    let script = "ENUM Good { bread, fish } STRUCT Order { Good good; integer count; }
        EXTERN FUNCTION Order doubled(Order order, string note);
        SMACHINE Clerk; { INITIAL s; STATES { s; ENTRY {{ print(doubled(Order(fish, self.id), \"from \" + self)); }} } }";
    let settings = Settings::new().function("Order doubled(Order, string)", |given| {
        let [Value::Struct(fields), Value::Text(note)] = given else { panic!("{given:?}") };
        let Value::Integer(count) = fields[1].1 else { panic!("{given:?}") };
        assert_eq!(*note, format!("from #{count}"));
        Ok(vec!["fish".into(), (2 * count).into()].into())
    });
    on_both(&program(SCENE, script), settings.unwrap(), |world| {
        run(world, 1);
        assert_eq!(world.take_printed(), "(fish 2)\n(fish 4)\n");
    });
}
