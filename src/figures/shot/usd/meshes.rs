//! Meshes, materials and skeletons in USD.

use std::fmt::Write;

use crowdc_figures::{Figure, Image, Material, Mesh, Outfit, Pose};
use glam::Vec3;
use xxhash_rust::xxh3::xxh3_64;

use super::text::{Names, Text, quoted};
use crate::figures::set::{Solid, bounds_of};

const BY_VERTEX: &str = " (interpolation = \"vertex\")";
const BY_FOURS: &str = " (elementSize = 4; interpolation = \"vertex\")";

/// Its name follows from its bytes, so it never takes the place of another image.
pub fn path_of(image: &Image) -> String {
    format!("textures/crowdc-{:016x}.{}", xxh3_64(&image.bytes), if image.is_png { "png" } else { "jpg" })
}

/// `path` is that of the material's own prim.
pub fn write_material(text: &mut Text, path: &str, material: &Material) {
    let (name, [red, green, blue]) = (path.rsplit('/').next().unwrap_or(path), material.colour);
    _ = writeln!(
        text,
        "def Material \"{name}\" {{\ntoken outputs:surface.connect = <{path}/Surface.outputs:surface>"
    );
    text.push("def Shader \"Surface\" {\nuniform token info:id = \"UsdPreviewSurface\"\nfloat inputs:roughness = 0.8\ntoken outputs:surface\n");
    let Some(image) = &material.texture else {
        _ = writeln!(text, "color3f inputs:diffuseColor = ({red}, {green}, {blue})\n}}\n}}");
        return;
    };
    _ = writeln!(text, "color3f inputs:diffuseColor.connect = <{path}/Image.outputs:rgb>");
    if material.is_cut_out {
        _ = writeln!(
            text,
            "float inputs:opacity.connect = <{path}/Image.outputs:a>\nfloat inputs:opacityThreshold = 0.5"
        );
    }
    _ = writeln!(
        text,
        r#"}}
def Shader "Coordinates" {{
uniform token info:id = "UsdPrimvarReader_float2"
string inputs:varname = "st"
float2 outputs:result
}}
def Shader "Image" {{
uniform token info:id = "UsdUVTexture"
asset inputs:file = @./{}@
float2 inputs:st.connect = <{path}/Coordinates.outputs:result>
float4 inputs:scale = ({red}, {green}, {blue}, 1)
token inputs:wrapS = "repeat"
token inputs:wrapT = "repeat"
float3 outputs:rgb
float outputs:a
}}
}}"#,
        path_of(image)
    );
}

fn write_surface(
    text: &mut Text,
    positions: &[Vec3],
    normals: &[Vec3],
    triangles: &[[u32; 3]],
    material: &str,
) {
    _ = writeln!(
        text,
        "uniform token subdivisionScheme = \"none\"\nuniform bool doubleSided = 1\nrel material:binding = <{material}>"
    );
    text.array("float3[] extent", bounds_of(positions), Text::point, "");
    text.array("point3f[] points", positions.iter().copied(), Text::point, "");
    if normals.is_empty() {
        let faces = triangles.iter().map(|triangle| {
            let [a, b, c] = triangle.map(|corner| positions[corner as usize]);
            (b - a).cross(c - a).normalize_or(Vec3::Y)
        });
        text.array("normal3f[] normals", faces, Text::point, " (interpolation = \"uniform\")");
    } else {
        text.array("normal3f[] normals", normals.iter().copied(), Text::point, BY_VERTEX);
    }
    text.array("int[] faceVertexCounts", triangles.iter().map(|_| 3), Text::integer, "");
    text.array("int[] faceVertexIndices", triangles.as_flattened().iter().copied(), Text::integer, "");
}

pub fn material_of(solid: &Solid) -> String {
    let [red, green, blue] = solid.colour;
    format!("/Shot/Materials/colour_{red:02x}{green:02x}{blue:02x}")
}

/// Leaves the mesh's prim open.
pub fn open_solid(text: &mut Text, names: &mut Names, name: &str, solid: &Solid) {
    let (identifier, name) = (names.deal(name), quoted(name));
    _ = writeln!(
        text,
        "def Mesh \"{identifier}\" (displayName = {name}; prepend apiSchemas = [\"MaterialBindingAPI\"]) {{"
    );
    write_surface(text, &solid.positions, &solid.normals, &solid.triangles, &material_of(solid));
}

