//! Uses of attributes that an agent may lack.

use super::marked;

const TYPES: &str = "AGENT Shopper; { ATTRIBUTES { integer coins; } } AGENT Child EXTENDS Shopper; { }
    AGENT Trader; { ATTRIBUTES { integer coins; } } AGENT Guard; { }";
const MIXED: &str =
    "GROUP shoppers OF Shopper GROUP children OF Child GROUP traders OF Trader GROUP guards OF Guard";

#[track_caller]
fn check(groups: &str, script: &str) -> String {
    let scene = format!(
        "IMPORT \"types.hpts\" IMPORT \"a.hpts\" WALKABLE (0 0) (9 9) yard REGION (0 0) (9 9) {groups}"
    );
    marked(&[("a.vic", &scene), ("types.hpts", TYPES), ("a.hpts", script)])
}

/// Each line becomes the body of an action, in which `a` and `b` may be anybody.
#[track_caller]
fn check_bodies(lines: &str) {
    let mut script =
        "FUNCTION boolean is_rich(agent a) {{ return a IS Shopper && a.coins > 9; }}\n".to_string();
    for (index, line) in lines.lines().enumerate() {
        let (body, mark) = line.split_at(line.find("//").unwrap_or(line.len()));
        script += &format!(
            "ACTION A{index}() {{{{ agent a = nearest(3); agent b = nearest(4); {body} }}}} {mark}\n"
        );
    }
    check(MIXED, &script);
}

#[test]
fn the_message_names_the_agent_and_the_test() {
    let said = check(MIXED, "FUNCTION void f() {{ print(nearest(2).coins); }} //~ missing-attribute");
    assert_eq!(said, "`nearest(2)` may have no attribute `coins`\n  test `nearest(2) IS Shopper` first\n");
}

#[test]
fn a_test_of_the_type_protects_what_follows_from_it() {
    check_bodies(
        "print(a IS Shopper && a.coins > 0, !(b IS Child) || b.coins > 0);
         print(a IS Shopper ? a.coins : 0, NOT (b IS Shopper) ? 0 : b.coins);
         if (time() > 1 && a IS Shopper && b IS Trader) { a.coins += b.coins; }
         if (a IS Shopper || a IS Trader) a.coins = 0;
         if (a IS Guard) { } else { a.coins = 0; }
         if (!(a IS Shopper) || b == none) { print(a); return; } a.coins = 0;
         if (b == none) return; else if (!(a IS Shopper)) return; a.coins = 0;
         if (a IS Shopper) { } else return; a.coins = 0;
         for (agent c : neighbors(3)) { if (!(c IS Shopper)) continue; c.coins = 0; }
         while (a IS Shopper) { a.coins--; a = nearest(3); }
         while (!(a IS Shopper)) { wait(1); a = nearest(3); } a.coins = 0;
         assert(a IS Shopper); wait_until(b IS Trader); a.coins = b.coins;
         if (!(a IS Shopper)) a = none; if (a != none) a.coins = 0;
         if (is_rich(a) && b.group == traders) a.coins = b.coins;
         if (nearest(2) IS Shopper) nearest(2).coins = 0;
         agent c = a IS Shopper ? a : none; c.coins = 0;
         agent c; if (a IS Shopper) c = a; c.coins = 0;",
    );
}

#[test]
fn a_test_protects_nothing_else() {
    check_bodies(
        "a.coins = 0; a.coins++; //~ missing-attribute
         if (a != none) a.coins = 0; //~ missing-attribute
         if (b IS Shopper) a.coins = 0; //~ missing-attribute
         if (a IS Guard) a.coins = 0; //~ missing-attribute
         if (a IS Shopper) { } else a.coins = 0; //~ missing-attribute
         if (a IS Shopper) { } a.coins = 0; //~ missing-attribute
         if (a IS Shopper || b == none) a.coins = 0; //~ missing-attribute
         print(a.coins > 0 && a IS Shopper); //~ missing-attribute
         print(a IS Shopper || a.coins > 0); //~ missing-attribute
         if (!(a IS Shopper)) print(a); a.coins = 0; //~ missing-attribute
         if (b == none) { if (!(a IS Shopper)) return; } a.coins = 0; //~ missing-attribute
         if (!(a IS Shopper)) return; a = b; a.coins = 0; //~ missing-attribute",
    );
}

