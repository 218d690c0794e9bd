//! Fingerprints the engine's source. Builds from git share a version number, but only those with one fingerprint are
//! sure to give the same results.

use std::fs;

use walkdir::WalkDir;

const SOURCES: [&str; 7] =
    ["../Cargo.lock", "../grammar/src", "../compiler/src", "../runtime", "../src", "../stdlib", "src"];

fn main() {
    // FNV-1a, since the standard library's hash may change with the compiler.
    let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
    for folder in SOURCES {
        println!("cargo::rerun-if-changed={folder}");
        let files = WalkDir::new(folder).sort_by_file_name().into_iter();
        for file in files.filter_entry(|entry| entry.file_name() != "tests") {
            let path = file.expect("the source can be listed").into_path();
            let ending = path.extension().and_then(|ending| ending.to_str());
            if matches!(ending, Some("lock" | "rs" | "lalrpop" | "hpts" | "sobj" | "vic")) {
                let bytes = fs::read(path).expect("the source can be read");
                for byte in bytes.into_iter().filter(|&byte| byte != b'\r') {
                    hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
                }
            }
        }
    }
    println!("cargo::rustc-env=CROWDC_FINGERPRINT={hash:016x}");
}