/// The path of each joint within its skeleton.
pub fn joint_paths(figure: &Figure) -> Vec<String> {
    let (mut names, mut paths) = (Names::default(), Vec::<String>::new());
    for joint in &figure.joints {
        let name = names.deal(&joint.name);
        paths.push(joint.parent.map_or(name.clone(), |parent| format!("{}/{name}", paths[parent])));
    }
    paths
}

fn write_translation(text: &mut Text, by: Vec3) {
    _ = write!(text, "((1,0,0,0),(0,1,0,0),(0,0,1,0),({},{},{},1))", by.x, by.y, by.z);
}

/// A skeleton with its meshes and their materials, as that outfit has them.
pub fn write_build(text: &mut Text, path: &str, figure: &Figure, outfit: &Outfit) {
    let name = path.rsplit('/').next().unwrap_or(path);
    _ = writeln!(text, "def SkelRoot \"{name}\" {{\ndef Skeleton \"Skeleton\" {{");
    let (joints, rest) = (&figure.joints, Pose::at_rest(&figure.joints));
    text.array("uniform token[] joints", joint_paths(figure), |text, path| text.push(&quoted(&path)), "");
    text.array("uniform token[] jointNames", joints, |text, joint| text.push(&quoted(&joint.name)), "");
    let positions = (0..joints.len()).map(|joint| rest.joint(joints, joint).translation);
    text.array("uniform matrix4d[] bindTransforms", positions, write_translation, "");
    text.array(
        "uniform matrix4d[] restTransforms",
        joints.iter().map(|joint| joint.offset),
        write_translation,
        "",
    );
    text.push("}\n");
    for (index, material) in outfit.materials.iter().enumerate() {
        write_material(text, &format!("{path}/material_{index}"), material);
    }
    for (index, mesh) in figure.builds[outfit.build][0].iter().enumerate() {
        let schemas = r#"["MaterialBindingAPI", "SkelBindingAPI"]"#;
        _ = writeln!(
            text,
            "def Mesh \"mesh_{index}\" (displayName = {}; prepend apiSchemas = {schemas}) {{",
            quoted(&mesh.name)
        );
        _ = writeln!(text, "rel skel:skeleton = <{path}/Skeleton>");
        write_skinned(
            text,
            mesh,
            &format!("{path}/material_{}", mesh.material),
            outfit.materials[mesh.material].texture.is_some(),
        );
        text.push("}\n");
    }
    text.push("}\n");
}

fn write_skinned(
    text: &mut Text,
    Mesh { vertices, triangles, .. }: &Mesh,
    material: &str,
    has_texture: bool,
) {
    let (positions, normals): (Vec<_>, Vec<_>) = vertices.iter().map(|it| (it.position, it.normal)).unzip();
    write_surface(text, &positions, &normals, triangles, material);
    text.array(
        "int[] primvars:skel:jointIndices",
        vertices.iter().flat_map(|it| it.joints),
        Text::integer,
        BY_FOURS,
    );
    text.array(
        "float[] primvars:skel:jointWeights",
        vertices.iter().flat_map(|it| it.weights),
        Text::number,
        BY_FOURS,
    );
    if has_texture {
        text.array(
            "texCoord2f[] primvars:st",
            vertices,
            |text, it| text.tuple(&[it.uv.x, 1.0 - it.uv.y]),
            BY_VERTEX,
        );
    }
}

/// The build at `build`, in an outfit's own colours.
pub fn write_outfit(text: &mut Text, name: &str, build: &str, outfit: &Outfit) {
    _ = writeln!(text, "def SkelRoot \"{name}\" (prepend references = <{build}>) {{");
    for (index, material) in outfit.materials.iter().enumerate().filter(|(_, it)| it.texture.is_none()) {
        let [red, green, blue] = material.colour;
        let colour = format!("color3f inputs:diffuseColor = ({red}, {green}, {blue})");
        _ = writeln!(text, "over \"material_{index}\" {{\nover \"Surface\" {{\n{colour}\n}}\n}}");
    }
    text.push("}\n");
}
