//! Bodies and objects that the host moves.

use crowdc::{Agent, ErrorKind, Settings, Value, World};

use crate::{gap, on_both, program, run};

const CORRIDOR: &str = "WALKABLE (0 0) (30 3) west REGION (0 0) (8 3) east REGION (29 0) (30 3)";

fn nearest_to(world: &World, id: u64) -> f64 {
    let own = world.agent(id).unwrap();
    world.agents().filter(|other| other.id != id).map(|other| gap(own, other)).fold(f64::INFINITY, f64::min)
}

#[test]
fn a_crowd_flows_round_a_player_who_stands() {
    let scene = format!("{CORRIDOR} GROUP g SIZE 60 IN west GOES TO east LEAVES");
    on_both(&program(&scene, ""), Settings::new(), |world| {
        let player = world.spawn_player([15.0, 1.5, 0.0]).unwrap();
        for _ in 0..600 {
            world.step().unwrap();
            assert!(nearest_to(world, player) > 0.33);
            assert_eq!(world.agent(player).unwrap().position, [15.0, 1.5, 0.0]);
        }
        assert_eq!(world.agents().count(), 1);
    });
}

#[test]
fn those_who_stand_sense_a_player_and_make_way() {
    let machines = "GLOBAL agent player; SMACHINE Main; { INITIAL s; STATES { s; {{
        if (step() == 10) print(player.position, player.velocity, player.heading); }} } }";
    let scene = format!("{CORRIDOR} SCENARIO Main GROUP g AT (5 1.5) (7 1.4) (9 1.6)");
    on_both(&program(&scene, machines), Settings::new(), |world| {
        let player = world.spawn_player([12.0, 1.5, 0.0]).unwrap();
        world.set_global("player", Value::Agent(player)).unwrap();
        for step in 0..100 {
            world.move_agent(player, [12.0 - 0.1 * f64::from(step), 1.5, 0.0]).unwrap();
            world.step().unwrap();
            assert!(nearest_to(world, player) > 0.25, "{step}");
        }
        assert_eq!(world.take_printed(), "(11 1.5) (-1 0) (-1 0)\n");
    });
}

/// The host's physics has some inertia.
fn drive(world: &mut World, velocities: &mut [[f64; 2]]) {
    world.step().unwrap();
    for Agent { id, position: [x, y, height], wish, .. } in world.agents().collect::<Vec<_>>() {
        let own = &mut velocities[id as usize];
        *own = [0, 1].map(|axis| 0.3 * own[axis] + 0.7 * f64::from(wish[axis]));
        world.move_agent(id, [x + own[0] * world.dt(), y + own[1] * world.dt(), height]).unwrap();
    }
}

#[test]
fn a_host_with_its_own_physics_takes_the_wishes_round_walls_and_up_stairs() {
    let scene = "WALKABLE (0 0) (10 6) OBSTACLE (5 0) (5.5 4.5) WALKABLE HEIGHT 3 (16 0) (26 6)
        STAIRS up FROM (10 0 3) TO (16 3 3) WIDTH 2  hall REGION (0 0) (4 6) loft POSITION (22 3 3)
        GROUP g SIZE 20 IN hall GOES TO loft LEAVES";
    on_both(&program(scene, ""), Settings::new(), |world| {
        let first: Vec<_> = world.agents().collect();
        first.iter().for_each(|it| world.move_agent(it.id, it.position).unwrap());
        run(world, 5);
        assert!(first.iter().all(|it| world.agent(it.id).unwrap().position == it.position));
        assert!(world.agents().filter(|it| it.velocity == [0.0; 2] && it.wish != [0.0; 2]).count() > 15);
        let (mut velocities, mut highest) = ([[0.0; 2]; 21], 0.0);
        while !world.is_over() && world.steps() < 900 {
            drive(world, &mut velocities);
            highest = world.agents().map(|it| it.position[2]).fold(highest, f64::max);
        }
        assert_eq!((world.is_over(), highest), (true, 3.0));
    });
}

#[test]
fn a_held_agent_is_saved_so_and_walks_on_when_released() {
    let program = program(&format!("{CORRIDOR} GROUP g AT (1 1) GOES TO east LEAVES"), "");
    on_both(&program, Settings::new(), |world| {
        world.move_agent(1, [20.0, 2.0, 0.0]).unwrap();
        let player = world.spawn_player([3.0, 1.0, 0.0]).unwrap();
        world.move_agent(player, [3.1, 1.0, 0.0]).unwrap();
        let (mut copy, _) = World::restore(&program, &Settings::new(), &world.save()).unwrap();
        [&mut *world, &mut copy].into_iter().for_each(|world| run(world, 100));
        assert_eq!((copy.hash(), copy.agent(1).unwrap().position), (world.hash(), [20.0, 2.0, 0.0]));
        world.release_agent(1).unwrap();
        run(world, 100);
        assert_eq!(world.agent(1).unwrap_err().kind(), ErrorKind::NoAgent);
        for wrong in [f64::NAN, f64::INFINITY, 2e9] {
            assert_eq!(world.move_agent(player, [0.0, wrong, 0.0]).unwrap_err().kind(), ErrorKind::Argument);
        }
    });
}

