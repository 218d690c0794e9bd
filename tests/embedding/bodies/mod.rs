//! What bodies do, how they are posed, and the shots that are made of them.

#[cfg(feature = "figures")]
mod characters;
mod marks;
#[cfg(feature = "figures")]
mod poses;
#[cfg(feature = "figures")]
mod shots;
mod states;

use crowdc::{Program, Scripts};

/// A machine called `Main` that runs the statements once.
fn doing(statements: &str) -> String {
    format!("SMACHINE Main; {{ INITIAL s; STATES {{ s; DO {{{{ {statements} }}}} }} }}")
}

/// The scene may place a `thing`, whose members those are. Its one agent runs the statements.
fn scripts(scene: &str, members: &str, statements: &str) -> Scripts {
    let object = format!("OBJECT thing\n{members}\nEND");
    Scripts::new().text("a.vic", scene).text("a.sobj", object).text("a.hpts", doing(statements))
}

fn staged(scene: &str, members: &str, statements: &str) -> Program {
    scripts(scene, members, statements).compile().unwrap_or_else(|error| panic!("{error}"))
}

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]) * (a[axis] - b[axis])).sum::<f64>().sqrt()
}