#[test]
fn agents_are_followed_from_where_they_are_found() {
    check_bodies(
        "for (agent c : neighbors(Child, 3)) c.coins = nearest(Trader, 3).coins;
         for (agent c : members(traders)) c.coins = agent(1).coins + self.parent.coins;
         for (agent c : members(guards)) c.coins = 0; //~ missing-attribute
         for (agent c : agents_in(yard)) c.coins = 0; //~ missing-attribute
         print(nearest(Guard, 3).coins); //~ missing-attribute
         send(paid); sender(paid).coins = 0; //~ missing-attribute
         agent all[2]; all[1] = a; agent c = all[1]; c.coins = 0; //~ missing-attribute",
    );
    check(
        MIXED,
        "FUNCTION agent anyone() {{ return nearest(5); }}
         FUNCTION agent same(agent a) {{ return time() > 1 ? a : same(a); }}
         FUNCTION void rob(agent victim) {{ victim.coins = 0; }} //~ missing-attribute
         FUNCTION void pay(agent seller) {{ seller.coins++; }}
         FUNCTION void f() {{ rob(same(anyone())); agent a = anyone(); if (a IS Trader) pay(a); }}",
    );
}

#[test]
fn a_guard_or_a_situation_protects_the_code_that_it_leads_to() {
    let machine = |name: &str, guard: &str, mark: &str| {
        format!(
            "SMACHINE {name}; {{ VARIABLES {{ agent mark; }} INITIAL s;
               STATES {{ s; {{{{ mark = nearest(2); }}}} t; ENTRY {{{{ mark.coins = 0; }}}} }} {mark}
               TRANSITION s -> t: {guard}; }}\n"
        )
    };
    let thief = "AGENT Thief; { SENSORS { agent mark = nearest(2); } SITUATION S; { WHEN mark IS Shopper; REACT Rob; } }
        ACTION Rob() FOR Thief {{ mark.coins = 0; }}";
    check(
        MIXED,
        &(machine("Careful", "mark IS Shopper", "")
            + &machine("Rash", "mark != none", "//~ missing-attribute")
            + thief),
    );
}

#[test]
fn only_the_agents_that_the_scene_can_have_count() {
    let read = "FUNCTION void f() {{ print(nearest(2).coins); }}";
    let warned = format!("{read} //~ missing-attribute\n");
    let rich = "GROUP shoppers OF Shopper GROUP traders OF Trader";
    check(rich, read);
    check(&format!("{rich} GROUP idlers"), &warned);
    check(rich, &format!("{warned} FUNCTION void g() {{{{ spawn(Guard, yard); }}}}"));
    check(rich, &format!("{warned} EXTERN FUNCTION void ring();"));
    check(
        "GROUP g SIZE 4 OF Family",
        &format!("{read} PATTERN Family; {{ DEFAULT Child; MEMBER 1 Guard; }}"),
    );
    check(
        "GROUP g SIZE 4 OF Escort",
        &format!("{warned} PATTERN Escort; {{ MEMBER 1 Child; MEMBER 2 Guard; }}"),
    );
}

#[test]
fn the_self_of_a_machine_is_whoever_runs_it() {
    let machine = "SMACHINE Spend; { INITIAL s; STATES { s; {{ self.coins--; }} } }";
    check("GROUP shoppers OF Shopper RUNS Spend GROUP guards OF Guard", machine);
    check(
        "GROUP shoppers OF Shopper GROUP guards OF Guard RUNS Spend",
        &format!("{machine} //~ missing-attribute"),
    );
}

#[test]
fn the_self_of_a_behaviour_is_anybody() {
    let object = "OBJECT stall
          BEHAVIOR rash
            DecreaseVar self.coins       #~ missing-attribute
            DoBehavior  tip
          END
          BEHAVIOR careful
            CheckVar    (self IS Shopper)
            CheckVar    self.coins > 0
            DoBehavior  pay
          END
          BEHAVIOR choosy
            If (self IS Trader)
              DecreaseVar self.coins
            Else
              IncreaseVar self.coins     #~ missing-attribute
            EndIf
          END
          BEHAVIOR pay
            Subroutine
            DecreaseVar self.coins
          END
          BEHAVIOR tip
            Subroutine
            DecreaseVar self.coins       #~ missing-attribute
          END
        END";
    let scene = format!(
        "IMPORT \"types.hpts\" IMPORT \"a.sobj\" WALKABLE (0 0) (9 9) SOBJ s OF stall POSITION (1 1) {MIXED}"
    );
    marked(&[("a.vic", &scene), ("types.hpts", TYPES), ("a.sobj", object)]);
}
