//! Rebuilds the command when a script or a page that is built into it changes.

fn main() {
    println!("cargo::rerun-if-changed=stdlib");
    println!("cargo::rerun-if-changed=examples");
    println!("cargo::rerun-if-changed=src/explain/pages");
    println!("cargo::rerun-if-changed=src/viewer/page");
}
