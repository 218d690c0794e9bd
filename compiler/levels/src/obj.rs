//! Reads the corners and the faces of an OBJ file, and passes over the rest.

use glam::DVec3;

use crate::mesh::Mesh;
use crowdc_models::FileError;

/// Cutting a face into triangles takes long if it has more.
const MOST_CORNERS: usize = 10_000;

pub fn read(bytes: &[u8]) -> Result<Mesh, FileError> {
    // Only names and comments can have other letters.
    let text = String::from_utf8_lossy(bytes).replace("\\\r\n", " ").replace("\\\n", " ");
    if text.contains('\0') {
        let help = "export it as OBJ in UTF-8, or as glTF or GLB";
        return Err(FileError::new("bad-plan", "is not OBJ, since it is not plain text", help));
    }
    let mut mesh = Mesh::default();
    let mut corners = Vec::new();
    let mut face = Vec::new();
    let lines =
        text.split('\n').zip(1..).flat_map(|(line, number)| line.split('\r').map(move |it| (it, number)));
    for (line, number) in lines {
        let mut words = line.split('#').next().unwrap_or_default().split_whitespace();
        let fault = |what: &str, help: &str| {
            let shown: String = line.trim().chars().filter(|it| !it.is_control()).take(80).collect();
            FileError::new("bad-plan", format!("has {what} at line {number}: `{shown}`"), help)
        };
        match words.next() {
            Some("v") => {
                let parts =
                    [(); 3].map(|()| words.next().and_then(|word| word.parse().ok()).unwrap_or(f64::NAN));
                let help = "a vertex has three numbers within ±1e9, with decimal points; export it again";
                corners.push(Mesh::corner(parts).ok_or_else(|| fault("a vertex that cannot be read", help))?);
            }
            Some("f") => {
                let help = "the file may be cut short or damaged; export it again";
                face.clear();
                for word in words {
                    face.push(
                        corner_of(word, &corners)
                            .ok_or_else(|| fault("a face with an unknown vertex", help))?,
                    );
                }
                if !(3..=MOST_CORNERS).contains(&face.len()) {
                    return Err(fault(&format!("a face with {} corners", face.len()), help));
                }
                add_face(&mut mesh, &face)?;
            }
            _ => {}
        }
    }
    Ok(mesh)
}

/// A word such as `7/2/5` names the seventh vertex, and `-1` the latest.
fn corner_of(word: &str, corners: &[DVec3]) -> Option<DVec3> {
    let number: isize = word.split('/').next()?.parse().ok()?;
    let index = if number < 0 {
        corners.len().checked_add_signed(number)?
    } else {
        (number as usize).checked_sub(1)?
    };
    corners.get(index).copied()
}

/// A face need not be convex, as the floor of an L-shaped room is not.
fn add_face(mesh: &mut Mesh, face: &[DVec3]) -> Result<(), FileError> {
    if let [a, b, c] = *face {
        return mesh.add([a, b, c]);
    }
    let normal: DVec3 = face.windows(2).map(|pair| (pair[0] - face[0]).cross(pair[1] - face[0])).sum();
    let facing = normal.abs().max_position();
    let flattened = face.iter().map(|corner| [1, 2].map(|turn| corner[(facing + turn) % 3]));
    let mut indices: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(flattened, &[], &mut indices);
    indices.chunks_exact(3).try_for_each(|it| mesh.add([0, 1, 2].map(|at| face[it[at] as usize])))
}