#[test]
fn an_object_is_moved_with_its_sensor_and_its_footprint() {
    let objects = "OBJECT lamp\nSENSOR near (-1 -1) (1 1)\nEND\nOBJECT rock\nBLOCKS (-1 -1) (1 1)\nEND
        OBJECT cart\nBLOCKS (-0.5 -2) (0.5 2)\nBEHAVIOR roll\nMoveTo (1 0) 1\nEND\nEND";
    let machine =
        "SMACHINE M; { INITIAL s; STATES { s; {{ print(light.near, path_length(east) < 100); }} } }";
    let scene = format!(
        "{CORRIDOR} SOBJ light OF lamp POSITION (20 1) SOBJ stone OF rock POSITION (40 1)
        SOBJ van OF cart POSITION (50 1.5) GROUP g AT (2 1) RUNS M"
    );
    let scripts = crowdc::Scripts::new().text("a.vic", scene).text("a.sobj", objects).text("a.hpts", machine);
    on_both(&scripts.compile().unwrap(), Settings::new(), |world| {
        run(world, 1);
        world.move_object("light", [2.0, 1.0, 0.0]).unwrap();
        world.move_object("van", [15.0, 1.5, 0.0]).unwrap();
        run(world, 2);
        assert_eq!(world.take_printed(), "0 true\n0 false\n1 false\n");
        assert_eq!(world.objects().last().unwrap().position, [15.0, 1.5, 0.0]);
        let kinds = ["stone", "bus"].map(|name| world.move_object(name, [0.0; 3]).unwrap_err().kind());
        assert_eq!(kinds, [ErrorKind::Refused, ErrorKind::NoName]);
    });
}

#[test]
fn those_far_from_the_hosts_points_decide_less_often() {
    let machine = "SMACHINE M; { VARIABLES { integer turns; } INITIAL s; STATES { s; {{ turns++; }} } }";
    on_both(&program("GROUP g AT (0 0) (100 0) RUNS M", machine), Settings::new(), |world| {
        world.set_focus(&[([100.0, 0.0], 1.0)]).unwrap();
        world.set_focus(&[([0.0, 0.0], 5.0)]).unwrap();
        run(world, 80);
        let turns = |world: &World| [1, 2].map(|id| format!("{:?}", world.variable(id, "turns").unwrap()));
        assert_eq!(turns(world), ["Integer(80)", "Integer(11)"]);
        assert_eq!(world.set_focus(&[([0.0; 2], -1.0)]).unwrap_err().kind(), ErrorKind::Argument);
        world.set_focus(&[]).unwrap();
        run(world, 10);
        assert_eq!(turns(world), ["Integer(90)", "Integer(21)"]);
    });
}

#[test]
fn a_player_has_the_velocity_of_all_its_moves_in_a_step_and_may_look_elsewhere() {
    on_both(&program("", ""), Settings::new(), |world| {
        let player = world.spawn_player([0.0; 3]).unwrap();
        let seen = |world: &World| world.agent(player).map(|it| [it.velocity, it.heading]).unwrap();
        (1..=4).for_each(|part| world.move_agent(player, [0.0, 0.2 * f64::from(part), 0.0]).unwrap());
        run(world, 1);
        assert_eq!(seen(world), [[0.0, 8.0], [0.0, 1.0]]);
        world.turn_agent(player, [-3.0, 0.0]).unwrap();
        world.move_agent(player, [0.0, 0.9, 0.0]).unwrap();
        run(world, 1);
        assert_eq!(seen(world), [[0.0, 1.0], [-1.0, 0.0]]);
        world.move_agent(player, [50.0, 0.0, 0.0]).unwrap();
        run(world, 1);
        assert_eq!(seen(world)[0], [0.0; 2]);
    });
}

#[test]
fn a_gate_that_has_moved_and_is_open_is_restored_where_it_last_stood() {
    let objects = "OBJECT van\nVAR shut true\nPOS a (-1 0)\nPOS b (1 0)\nBLOCKS (-0.5 -1) (0.5 1) WHILE shut
        PASSAGE a b BEHAVIOR go\nBEHAVIOR go\nGotoPos b\nEND\nBEHAVIOR roll\nMoveTo (1 0) 1\nEND\nEND";
    let scene = format!("{CORRIDOR} SOBJ one OF van POSITION (15 1.5) GROUP g AT (1 1) GOES TO east");
    let program = crowdc::Scripts::new().text("a.vic", scene).text("a.sobj", objects).compile().unwrap();
    on_both(&program, Settings::new(), |world| {
        world.move_object("one", [10.0, 1.0, 0.0]).unwrap();
        world.set_global("one.SHUT", false).unwrap();
        run(world, 5);
        let (mut copy, _) = World::restore(&program, &Settings::new(), &world.save()).unwrap();
        [&mut *world, &mut copy].into_iter().for_each(|world| run(world, 100));
        assert_eq!((copy.hash(), copy.global("one.shut").unwrap()), (world.hash(), false.into()));
        assert_eq!(world.global("one.a").unwrap_err().kind(), ErrorKind::NoName);
    });
}
