//! Rebuilds the command when a script that is built into it changes.

fn main() {
    println!("cargo::rerun-if-changed=stdlib");
    println!("cargo::rerun-if-changed=examples");
}
