//! The library's meetings for a talk.

use std::collections::BTreeMap;

use crate::project::Project;
use crate::run::Run;

fn meet(scene: &str, body: &str, seconds: u32) -> Run {
    let script = format!(
        "IMPORT \"std/meeting.hpts\"; AGENT Guest EXTENDS Talker; {{ RUNS Mingle; }}
         SMACHINE Mingle FOR Guest; {{ INITIAL s; STATES {{ s; DO {{{{ {body} }}}} gone; }} TRANSITION s -> gone: EVENT called; }}"
    );
    let scene = format!("IMPORT \"a.hpts\" {scene}");
    Project::new(&[("a.vic", &scene), ("a.hpts", &script)]).run(&format!("a.vic --duration {seconds}"))
}

#[test]
fn a_crowd_falls_into_rings_of_two_or_three() {
    let scene = "WALKABLE (0 0) (25 25) GROUP guests SIZE 60 OF Guest GROUP watcher SIZE 1 OF Guest";
    let body = "if (self.group == guests) { wait(uniform(0, 0.5)); Talk(5, 5, 60); return; }
        wait(20); for (agent a : members(guests)) { if (a.talks > 0) print(a.id, a.talk_host.id); }";
    let run = meet(scene, body, 21);
    let frame = run.last_frame();
    let mut rings = BTreeMap::<&str, Vec<_>>::new();
    for (id, host) in run.reply.stdout.lines().filter_map(|line| line.split_once(' ')) {
        rings.entry(host).or_default().push(*frame.iter().find(|row| row.id.to_string() == id).unwrap());
    }
    let count = |size| rings.values().filter(|ring| ring.len() == size).count();
    assert!(count(2) + count(3) == rings.len() && count(2) > 3 && count(3) > 0, "{rings:?}");
    assert!(2 * count(2) + 3 * count(3) > 45, "{rings:?}");
    for ring in rings.values() {
        assert!(ring.iter().all(|a| ring.iter().all(|b| a.distance_to(b) < 1.5)), "{ring:?}");
    }
}

#[test]
fn partners_part_together_and_a_wall_keeps_others_apart() {
    let scene = "WALKABLE (0 0) (10 10) OBSTACLE (4.9 0) (5.1 9) GROUP guests AT (1 1) (4 2) (6 2) OF Guest";
    let run = meet(scene, "Talk(5, 3, 10); print(self, round(time()), talks);", 20);
    assert_eq!(run.reply.stdout, "#3 3 0\n#1 11 1\n#2 11 1\n");
}

#[test]
fn one_who_is_left_alone_stops_talking() {
    let body = "if (self.id == 1) { Talk(5, 3, 60); print(round(time())); }
        else if (self.id == 2) { Talk(5, 3, 60); } else { wait(8); SEND called TO agent(2); }";
    assert_eq!(meet("GROUP guests AT (0 0) (2 0) (9 9) OF Guest", body, 20).reply.stdout, "8\n");
}
