//! Objects that change the attributes of agents.

use crate::project::Project;

const SHOPPER: &str = "
    AGENT Shopper; { ATTRIBUTES { integer coins = 10; integer bag[3]; vec last_at; } SENSORS { float wealth = coins; } }
    SMACHINE Errand FOR Shopper; { INITIAL s; STATES { s; DO {{
        print(interact(shop), coins, bag[1], last_at); leave(); }} } }";

/// `lines` are the behaviour of the shop, and `more` adds to the scene.
fn market(lines: &str, more: &str) -> Project {
    let object = format!(
        "TEMPLATE till:\n \"the purse\"\n purse\n BEHAVIOR take\n Subroutine\n DecreaseVar purse 4\n END\nEND
         OBJECT stall\n VAR price 3\n VAR owner none\n POS front (1 0)\n USE till(self.coins)
         BEHAVIOR buy\n{lines}\n END\nEND"
    );
    let scene = format!(
        "IMPORT \"a.sobj\" IMPORT \"a.hpts\" SOBJ shop OF stall POSITION (0 0)
         GROUP shoppers AT (3 0) OF Shopper RUNS Errand {more}"
    );
    Project::new(&[("a.vic", &scene), ("a.hpts", SHOPPER), ("a.sobj", &object)])
}

#[test]
fn a_behaviour_sees_each_of_its_writes_at_once() {
    let lines = "GotoPos front
        While self.coins >= price
          DecreaseVar self.coins price
          IncreaseVar self.bag[1]
          Print self.coins self.bag[1]
        EndWhile
        SetVar self.last_at (4 5)
        IncreaseVar self.last_at.y 2
        Print self.last_at
        Wait 1
        Print self.coins";
    let run = market(lines, "").run("a.vic");
    assert_eq!(run.reply.stdout, "7 1\n4 2\n1 3\n(4 7)\n1\ntrue 1 3 (4 7)\n");
}

#[test]
fn a_template_takes_an_attribute_as_an_argument() {
    let run = market("GotoPos front\n DoBehavior take\n DoBehavior take", "").run("a.vic");
    assert_eq!(run.reply.stdout, "true 2 0 (0 0)\n");
}

#[test]
fn processes_of_one_step_see_what_the_earlier_ones_wrote() {
    let lines = "SetVar owner agent(1)\n IncreaseVar owner.coins\n Print self owner.coins\n GotoPos front";
    let run = market(lines, "GROUP more AT (3 3) OF Shopper RUNS Errand").run("a.vic --steps 1");
    assert_eq!(run.reply.stdout, "#1 11\n#2 12\n");
}

#[test]
fn a_cancel_can_pay_back() {
    let lines = "DecreaseVar self.coins price\n ON_CANCEL\n IncreaseVar self.coins price\n END\n GotoPos front\n Wait 60";
    let input = ":step 5\nagent(1).coins\n:guide 1 ACTION KEYFRAME nod DURATION 9\n:step 5\nagent(1).coins";
    assert_eq!(market(lines, "").shell("a.vic", input).stdout, "7\n10\n");
}

#[test]
fn a_guard_on_the_type_turns_others_away() {
    let other = "GROUP others AT (3 3) INTERACTS shop LEAVES";
    let lines = "GotoPos front\n DecreaseVar self.coins price";
    let guarded = market(&format!("CheckVar (self IS Shopper)\n{lines}"), other).run("a.vic");
    assert_eq!((guarded.reply.stdout.as_str(), guarded.figures(["left"])), ("true 7 0 (0 0)\n", [2]));
    let bare = market(lines, other).try_run("a.vic").reply;
    assert!(bare.status == 3 && bare.stderr.contains("#2 has no attribute `coins`"), "{}", bare.stderr);
}

#[test]
fn what_cannot_be_written_is_refused() {
    for (line, error) in [
        ("SetVar self.wealth 1", "error[read-only]: `wealth` cannot be assigned to"),
        ("SetVar self.speed 1", "error[read-only]: `speed` cannot be assigned to"),
        ("SetVar self.coin 1", "error[unknown-field]: an agent has no field `coin`"),
        ("SetVar self.coins true", "error[type-mismatch]: expected an integer, found a boolean"),
        ("SetVar self. 1", "error[syntax]: expected a name, found `1`"),
    ] {
        let reply = market(&format!("GotoPos front\n{line}"), "").call("check a.vic --format short");
        assert!(reply.status == 1 && reply.stdout.contains(error), "{line}: {}", reply.stdout);
    }
}

#[test]
fn a_long_chain_of_fields_is_refused() {
    let line = format!("SetVar self{} 1", ".parent".repeat(50_000));
    let reply = market(&line, "").call("check a.vic --format short");
    assert!(reply.status == 1 && reply.stdout.contains("error[too-deep]"), "{}", reply.stdout);
}
