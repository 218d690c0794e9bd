//! A small host: a player walks through a market, and those whom it comes near greet it.

use std::sync::mpsc;

use crowdc::{Error, Scripts, Settings, Value, World};

const MARKET: &str = "WALKABLE (0 0) (40 8)  square REGION (5 0) (35 8)  gate REGION (39 0) (40 8)
    GROUP shoppers SIZE 150 IN square RUNS Shopper";

const SHOPPER: &str = r#"
    EXTERN EVENT closing;
    EXTERN FUNCTION void greets(agent who);
    GLOBAL agent player;

    SMACHINE Shopper; {
      INITIAL browsing;
      STATES {
        browsing;
        greeting; DO {{ face(player); greets(self); play("wave", 2); }}
        going; DO {{ move_to(gate); leave(); }}
      }
      TRANSITION browsing -> greeting: player != none && distance(self.position, player.position) < 1.5;
      TRANSITION browsing, greeting -> going: EVENT closing;
    }"#;

fn main() -> Result<(), Error> {
    let (greeted, left) = visit()?;
    println!("{greeted} greeted the player, and {left} were still there after closing");
    Ok(())
}

/// A game would pose a model here.
fn draw(_position: [f64; 3], _heading: [f32; 2], _animation: Option<&str>) {}

fn visit() -> Result<(usize, usize), Error> {
    let program = Scripts::new().text("market.vic", MARKET).text("shopper.hpts", SHOPPER).compile()?;
    let (greeter, greetings) = mpsc::channel();
    let settings = Settings::new().function("void greets(agent)", move |arguments| {
        if let [Value::Agent(id)] = arguments {
            greeter.send(*id).map_err(|error| error.to_string())?;
        }
        Ok(Value::None)
    })?;
    let mut world = World::new(&program, &settings)?;
    let player = world.spawn_player([1.0, 4.0, 0.0])?;
    world.set_global("player", Value::Agent(player))?;

    for frame in 0..300 {
        let x = 1.0 + 0.12 * f64::from(frame);
        world.move_agent(player, [x, 4.0, 0.0])?;
        world.set_focus(&[([x, 4.0], 10.0)])?;
        world.step()?;
        for (agent, activity) in world.agents().zip(world.activities()) {
            draw(agent.position, agent.heading, activity.action);
        }
    }

    world.remove_agent(player)?;
    world.send("closing")?;
    while !world.is_over() && world.steps() < 1500 {
        world.step()?;
    }
    Ok((greetings.try_iter().count(), world.agents().count()))
}

#[test]
fn those_along_the_way_greet_and_all_go_home() {
    let (greeted, left) = visit().unwrap();
    assert!((30..100).contains(&greeted) && left == 0, "{greeted} {left}");
}
