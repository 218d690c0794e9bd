//! The header is what cbindgen makes of the source.

use std::fs;
use std::path::Path;

/// `CROWDC_WRITE_HEADER=1 cargo test --test header` writes it.
#[test]
fn the_header_is_up_to_date() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let (mut made, path) = (Vec::new(), folder.join("include/crowdc.h"));
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(folder.join("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut made);
    if std::env::var_os("CROWDC_WRITE_HEADER").is_some() {
        fs::write(&path, &made).unwrap();
    }
    assert!(fs::read(path).unwrap() == made, "run `CROWDC_WRITE_HEADER=1 cargo test --test header`");
}
