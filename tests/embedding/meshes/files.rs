//! OBJ and glTF as they are saved, and what is said about bad ones.

use crowdc::{Scripts, Settings, World};
use serde_json::json;

const FIELD: &str = "v 0 2 0\nv 20 2 0\nv 20 2 -10\nv 0 2 -10\nf 1 2 3 4\n";

/// Where one comes to stand, or the first diagnostic.
fn outcome(clauses: &str, files: &[(&str, &[u8])]) -> Result<[f64; 3], String> {
    let scene = format!("WALKABLE MESH \"{}\" {clauses}\nGROUP g AT (15 5) DOES NOTHING", files[0].0);
    let scripts = files.iter().fold(Scripts::new(), |all, (name, bytes)| all.text(name, bytes));
    let program =
        scripts.text("a.vic", scene).compile().map_err(|error| error.diagnostics()[0].message.clone())?;
    program.warnings().first().map_or(Ok(()), |warning| Err(warning.message.clone()))?;
    let world = World::new(&program, &Settings::new()).map_err(|error| error.to_string())?;
    Ok(world.agent(1).unwrap().position)
}

fn of_obj(text: &str) -> Result<[f64; 3], String> {
    outcome("", &[("a.obj", text.as_bytes())])
}

/// The field, lifted by a node's parent, with its buffer.
fn gltf(uri: Option<&str>) -> (serde_json::Value, Vec<u8>) {
    let corners: [f32; 12] = [0.0, 0.0, 0.0, 10.0, 0.0, 0.0, 10.0, 0.0, -5.0, 0.0, 0.0, -5.0];
    let mut buffer: Vec<u8> = corners.into_iter().flat_map(f32::to_le_bytes).collect();
    buffer.extend([0u16, 1, 2, 0, 2, 3].into_iter().flat_map(u16::to_le_bytes));
    let mut document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "translation": [0, 2, 0], "children": [1] }, { "mesh": 0, "scale": [2, 2, 2] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [0, 0, -5], "max": [10, 0, 0] },
            { "bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 48 }, { "buffer": 0, "byteOffset": 48, "byteLength": 12 }],
        "buffers": [{ "byteLength": 60 }],
    });
    if let Some(uri) = uri {
        document["buffers"][0]["uri"] = json!(uri);
    }
    (document, buffer)
}

fn glb() -> Vec<u8> {
    let (document, buffer) = gltf(None);
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let [whole, first, second] =
        [28 + text.len() + buffer.len(), text.len(), buffer.len()].map(|it| (it as u32).to_le_bytes());
    [b"glTF", &2u32.to_le_bytes(), &whole, &first, b"JSON", &text[..], &second, b"BIN\0", &buffer].concat()
}

#[test]
fn every_form_of_the_field_is_the_same() {
    let there = Ok([15.0, 5.0, 2.0]);
    assert_eq!(of_obj(FIELD), there);
    assert_eq!(
        of_obj(&format!("\u{feff}# Küche\nmtllib gone.mtl\no floor\n{FIELD}").replace('\n', "\r\n")),
        there
    );
    assert_eq!(of_obj(&FIELD.replace("f 1 2 3 4", "vn 0 1 0\nf -4//1 -3//1 \\\n-2//1 -1//1")), there);
    assert_eq!(outcome("", &[("a.glb", &glb())]), there);
    let (document, buffer) = gltf(Some("the%20field.bin"));
    assert_eq!(
        outcome("", &[("a.gltf", document.to_string().as_bytes()), ("the field.bin", &buffer)]),
        there
    );
    let moved = outcome("ROTATION 90 OFFSET (18 1 0)", &[("a.obj", FIELD.as_bytes())]);
    assert_eq!(moved, Ok([15.0, 5.0, 3.0]));
}

#[test]
fn a_face_that_is_not_convex_keeps_its_shape() {
    let hook = "v 20 0 -2\nv 2 0 -2\nv 2 0 -10\nv 0 0 -10\nv 0 0 0\nv 20 0 0\nf 1 2 3 4 5 6";
    assert!(of_obj(hook).is_err_and(|said| said.contains("`g`")));
}

#[test]
fn a_bad_file_gets_its_cause_and_its_line() {
    let in_units =
        |factor: &str| FIELD.replace("20", &format!("20{factor}")).replace("10", &format!("10{factor}"));
    for (text, wanted) in [
        (FIELD.replace("20 2 0", "20,5 2 0"), "a vertex that cannot be read at line 2"),
        (FIELD.replace("20 2 0", "nan 2 0"), "a vertex that cannot be read at line 2"),
        (FIELD.replace("3 4", "3 5"), "a face with an unknown vertex at line 5"),
        (FIELD.replace(" 3 4", ""), "a face with 2 corners at line 5"),
        (FIELD.replace("f ", "l "), "has no face with an area"),
        ("Kaydara FBX Binary".into(), "is an FBX model"),
        (in_units("000"), "is 20000 by 10000 m, and a mesh may cover about 2.6 km²"),
        (in_units("e-2"), "nobody can walk on this mesh, which is 0.20 by 0.10 m"),
        ("v 0 0 0\nv 20 0 0\nv 20 10 0\nv 0 10 0\nf 1 2 3 4".into(), "seems to lie on its side"),
    ] {
        let said = of_obj(&text).unwrap_err();
        assert!(said.contains(wanted), "{said}");
    }
    let said = outcome("", &[("a.gltf", gltf(Some("gone.bin")).0.to_string().as_bytes())]).unwrap_err();
    assert!(said.contains("has its vertices in `gone.bin`, which cannot be read"), "{said}");
}

#[test]
fn no_damage_to_a_glb_makes_it_panic() {
    let sound = glb();
    let mut random = fastrand::Rng::with_seed(1);
    let digits = Vec::from_iter((0..sound.len()).filter(|&at| sound[at].is_ascii_digit() || at < 20));
    let refused = (0..200).filter(|_| {
        let mut bytes = sound.clone();
        bytes[digits[random.usize(..digits.len())]] = random.u8(b'0'..=b'9');
        outcome("", &[("a.glb", &bytes)]).is_err()
    });
    assert!(refused.count() > 80);
}
